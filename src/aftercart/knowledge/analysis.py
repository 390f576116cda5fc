"""Everything about one passage that does not depend on the others, so that an edit redoes only what it touched."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from aftercart.encoders.encoder import Vectors
from aftercart.knowledge.passage import Passage, sentences
from aftercart.knowledge.subjects import Subjects, gist
from aftercart.knowledge.terms import Term, terms
from aftercart.knowledge.vectors import Embed

_BATCH = 50
_CLEAR_SUBJECT = 0.35


@dataclass(frozen=True, slots=True)
class Analysis:
    passage: Passage
    terms: tuple[Term, ...]
    """Those of the heading count twice."""
    heading: tuple[Term, ...]
    vectors: Vectors
    """Of the whole, of the heading, then of each sentence."""
    subjects: Vectors
    """How far the passage is on each subject, from 0 to 1."""


def analyse(passages: Sequence[Passage], subjects: Subjects, embed: Embed) -> Iterator[Analysis]:
    for first in range(0, len(passages), _BATCH):
        batch = passages[first : first + _BATCH]
        views = [
            [f"{p.heading}\n{p.text}".strip(), p.heading or sentences(p.text)[0], *sentences(p.text)] for p in batch
        ]
        texts = [text for view in views for text in view]
        found, vectors = [terms(text) for text in texts], embed(texts)
        scores = subjects.of(list(map(gist, texts, found)), embed)
        end = 0
        for passage, view in zip(batch, views, strict=True):
            start, end = end, end + len(view)
            if passage.statement:
                yield _statement(passage, found[start], vectors[start:end], subjects)
                continue
            heading = tuple(found[start + 1]) if passage.heading else ()
            about = (scores[start] + scores[start + 1] + scores[start + 2 : end].mean(axis=0)) / 3
            about = (about / max(about.max(), _CLEAR_SUBJECT)) ** 2
            yield Analysis(passage, (*found[start], *heading), heading, vectors[start:end].astype(np.float16), about)


def _statement(passage: Passage, own: list[Term], vectors: Vectors, subjects: Subjects) -> Analysis:
    """A statement has no heading. Its sample questions stand in for one."""
    about = np.asarray([name == passage.statement for name in subjects.names], dtype=np.float32)
    asked = [term for question in subjects.samples[str(passage.statement)] for term in terms(question)]
    counts = Counter(term.key for term in asked)
    usual = {term.key: term for term in asked if counts[term.key] > 1}
    vectors[:2] = subjects.centres[about.argmax()]
    return Analysis(passage, (*own, *usual.values()), (), vectors.astype(np.float16), about)
