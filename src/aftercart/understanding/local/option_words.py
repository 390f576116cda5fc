"""The words in a text that name a product's options: the shop's own values, sizes, colours, measures and steps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from aftercart.domain.options import RELATIVE, SIZES, SPELLINGS, UNITS, canonical
from aftercart.domain.words import is_han, words
from aftercart.understanding.local.products import NOT_A_PRODUCT
from aftercart.understanding.text import fold, tidy
from aftercart.understanding.words import number, pattern

_SWITCHES = ("yes", "no", "none", "true", "false")
_UNIT = "|".join(sorted((spelling for name, others in UNITS.items() for spelling in (name, *others)), key=len)[::-1])
_MEASURE = rf"(?<![\d.])(\d{{1,4}}(?:\.\d+)?|<<numerals>>)[ -]?({_UNIT})(?![a-z])(?!色)(<<numerals>>(?![个件只]))?"
_RULED_OUT = r"<<wish.not>>(?: ?(?:<<determiner>>|in|size))* ?$"


@dataclass(frozen=True)
class Wanted:
    start: int
    end: int
    phrase: str
    """As `domain.variants` reads it: a value, a step such as "larger", or "not" and a value."""


def find_option_words(text: str, options: set[tuple[str, str]], common_words: frozenset[str]) -> list[Wanted]:
    """`options` are the names and values of the products in play. A complaint, such as "too small", is no wish."""
    found: list[Wanted] = []

    def take(match: re.Match[str], phrase: str) -> None:
        nonlocal text
        before, after = text[: match.start()][-40:], text[match.end() :]
        if pattern(_RULED_OUT).search(before) or pattern("的?<<wish.not_after>>").match(after):
            phrase = phrase.replace(": yes", ": no") if phrase.endswith(": yes") else f"not {phrase}"
        found.append(Wanted(*match.span(), phrase))
        text = text[: match.start()] + " " * len(match[0]) + after

    for step in RELATIVE:
        for match in pattern(f"<<wish.{step}>>").finditer(text):
            count = pattern(r"(\d|<<numerals>>)(?: sizes|个?[码号])").search(
                text[max(0, match.start() - 12) : match.end()]
            )
            take(match, f"{step} {number(count[1])}" if count else step)
    text = pattern("<<wish.complaint>>").sub(lambda complaint: " " * len(complaint[0]), text)
    values = sorted({value for _, value in options if value.lower() not in _SWITCHES})
    for form, phrase in _forms(text, options, values):
        for match in re.finditer(form, text):
            take(match, phrase or match[1])
    for match in pattern(_MEASURE).finditer(text):
        amount = match[1] if match[1][0].isdecimal() else str(number(match[1]))
        take(match, f"{amount}{f'.{number(match[3])}' if match[3] else ''} {match[2]}")  # 一米八 is 1.8 m
    for form, phrase in _numbers(values):
        for match in re.finditer(form, text):
            take(match, phrase or match[1])
    known = [word for word in (*SPELLINGS, *(value.lower() for value in values)) if word.isalpha() and len(word) > 3]
    for match in re.finditer(r"(?<![a-z'])[a-z]{4,}(?![a-z'])", text):
        near = process.extractOne(match[0], known, scorer=DamerauLevenshtein.distance, score_cutoff=1)
        if near and match[0] not in common_words and near[0][0] == match[0][0]:
            take(match, near[0])
    # "Bigger, an XL" names the size, so the step does not count.
    sized = any(canonical(wish.phrase) in SIZES or wish.phrase[0].isdecimal() for wish in found)
    steps = [wish for wish in found if sized and wish.phrase.split()[0] in RELATIVE]
    return sorted((wish for wish in found if wish not in steps), key=lambda wish: wish.start)


def _forms(text: str, options: set[tuple[str, str]], values: list[str]) -> Iterator[tuple[str, str | None]]:
    """A pattern and the phrase that it stands for, longest first."""
    known = sorted([(v, v) for v in values] + list(SPELLINGS.items()), key=lambda it: -len(it[0].removesuffix("色")))
    known += [
        (name, f"{name}: yes") for name in sorted({name for name, value in options if value.lower() in _SWITCHES})
    ]
    parts = {word for value in values for word in words(value) if len(word) > 3 and word.isalpha() and not is_han(word)}
    known += [(w, w) for w in sorted(parts) if not pattern(f"{NOT_A_PRODUCT}|<<filler>>|{_UNIT}").fullmatch(w)]
    for spelling, phrase in known:
        folded = fold(tidy(spelling))
        if is_han(folded) and (bare := folded.removesuffix("色")) in text:
            # 金 and 米 are colours only with 色 after them, unless the shop has them.
            yield re.escape(bare) + ("(?:色|(?=的))" if len(bare) == 1 and spelling not in values else "色?"), phrase
        elif (pieces := re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", folded)) and all(piece in text for piece in pieces):
            # The "l" of "4 l" is a unit, and the "2" of "2 of them" a count.
            before = r"(?<!\d )" if folded in UNITS else ""
            after = rf"(?! (?:of|days?|weeks?)\b|[个件只双条天]| ?(?:{_UNIT})(?![a-z]))" if folded.isdecimal() else ""
            loose = "[ -]?".join(map(re.escape, pieces)) + "s?" * (len(folded) > 3)
            edge = "" if is_han(folded) else r"(?<![a-z\d.'])(?<![a-z]-)"
            yield rf"{before}{edge}{loose}(?![a-z\d']|\.\d){after}", phrase


def _numbers(values: list[str]) -> Iterator[tuple[str, str | None]]:
    """None stands for what the pattern caught."""
    yield r"(?:(?<=size )|(?<=尺码))(\d{1,3}(?:\.5)?)(?![\d.])", None
    yield r"(?<![\d.])(\d{1,3}(?:\.5)?)[码号]", None
    for amount in sorted({found for value in values for found in re.findall(r"^(?:\d+\.\d+|\d{2,4})(?=\D)", value)}):
        yield rf"(?<![\d.]){re.escape(amount)}(?!\d|\.\d)", amount
    # Any other size is passed on too, so that the customer hears that it is not made.
    if any(value[0].isdecimal() for value in values if value):
        yield r"(?:(?<=换)|(?<=[换改]成)|(?<=for a ))(\d{2,3}(?:\.5)?g?)(?![\d.个件只双条])", None
