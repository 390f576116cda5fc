"""Text as the terms that lexical search compares. Synonyms and translations in the glossary become one term."""

import math
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

import Stemmer
from opencc import OpenCC
from wordfreq import get_frequency_dict

from aftercart.domain.words import HAN, WORD, is_han

_RARE = 1e-6
_HALF_WEIGHT_FREQUENCY = 3e-4
_GLOSSARY_FREQUENCY = 3e-5
_LONGEST_WORD = 5
_LONGEST_PHRASE = 4
_HAN_RUN = re.compile(f"[{HAN}]+")


class Term(NamedTuple):
    key: str
    word: str
    """As it was written."""
    weight: float
    """Near 0 for a word such as "the", near 1 for one that says what the text is about."""


def lexicon(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "lexicon" / f"{name}.toml").read_text(encoding="utf-8"))


def fold(text: str) -> str:
    """Lower case, and simplified characters."""
    text = unicodedata.normalize("NFKC", text).lower()
    return _HAN_RUN.sub(lambda run: str(_simplifier().convert(run[0])), text)


def terms(text: str) -> list[Term]:
    words = [word for run in _runs(text) for word in (_segmented(run) if is_han(run) else [run])]
    stems = [stem(word) for word in words]
    glossary, found, at = _glossary(), [], 0
    while at < len(words):
        size = next((n for n in range(_LONGEST_PHRASE, 1, -1) if " ".join(stems[at : at + n]) in glossary), 1)
        found.append(_term(" ".join(stems[at : at + size]), " ".join(words[at : at + size])))
        at += size
    return found


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer may not be shared between threads.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


@cache
def frequencies(language: str) -> dict[str, float]:
    return get_frequency_dict(language, "small")


def _runs(text: str) -> list[str]:
    return WORD.findall(re.sub(r"['’]s\b|['’]", "", fold(text)))


@lru_cache(maxsize=50_000)
def _term(stems: str, word: str) -> Term:
    frequency = frequencies("zh" if is_han(word) else "en").get(word, _RARE)
    weight = _HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + frequency)
    if stems in _glossary():
        return Term(_glossary()[stems], word, max(weight, 0.8))
    if word in _fillers():
        return Term(stems, word, 0.02)
    # A number or a lone character seldom names the subject, however rare it is.
    return Term(stems, word, min(weight, 0.3) if word.isdecimal() or len(word) == 1 else weight)


def _segmented(run: str) -> Iterator[str]:
    """The likeliest split into words. The glossary takes part, since a general dictionary lacks shop talk."""
    costs = _word_costs()
    best = [(0.0, len(run))] * (len(run) + 1)
    for start in reversed(range(len(run))):
        choice = (best[start + 1][0] + costs.get(run[start], -math.log(_RARE)), start + 1)
        for end in range(start + 2, min(start + _LONGEST_WORD, len(run)) + 1):
            if (cost := costs.get(run[start:end])) is not None:
                choice = min(choice, (best[end][0] + cost, end))
        best[start] = choice
    start = 0
    while start < len(run):
        yield run[start : best[start][1]]
        start = best[start][1]


@cache
def _word_costs() -> dict[str, float]:
    known = frequencies("zh")
    own = {word: max(known.get(word, 0), _GLOSSARY_FREQUENCY) for word in [*_glossary(), *_fillers()]}
    return {word: -math.log(frequency) for word, frequency in (known | own).items()}


@cache
def _glossary() -> dict[str, str]:
    groups = lexicon("glossary")["groups"]
    return {" ".join(map(stem, _runs(entry))): f"={group[0]}" for group in groups for entry in group}


@cache
def _fillers() -> frozenset[str]:
    return frozenset(lexicon("glossary")["fillers"])


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")
