"""Collects a file's headings and paragraphs into sections, whatever its format."""

import re

from aftercart.knowledge.passage import Document, Section

QUESTION = re.compile(r"(?:\d+[.、)]\s*)?(?:Q|Question|问|问题|問|問題)\s*\d*\s*[:：]\s*", re.IGNORECASE)
ANSWER = re.compile(r"(?:A|Answer|答|答案|回答)\s*\d*\s*[:：]\s*", re.IGNORECASE)
LIST_ITEM = re.compile(r"[-*•·]\s|\d+[.)]\s|\d+、")
LOWEST = 7
"""The level of a question or a bold line: below any real heading."""

_NUMBERING = re.compile(r"^(?:\d+[.)]\s+|[\d一二三四五六七八九十]+、\s*)")


class Outline:
    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []
        self._sections: list[Section] = []
        self._headings: list[tuple[int, str]] = []
        self._current: Section | None = None

    def heading(self, level: int, text: str) -> None:
        text = " ".join(text.split())
        text = text[found.end() :] if (found := QUESTION.match(text)) else _NUMBERING.sub("", text)
        if text:
            self._open = [*(above for above in self._open if above[0] < level), (level, text)]
            self._headings.append((level, text))
            self._current = None

    def paragraph(self, text: str) -> None:
        """Also reads "Q: ... A: ..." pairs, which people write in every format."""
        if QUESTION.match(text):
            question, *answer = re.split(rf"(?:\n|(?<=[?？])\s*)(?={ANSWER.pattern})|\n", text, maxsplit=1)
            self.heading(LOWEST, question)
            text = "".join(answer)
        if self._current is None and (found := ANSWER.match(text)):
            text = text[found.end() :]
        if not text.strip():
            return
        if self._current is None:
            parent, heading = ["", "", *(name for _, name in self._open)][-2:]
            self._current = Section(heading, parent=parent)
            self._sections.append(self._current)
        self._current.paragraphs.append(text.strip())

    def document(self, title: str, otherwise: str) -> Document:
        """A first heading that outranks all the others is the title."""
        if self._headings:
            (level, first), rest = self._headings[0], self._headings[1:]
            if level < min((other for other, _ in rest), default=LOWEST):
                title = first if level == 1 else title or first
        for section in self._sections:
            section.parent = "" if section.parent == title else section.parent
        return Document(title or otherwise, self._sections)
