"""From a question to the passages that may answer it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from aftercart.encoders.encoder import Encoder
from aftercart.knowledge.analysis import analyse
from aftercart.knowledge.index import CONTENT, Index, Query
from aftercart.knowledge.passage import Passage
from aftercart.knowledge.rerank import Candidate, candidates
from aftercart.knowledge.statements import LANGUAGES
from aftercart.knowledge.subjects import Samples, Subjects
from aftercart.knowledge.terms import terms
from aftercart.knowledge.vectors import Embed, VectorCache, no_vectors

MAX_QUESTION = 400
_WORDS_EMBEDDED = 8


class Search:
    def __init__(self, encoder: Encoder | None, cache_dir: Path, samples: Samples) -> None:
        # Questions are customers' words, so only the shop's own text goes through the cache on disk.
        self._embed_question: Embed = encoder.embed if encoder else no_vectors
        self._embed: Embed = VectorCache(encoder, cache_dir).embed if encoder else no_vectors
        self.lexical_only = encoder is None
        self._subjects = Subjects(samples, self._embed)
        self._index: Index | None = None

    def __len__(self) -> int:
        return len(self._index.entries) if self._index else 0

    def load(self, passages: Sequence[Passage]) -> None:
        known = {entry.passage: entry for entry in self._index.entries} if self._index else {}
        new = [passage for passage in passages if passage not in known]
        known |= {entry.passage: entry for entry in analyse(new, self._subjects, self._embed)}
        self._index = Index([known[passage] for passage in passages], self._subjects.samples, self._embed)

    def candidates(self, question: str, language: str) -> list[Candidate]:
        if (index := self._index) is None:
            return []
        text = index.speller.mend(question[:MAX_QUESTION].encode(errors="ignore").decode())
        if not (found := terms(text)):
            return []
        distinct = sorted({term.key: term for term in found}.values(), key=lambda term: -term.weight)
        words = [term.word for term in distinct[:_WORDS_EMBEDDED] if term.weight >= CONTENT]
        vector = self._embed_question([text])
        word_vectors = np.zeros((len(distinct), vector.shape[1]), dtype=np.float32)
        if words:
            word_vectors[: len(words)] = self._embed_question(words)
        language = language if language in LANGUAGES else LANGUAGES[0]
        query = Query(language, distinct, vector[0], word_vectors, self._subjects.of([found], vector)[0])
        return candidates(query, index, self._subjects)
