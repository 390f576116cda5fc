"""Logistic regression over n-grams and the encoder, with its weights cached for the machine."""

import hashlib
import logging
import threading
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from aftercart.encoders.encoder import Encoder, Vectors, load_encoder
from aftercart.understanding.model.examples import fingerprint, load_examples, with_stand_ins
from aftercart.understanding.model.ngrams import ngrams

log = logging.getLogger(__name__)

_RECIPE = 4
"""Raise this when the features or the training change, so that old weights are not used."""

Scores = dict[str, float]


class Classifier:
    def __init__(self, weights: Mapping[str, Any], encoder: Encoder | None) -> None:
        self._encoder = encoder
        self._weights = weights
        self._labels: list[str] = weights["labels"].tolist()
        self._index = {gram: index for index, gram in enumerate(weights["ngrams"].tolist())}
        self.words = frozenset(weights["words"].tolist())
        """The words that recur in the examples. One of these is not a misspelt product."""
        self.vector = lru_cache(maxsize=4096)(self._vector)

    def scores(self, masked: str) -> Scores:
        """Each label's probability."""
        text, weights = with_stand_ins(masked), self._weights
        known = sorted(self._index[gram] for gram in ngrams(text) if gram in self._index)
        idf = weights["idf"][known]
        logits = weights["bias"] + (idf / (np.linalg.norm(idf) or 1)) @ weights["ngram_weights"][known]
        if (vector := self.vector(text)) is not None:
            logits = logits + vector @ weights["encoder_weights"]
        odds = np.exp(logits - logits.max())
        return dict(zip(self._labels, (odds / odds.sum()).tolist(), strict=True))

    def similarities(self, phrase: str, others: Sequence[str]) -> list[float]:
        if (vector := self.vector(phrase)) is None:
            return [0.0] * len(others)
        return [float(np.dot(vector, found)) for other in others if (found := self.vector(other)) is not None]

    def _vector(self, text: str) -> Vectors | None:
        return self._encoder.embed([text])[0] if self._encoder else None


_loading = threading.Lock()


def load_classifier(encoder: str, cache_dir: Path, plugins: tuple[str, ...] = ()) -> Classifier:
    """One for the whole process, however many agents are opened."""
    with _loading:
        return _load(encoder, cache_dir, plugins)


@cache
def _load(encoder_name: str, folder: Path, plugins: tuple[str, ...]) -> Classifier:
    folder.mkdir(parents=True, exist_ok=True)
    encoder = load_encoder(encoder_name, folder)
    key = hashlib.sha256(f"{_RECIPE} {fingerprint(plugins)} {encoder and encoder.name}".encode()).hexdigest()[:16]
    path = folder / f"classifier-{key}.npz"
    with FileLock(folder / "classifier.lock"):
        if not path.exists():
            from aftercart.understanding.model.training import train

            log.warning("Training the classifier. This takes under a minute and happens once on each machine.")
            added = [example for package in plugins for example in load_examples(package)]
            unfinished = path.with_suffix(".part.npz")
            np.savez(unfinished, **train(load_examples(), added, encoder))
            unfinished.replace(path)
    with np.load(path) as weights:
        return Classifier(dict(weights), encoder)
