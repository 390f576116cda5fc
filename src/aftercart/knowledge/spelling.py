"""Mends a question's typos before it is searched for."""

import re
from collections import Counter
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from aftercart.knowledge.terms import fold, frequencies

_WORD = re.compile(r"(?<![a-z])[a-z]{4,20}(?![a-z'’])")


class Speller:
    def __init__(self, texts: Iterable[str]) -> None:
        counts = Counter(word for text in texts for word in _WORD.findall(text.lower()))
        self._known = frozenset(counts)
        # Typos seldom touch the first letter. Commonest first, which settles ties.
        self._by_initial: dict[str, list[str]] = {}
        for word, _ in counts.most_common():
            self._by_initial.setdefault(word[0], []).append(word)

    def mend(self, question: str) -> str:
        return _WORD.sub(lambda found: self._nearest(found[0]), fold(question))

    def _nearest(self, word: str) -> str:
        """A real word is left alone, even if the shop never uses it: "hiring" is no typo for "wiring"."""
        if word in self._known or word in frequencies("en"):
            return word
        choices = self._by_initial.get(word[0], [])
        found = process.extractOne(word, choices, scorer=OSA.distance, score_cutoff=1 if len(word) < 8 else 2)
        return found[0] if found else word
