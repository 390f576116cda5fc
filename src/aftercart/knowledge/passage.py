"""What the readers produce, and what the search holds."""

import re
from dataclasses import dataclass, field

from aftercart.domain.words import HAN

_HAN = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile(r"[A-Za-z][\w@.'-]*")
_SENTENCE_END = re.compile(r"(?<=[。！？])(?![”’）])\s*|(?<=[.!?])(?<![ .][A-Za-z]\.)\s+(?=[A-Z\"“])|\n+")


@dataclass
class Section:
    heading: str = ""
    paragraphs: list[str] = field(default_factory=list)
    parent: str = ""
    """The heading above this one, unless that is the document's title."""


@dataclass
class Document:
    title: str
    sections: list[Section]


@dataclass(frozen=True)
class Passage:
    text: str
    language: str
    heading: str = ""
    source: str | None = None
    file: str | None = None
    statement: str | None = None
    """The name of the statement, if the text was generated from the policy."""


def language_of(text: str) -> str:
    """Chinese text is full of Latin brand names, so characters are weighed against words."""
    return "zh" if len(_HAN.findall(text)) > len(_LATIN_WORD.findall(text)) else "en"


def width(text: str) -> int:
    """Length in English letters. A Chinese character says about as much as three."""
    return len(text) + 2 * len(_HAN.findall(text))


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def join(parts: list[str]) -> str:
    """Runs wrapped lines or sentences together. Chinese takes no space between them."""
    text = ""
    for part in parts:
        tight = not text or (text[-1] >= "\u3000" and part[0] >= "\u3000")
        text += part if tight else f" {part}"
    return text
