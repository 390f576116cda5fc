"""Text as the terms that lexical search compares. Synonyms and translations in the glossary become one term."""

import math
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product, takewhile
from typing import Any, NamedTuple

import Stemmer  # type: ignore[import-not-found]
from opencc import OpenCC
from wordfreq import get_frequency_dict

from aftercart.domain.words import HAN, WORD, is_han

CONTENT = 0.35
"""The weight from which a term counts as saying something."""

_KEYWORDS = 8
_RARE = 1e-6
_HALF_WEIGHT_FREQUENCY = 3e-4
_GLOSSARY_FREQUENCY = 3e-5
_LONGEST_WORD = 5
_LONGEST_PHRASE = 4
_GROUP = "="
_INFLECTED = re.compile("([a-z]{2,}?)(?:ing|ed|es)")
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
    words = [word for run in _runs(text) for word in (_rejoined(_segmented(run)) if is_han(run) else [run])]
    forms = [_forms(word) for word in words]
    found, at = [], 0
    while at < len(words):
        size, key = _longest_entry(forms[at : at + _LONGEST_PHRASE]) or (1, stem(words[at]))
        found.append(_term(key, " ".join(words[at : at + size])))
        at += size
    return found


def keywords(found: Iterable[Term]) -> list[Term]:
    """The few terms that are worth embedding one by one, weightiest first."""
    distinct = sorted({term.key: term for term in found}.values(), key=lambda term: -term.weight)
    return [term for term in distinct[:_KEYWORDS] if term.weight >= CONTENT]


def glossary_keys(found: Iterable[Term]) -> set[str]:
    """The terms that are the same in both languages."""
    return {term.key for term in found if term.key.startswith(_GROUP)}


@cache
def goods() -> frozenset[str]:
    """The keys of the terms that name a product or a material."""
    return frozenset(_GROUP + group[0] for group in lexicon("glossary")["goods"])


def _longest_entry(forms: list[tuple[str, ...]]) -> tuple[int, str] | None:
    glossary = _glossary()
    for size in range(len(list(takewhile(bool, forms))), 0, -1):
        for phrase in product(*forms[:size]):
            if phrase in glossary:
                return size, glossary[phrase]
    return None


@lru_cache(maxsize=50_000)
def _forms(word: str) -> tuple[str, ...]:
    """The glossary's words that this may be an inflection of. Stems would confuse "packaging" with "package"."""
    forms = [word]
    if found := _INFLECTED.fullmatch(word):
        root = found[1]
        forms += [root + "e", root, root[:-1] if root[-1] == root[-2] else re.sub("i$", "y", root)]
    if word.endswith("s"):
        forms.insert(1, word[:-1])
    return tuple(form for form in dict.fromkeys(forms) if form in _glossary_words())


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
def _term(key: str, word: str) -> Term:
    frequency = frequencies("zh" if is_han(word) else "en").get(word, _RARE)
    weight = _HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + frequency)
    if key.startswith(_GROUP):
        return Term(key, word, max(weight, 0.8))
    if word in _fillers():
        return Term(key, word, 0.02)
    # A number or a lone letter seldom names the subject, however rare it is. A lone Chinese character may.
    most = 0.6 if len(word) == 1 and is_han(word) else 0.3 if word.isdecimal() or len(word) == 1 else 1
    return Term(key, word, min(weight, most))


def _rejoined(words: Iterator[str]) -> list[str]:
    """Two uncommon characters in a row are most likely one word that the dictionary lacks."""
    joined: list[str] = []
    for word in words:
        if joined and _is_stray(word) and _is_stray(joined[-1]):
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def _is_stray(word: str) -> bool:
    return len(word) == 1 and word not in _glossary_words() and _term(word, word).weight > 0.5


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
    own = {word: max(known.get(word, 0), _GLOSSARY_FREQUENCY) for word in _glossary_words() | _fillers()}
    return {word: -math.log(frequency) for word, frequency in (known | own).items()}


@cache
def _glossary() -> dict[tuple[str, ...], str]:
    book = lexicon("glossary")
    return {tuple(_runs(entry)): _GROUP + group[0] for group in book["groups"] + book["goods"] for entry in group}


@cache
def _glossary_words() -> frozenset[str]:
    return frozenset(word for phrase in _glossary() for word in phrase)


@cache
def _fillers() -> frozenset[str]:
    return frozenset(lexicon("glossary")["fillers"])


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")
