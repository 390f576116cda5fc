"""Markdown, read as the HTML that it stands for."""

import re

from markdown_it import MarkdownIt

from aftercart.knowledge.passage import Document
from aftercart.knowledge.read_html import read_html

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(\s*[\w-]+\s*[:=].*?)\n\1[ \t]*$", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"^title\s*[:=](.*)$", re.MULTILINE | re.IGNORECASE)
# Chinese writers often leave out the space that Markdown wants after the hashes.
_TIGHT_HEADING = re.compile(r"^(#{2,6}(?=[^#\s])|#(?=[\u3400-\u9fff]))", re.MULTILINE)
# Markdown leaves the stars in where bold text ends in punctuation and Chinese follows with no space.
_UNREAD_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")


def read_markdown(text: str, name: str) -> Document:
    title = ""
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        title = found[1].strip(" \t\"'") if (found := _TITLE.search(front[2])) else ""
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(_TIGHT_HEADING.sub(r"\1 ", text))
    return read_html(_UNREAD_BOLD.sub(r"<b>\1</b>", html), name, title)
