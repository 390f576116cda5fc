"""Cuts a document into passages that can be shown alone."""

import textwrap
from collections.abc import Iterator

from aftercart.knowledge.outline import LIST_ITEM
from aftercart.knowledge.passage import Document, Passage, Section, join, language_of, sentences, width

MAX_WIDTH = 700
_OVERLAP_WIDTH = 200
_HEADING_LENGTH = 300


def passages(document: Document, file: str) -> Iterator[Passage]:
    for section in document.sections:
        names = [name[:_HEADING_LENGTH] for name in (document.title, section.parent, section.heading)]
        path, heading = dict.fromkeys(filter(None, names)), " ".join(filter(None, names[1:]))
        for text in _chunks(section, titled=section.heading not in ("", document.title)):
            language = language_of(f"{names[2]} {text}")
            yield Passage(text, language, heading, " > ".join(path), file)


def _chunks(section: Section, titled: bool) -> Iterator[str]:
    """Only a heading says that paragraphs share a subject, so without one each stands alone."""
    blocks = _blocks(section.paragraphs)
    for group in [blocks] if titled else [[block] for block in blocks]:
        chunk = ""
        for piece in (piece for block in group for piece in _pieces(block)):
            if chunk and width(chunk) + width(piece) > MAX_WIDTH:
                yield chunk
                chunk = _overlap(chunk, piece)
            chunk = f"{chunk}\n\n{piece}" if chunk else piece
        if chunk:
            yield chunk


def _blocks(paragraphs: list[str]) -> list[str]:
    """A list stays with the sentence that introduces it."""
    blocks: list[str] = []
    for paragraph in paragraphs:
        if blocks and (blocks[-1].endswith((":", "：")) or LIST_ITEM.match(paragraph)):
            blocks[-1] += f"\n{paragraph}"
        else:
            blocks.append(paragraph)
    return blocks


def _pieces(block: str) -> Iterator[str]:
    """Parts of a long block, each short enough to take an overlap. Every part of a list repeats its introduction."""
    if width(block) <= MAX_WIDTH:
        yield block
        return
    lead, _, rest = block.partition("\n")
    introduced = bool(rest) and lead.endswith((":", "：")) and width(lead) <= _OVERLAP_WIDTH
    lead, body = (f"{lead}\n", rest) if introduced else ("", block)
    room = MAX_WIDTH - _OVERLAP_WIDTH
    piece = ""
    for line in filter(str.strip, body.split("\n")):
        units = [line] if width(line) <= room else [part for one in sentences(line) for part in _cut(one, room)]
        for number, unit in enumerate(units):
            if piece and width(piece) + width(unit) >= room:
                yield lead + piece
                piece = ""
            piece = join([piece, unit]) if number else f"{piece}\n{unit}".lstrip("\n")
    yield lead + piece


def _cut(sentence: str, room: int) -> list[str]:
    if width(sentence) <= room:
        return [sentence]
    return textwrap.wrap(sentence, room if width(sentence) == len(sentence) else room // 3)


def _overlap(chunk: str, following: str) -> str:
    last = sentences(chunk)[-1]
    fits = width(last) <= min(_OVERLAP_WIDTH, MAX_WIDTH - width(following))
    return last if fits and not LIST_ITEM.match(chunk.rpartition("\n")[2].strip()) else ""
