"""Picks the passage to show, or none."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from scipy.special import expit

from aftercart.knowledge.passage import Passage
from aftercart.knowledge.rerank import Candidate
from aftercart.knowledge.terms import glossary_keys

_AS_GOOD = 1.0
_NEARLY_AS_GOOD = 5.0
_TRANSLATION = 0.75
_SHARED_VOCABULARY = 0.4
_RELATED = {"subject": 0.35, "words_matched": 0.55, "meaning": 0.55}


@cache
def _weights(lexical_only: bool) -> dict[str, float]:
    book = tomllib.loads((files(__package__) / "weights.toml").read_text(encoding="utf-8"))
    return dict(book["lexical" if lexical_only else "hybrid"])


def choose(candidates: Sequence[Candidate], language: str, lexical_only: bool) -> tuple[Passage, float] | None:
    """The passage and its score. Anything that scores under 0.5 is not shown."""
    weights = _weights(lexical_only)
    scored = [(sum(weights[name] * value for name, value in one.evidence.items()), one) for one in candidates]
    good = sorted((pair for pair in scored if pair[0] >= 0 and _is_related(pair[1])), key=lambda pair: -pair[0])
    if not good:
        return None
    top, best = good[0]
    readable = (
        (odds, one)
        for odds, one in good
        if one.entry.passage.language == language
        and top - odds <= (_NEARLY_AS_GOOD if _say_the_same(one, best) else _AS_GOOD)
    )
    odds, chosen = next(readable, good[0])
    return chosen.entry.passage, float(expit(odds))


def _is_related(candidate: Candidate) -> bool:
    """A passage must have something in its favour, and not merely little against it."""
    return any(candidate.evidence[name] >= least for name, least in _RELATED.items())


def _say_the_same(first: Candidate, second: Candidate) -> bool:
    ours, theirs = (glossary_keys(candidate.entry.terms) for candidate in (first, second))
    one, other = (candidate.entry.vectors[0].astype(np.float32) for candidate in (first, second))
    return bool(one @ other >= _TRANSLATION) or len(ours & theirs) > len(ours | theirs) * _SHARED_VOCABULARY
