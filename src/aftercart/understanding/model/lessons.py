"""A shop's own examples, on top of the shared classifier. Each moves the labels of messages like it, and no others."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from aftercart.encoders.encoder import Vectors
from aftercart.understanding.model.language_model import LanguageModel

_REACHES_TO = 0.2
"""A message less like an example than this is left as it was."""
_WANTED_LEAD = 6.0
"""In logits: enough for the local tier to be sure."""
_PASSES = 20


class Lesson(NamedTuple):
    text: str
    """As the classifier is given it."""
    weights: Mapping[str, float]
    """Added to each label's logit, in proportion to a message's likeness."""


class Lessons:
    """For one language."""

    def __init__(self, model: LanguageModel, lessons: Sequence[Lesson], vectors: Sequence[Vectors | None]) -> None:
        self._model, self._texts, self._vectors = model, [lesson.text for lesson in lessons], vectors
        self._weights = np.array([[it.weights.get(label, 0.0) for label in model.labels] for it in lessons], np.float32)
        self._meanings = np.array([model.meaning(vector) for vector in vectors if vector is not None])
        postings = defaultdict[str, list[tuple[int, float]]](list)
        for row, text in enumerate(self._texts):
            for gram, weight in model.weighed(text).items():
                postings[gram].append((row, weight))
        self._postings = {gram: tuple(map(np.array, zip(*found, strict=True))) for gram, found in postings.items()}

    def shift(self, text: str, vector: Vectors | None) -> Vectors:
        return np.asarray(np.einsum("i,ij->j", self._reach(text, vector), self._weights), np.float32)

    def fit(self, labels: Sequence[str], logits: Vectors) -> list[Lesson]:
        """The least weights that put each example's label well ahead. `logits` are the shared classifier's."""
        reach = np.array([self._reach(text, vector) for text, vector in zip(self._texts, self._vectors, strict=True)])
        weights, names = np.zeros_like(logits), self._model.labels
        for _ in range(_PASSES):
            for row, right in enumerate(map(names.index, labels)):
                weights[row] = 0
                others = logits[row] + reach[row] @ weights
                short = np.delete(others, right).max() + _WANTED_LEAD - others[right]
                weights[row, right] = max(0, short)
        return [
            Lesson(text, {names[column]: round(float(row[column]), 3) for column in np.flatnonzero(row)})
            for text, row in zip(self._texts, weights, strict=True)
        ]

    def _reach(self, text: str, vector: Vectors | None) -> Vectors:
        likeness = np.zeros(len(self._texts), np.float32)
        for gram, weight in self._model.weighed(text).items():
            if posting := self._postings.get(gram):
                likeness[posting[0]] += weight * posting[1]
        if vector is not None:
            likeness = (likeness + np.einsum("ij,j->i", self._meanings, self._model.meaning(vector))) / 2
        return np.asarray(np.clip((likeness - _REACHES_TO) / (1 - _REACHES_TO), 0, 1), np.float32)
