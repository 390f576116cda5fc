"""A message in the forms that matching needs, and the things found in it."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from opencc import OpenCC

from aftercart.domain.words import HAN

Kind = Literal["order", "described", "item", "address", "quantity", "every", "whole", "ignored"]

TAKEN = "\x01"
"""Stands in `Message.free` for each character that already has a meaning."""

_MARKS = str.maketrans("‘’`´“”、。–—\t\r", "''''\"\",;--  ", "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufe0f")
_VARIANTS = str.maketrans("妳著", "你着")
_SPOKEN_DIGITS = "零幺一二三四五六七八九"
_AS_DIGITS = str.maketrans(_SPOKEN_DIGITS, "01123456789")
_HAN_RUN = re.compile(f"[{HAN}]+")


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


def _simplified(run: re.Match[str]) -> str:
    simple: str = _simplifier().convert(run[0])
    simple = simple.translate(_VARIANTS) if len(simple) == len(run[0]) else run[0]
    return re.sub(f"[{_SPOKEN_DIGITS}]{{4,}}", lambda digits: digits[0].translate(_AS_DIGITS), simple)


def tidy(text: str) -> str:
    return re.sub(" {2,}", " ", unicodedata.normalize("NFKC", text.translate(_MARKS))).strip()


def fold(tidied: str) -> str:
    """Lower case, simplified characters and digits. Offsets stay, so that a span can be read from the original."""
    lower = tidied.replace("İ", "I").lower()
    return _HAN_RUN.sub(_simplified, lower if len(lower) == len(tidied) else tidied)


@dataclass
class Mention:
    start: int
    end: int
    kind: Kind
    value: Any = None
    mask: str | None = None
    """What the classifier sees in its place, so that a product called "Noise Cancelling" cancels nothing."""
    excluded: bool = False


@dataclass
class Message:
    raw: str
    low: str = field(init=False)
    free: str = field(init=False)
    mentions: list[Mention] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.raw = tidy(self.raw)
        self.free = self.low = fold(self.raw)

    def take(self, start: int, end: int, kind: Kind, value: Any = None, mask: str | None = None) -> Mention:
        mention = Mention(start, end, kind, value, mask)
        self.mentions.append(mention)
        self.free = self.free[:start] + TAKEN * (end - start) + self.free[end:]
        return mention

    def widen(self, mention: Mention, start: int) -> None:
        """Let a mention begin earlier. The classifier still sees the words that it gains."""
        self.free = self.free[:start] + TAKEN * (mention.start - start) + self.free[mention.start :]
        mention.mask, mention.start = f"{self.low[start : mention.start]}{mention.mask}", start

    def within(self, start: int, end: int) -> list[Mention]:
        return sorted((m for m in self.mentions if start <= m.start < end), key=lambda mention: mention.start)

    def masked(self, start: int = 0, end: int | None = None) -> str:
        end = len(self.low) if end is None else end
        pieces = []
        for mention in self.within(start, end):
            if mention.mask is not None and mention.start >= start:
                pieces += [self.low[start : mention.start], mention.mask]
                start = mention.end
        return "".join([*pieces, self.low[start:end]]).strip()

    def before(self, position: int) -> str:
        """The little that a cue can be in. A bound keeps the work linear in the message's length."""
        return self.free[max(0, position - 48) : position]

    def after(self, position: int) -> str:
        return self.free[position : position + 48]

    def language(self) -> Literal["en", "zh"] | None:
        """None when it says too little to switch: a number, a product's name, an address, "ok"."""
        counts = "".join(self.low[m.start : m.end] for m in self.mentions if m.kind == "quantity")
        han = len("".join(_HAN_RUN.findall(self.free + counts)))
        latin = [word for word in re.findall("[a-z]{2,}", self.free) if word not in ("ok", "okk", "okay", "yes", "no")]
        if (han and len("".join(_HAN_RUN.findall(self.low))) > len(latin)) or han >= max(1, len(latin)):
            return "zh"
        return "en" if latin else None
