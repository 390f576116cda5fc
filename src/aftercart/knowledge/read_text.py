"""Plain text: paragraphs, headings on a line of their own, and "Q:" and "A:" pairs."""

import re

from aftercart.knowledge.outline import ANSWER, LIST_ITEM, LOWEST, QUESTION, Outline
from aftercart.knowledge.passage import Document, join, width

_RULE = re.compile(r"[-=_*~]{3,}")
_HEADING_WIDTH = 60
_QUESTION_WIDTH = 160


def read_text(text: str, name: str) -> Document:
    outline = Outline()
    blocks = _blocks(text)
    for number, lines in enumerate(blocks):
        first = lines[0]
        last = number == len(blocks) - 1 and len(lines) == 1
        if QUESTION.match(first):
            wrapped = number + 1 < len(blocks) and ANSWER.match(blocks[number + 1][0])
            outline.paragraph(join(lines) if wrapped else first)
            lines = [] if wrapped else lines[1:]
        elif _is_heading(lines) and not last:
            level = LOWEST if first.endswith(("?", "？")) else 1 if number == 0 and len(lines) == 1 else 2
            outline.heading(level, first.strip("#【】[] "))
            lines = lines[1:]
        outline.paragraph(_unwrapped(lines))
    return outline.document("", name)


def _blocks(text: str) -> list[list[str]]:
    blocks: list[list[str]] = [[]]
    for raw in text.split("\n"):
        line = "" if _RULE.fullmatch(raw.strip()) else " ".join(raw.split())
        after_answer = bool(blocks[-1]) and blocks[-1][-1].endswith((".", "。")) and line.endswith(("?", "？"))
        if not line or QUESTION.match(line) or ANSWER.match(line) or after_answer:
            blocks.append([])
        if line:
            blocks[-1].append(line)
    return [block for block in blocks if block]


def _is_heading(lines: list[str]) -> bool:
    first = lines[0]
    if ANSWER.match(first):
        return False
    if first.endswith(("?", "？")):
        return width(first) <= _QUESTION_WIDTH
    # A short line with no punctuation may still be the start of a wrapped sentence, or one line of a list.
    continued = len(lines) > 1 and (lines[1][0].islower() or (LIST_ITEM.match(first) and LIST_ITEM.match(lines[1])))
    return width(first) <= _HEADING_WIDTH and not continued and not re.search(r"[.!;]$|[,:@。，：；！]", first)


def _unwrapped(lines: list[str]) -> str:
    joined: list[str] = []
    for line in lines:
        if joined and not LIST_ITEM.match(line) and not re.match(r"[^:：.。]{1,20}(?:: |：)", line):
            joined[-1] = join([joined[-1], line])
        else:
            joined.append(line)
    return "\n".join(joined)
