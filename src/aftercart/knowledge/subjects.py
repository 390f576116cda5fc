"""What a question or a passage is about, among the subjects that most shops share.

The encoder knows little shop talk, and a question often has no word in common with its answer. Both are therefore
compared with sample questions, by kernel ridge regression: it trains in a moment, and gives text that is like no
sample a score near 0 for every subject.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from scipy import linalg, sparse

from aftercart.domain.words import is_han
from aftercart.encoders.encoder import Vectors
from aftercart.knowledge.statements import LANGUAGES
from aftercart.knowledge.terms import Term, lexicon, stem, terms
from aftercart.knowledge.vectors import Embed

Samples = dict[str, list[str]]

OPEN_ENDED = ("care", "product_facts", "company", "promotions", "account_settings", "chat")
"""Subjects so wide that two texts on one of them may have nothing to do with each other."""

_BLOCK = 200
_RIDGE = 0.3
_SHARPNESS = 2.5
_MEANING_SHARE = 0.5


@cache
def sample_questions() -> Samples:
    books = [lexicon(f"questions-{language}") for language in LANGUAGES]
    return {subject: [question for book in books for question in book[subject]] for subject in books[0]}


class Subjects:
    def __init__(self, samples: Samples, embed: Embed) -> None:
        self.samples = samples
        self.names = list(samples)
        self.open_ended = np.isin(self.names, OPEN_ENDED)
        questions = [question for asked in samples.values() for question in asked]
        labels = np.repeat(np.arange(len(samples)), [len(asked) for asked in samples.values()])
        analysed = [terms(question) for question in questions]
        self.vocabulary: list[set[str]] = [set() for _ in samples]
        spread: dict[str, set[int]] = {}
        for label, found in zip(labels, analysed, strict=True):
            self.vocabulary[label] |= {term.key for term in found}
            for feature in _features(found):
                spread.setdefault(feature, set()).add(int(label))
        self._columns = {feature: column for column, feature in enumerate(spread)}
        self._rarity = {feature: math.log(1 + len(samples) / len(seen)) for feature, seen in spread.items()}
        self._vectors = embed(questions)
        self.centres = np.stack([self._vectors[labels == label].mean(axis=0) for label in range(len(samples))])
        self.centres /= np.maximum(np.linalg.norm(self.centres, axis=1, keepdims=True), 1e-9)
        self._wording = self._matrix(analysed).T.tocsr()
        # Filled in blocks and solved in place, which keeps a worker's peak memory down.
        kernel = np.empty((len(questions), len(questions)), dtype=np.float32, order="F")
        for first in range(0, len(questions), _BLOCK):
            rows = slice(first, first + _BLOCK)
            kernel[rows] = self._kernel(analysed[rows], self._vectors[rows])
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        factor = linalg.cho_factor(kernel, overwrite_a=True, check_finite=False)
        self._weights = linalg.cho_solve(factor, np.eye(len(samples), dtype=np.float32)[labels], check_finite=False)

    def of(self, texts: Sequence[Sequence[Term]], vectors: Vectors) -> Vectors:
        """For each text, a score from 0 to 1 for each subject."""
        return np.asarray(np.clip(self._kernel(texts, vectors) @ self._weights, 0, 1), dtype=np.float32)

    def _kernel(self, texts: Sequence[Sequence[Term]], vectors: Vectors) -> Vectors:
        wording = (self._matrix(texts) @ self._wording).toarray()
        wording = (wording + wording**2) / 2
        if vectors.shape[1]:
            meaning = np.exp(_SHARPNESS * (vectors @ self._vectors.T - 1))
            wording = _MEANING_SHARE * meaning + (1 - _MEANING_SHARE) * wording
        return np.asarray(wording, dtype=np.float32)

    def _matrix(self, texts: Sequence[Sequence[Term]]) -> sparse.csr_array:
        values: list[float] = []
        columns: list[int] = []
        ends = [0]
        unseen = math.log(1 + len(self.names))
        for text in texts:
            row = {feature: weight * self._rarity.get(feature, unseen) for feature, weight in _features(text).items()}
            # Words that no sample has count towards the length, so a text made of them is near to nothing.
            length = math.hypot(*row.values())
            known = [feature for feature in row if feature in self._columns]
            values += [row[feature] / length for feature in known]
            columns += [self._columns[feature] for feature in known]
            ends.append(len(values))
        return sparse.csr_array((values, columns, ends), shape=(len(texts), len(self._columns)), dtype=np.float32)


def _features(text: Sequence[Term]) -> dict[str, float]:
    features = {term.key: math.sqrt(term.weight) for term in text}
    for term in text:
        parts = list(term.word) if is_han(term.word) else [stem(word) for word in term.word.split()]
        features |= {f"~{part}": 0.5 * math.sqrt(term.weight / len(parts)) for part in parts}
    for first, second in pairwise(text):
        features[f"{first.key}+{second.key}"] = 0.4 * math.sqrt((first.weight + second.weight) / 2)
    return features
