"""Answers to questions about the shop's rules, kept in memory for whoever asks the same thing next."""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from aftercart.encoders.encoder import Vectors
from aftercart.knowledge.terms import CONTENT, Term, fold, stem, terms

MAX_ENTRIES = 2000
MAX_QUESTION = 200
_ALIKE = 0.8
_PER_GIST = 8

_PERSONAL = re.compile(r"@|\d{3}|\d\D+\d|\b(?:my|mine|our|i'?m|i am)\b|我(?:的|是|叫|住|家|姓)")
_GENERAL = re.compile(r"\b(?:can|could|do (?:you|u)|does|how|what|which|who)\b|能|可以|支持|多久|怎么|谁|什么")
_EITHER_WAY = re.compile(r"(.)[不没]\1|不[?？\s]*$")
_NEGATION = re.compile(
    r"n['’]t\b|\b(?:un\w+(?:ed|able|n|t|d)|no|not|never|cannot|without|non|(?:ca|do|wo|is|are|did|does)nt)\b|[不没别无未非勿]"
)
# Common words, to which a sentence encoder is nearly blind, and on which an answer turns.
_PIVOTS = re.compile(
    r"\d+|\b(?:before|after|until|from|to(?= the| an?\b)|over|under|more|less|only|if|unless|who|when|where|why"
    r"|how(?: long| much| many)?|one|two|three|first|last|new|old|free|part|all|still|again|out|back|off)\b"
    r"|多久|多少|怎么|为什么|[前后谁哪几从只全一二两三]"
)
# Who is meant, and whether it is about what may be done or what has happened. Each group counts as one word.
_STANCES = {
    "i": r"\b(?:i|me|we)\b|我",
    "you": r"\b(?:you|u|your|ur)\b|[你您]",
    "can": r"\b(?:can|could|may|possible|able|allowed)\b|能|可以|支持",
    "must": r"\b(?:must|should|need|have to)\b|要|必须",
    "is": r"\b(?:is|are)\b",
    "did": r"\b(?:did|was|were|has|had)\b|了|过",
    "will": r"\bwill\b|会",
    "this": r"\b(?:this|that|it|these|them)\b|[这那]",
}


class Remembered(NamedTuple):
    facts: dict[str, Any]
    written: bool = False
    """By a model, for that question's very words. A quoted passage also answers their synonyms."""
    routed: bool = False
    """A model has read the whole message as this question and nothing else, so it need not be asked again."""


@dataclass(frozen=True)
class _Entry:
    stems: tuple[str, ...]
    vector: Vectors
    answer: Remembered
    until: float


class AnswerCache:
    """Two questions are the same if they have the same subject words in order, negations and pivots, and are alike."""

    def __init__(self, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._seconds, self._clock = seconds, clock
        self._entries: dict[tuple[object, ...], tuple[_Entry, ...]] = {}
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._entries)

    def get(self, question: str, audience: str, embed: Callable[[str], Vectors]) -> Remembered | None:
        if _is_personal(question):
            return None
        subject = _subject(question)
        for entry in self._entries.get(_gist(question, audience, subject), ()):
            same_words = entry.stems == _stems(subject)
            fits = entry.until > self._clock() and (same_words or not entry.answer.written)
            if fits and (entry.vector @ embed(question) >= _ALIKE if entry.vector.size else same_words):
                return entry.answer
        return None

    def put(
        self, question: str, audience: str, answer: Remembered, vector: Vectors, is_known: Callable[[Term], bool]
    ) -> None:
        """A question with any word that is neither everyday nor the shop's own may name somebody, and is not kept."""
        subject = _subject(question)
        # Only a general question is known to be one by its words. "Cancel the order" depends on who says it.
        answer = answer._replace(routed=answer.routed and _GENERAL.search(fold(question)) is not None)
        if not self._seconds or _is_personal(question) or not subject or not all(map(is_known, subject)):
            return
        gist, entry = (
            _gist(question, audience, subject),
            _Entry(_stems(subject), vector, answer, self._clock() + self._seconds),
        )
        with self._lock:
            self._entries[gist] = (entry, *self._entries.pop(gist, ()))[:_PER_GIST]
            if len(self._entries) > MAX_ENTRIES:
                del self._entries[next(iter(self._entries))]


def _is_personal(question: str) -> bool:
    return len(question) > MAX_QUESTION or _PERSONAL.search(fold(question).replace("’", "'")) is not None


def _subject(question: str) -> list[Term]:
    return [term for term in terms(question) if term.weight >= CONTENT]


def _stems(subject: list[Term]) -> tuple[str, ...]:
    return tuple(stem(term.word) for term in subject)


def _gist(question: str, audience: str, subject: list[Term]) -> tuple[object, ...]:
    text = fold(question)
    negations = len(_NEGATION.findall(_EITHER_WAY.sub("", text)))
    stances = tuple(name for name, words in _STANCES.items() if re.search(words, text))
    return audience, negations, stances, tuple(_PIVOTS.findall(text)), tuple(term.key for term in subject)
