"""The content of an HTML page, without the site around it."""

import re

from bs4 import BeautifulSoup, Tag
from bs4.element import PageElement, PreformattedString

from aftercart.errors import InvalidInput
from aftercart.knowledge.outline import ANSWER, LOWEST, QUESTION, Outline
from aftercart.knowledge.passage import Document, join, width
from aftercart.knowledge.read_table import faq_columns

MAX_ELEMENTS = 50_000

# Struck-out text goes too: without its line through it, an old price would read as the present one.
_NOT_CONTENT = (
    "title, script, style, noscript, template, nav, footer, aside, svg, iframe, select, textarea, del, s, strike, "
    "body > header:not(:has(h1)), [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog], "
    "p[hidden], span[hidden], .breadcrumb, .breadcrumbs, .navbar, .cookie-banner"
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)} | {"dt": LOWEST, "summary": LOWEST}
_INLINE = re.compile(r"a|abbr|b|bdi|big|br|cite|code|em|font|i|img|ins|kbd|mark|q|small|span|strong|su[bp]|time|u|wbr")
_BLOCKS = ["p", "div", "ul", "ol", "table", *_HEADINGS]
_BREAK = "\u2028"
_HEADING_WIDTH = 120


def read_html(text: str, name: str, title: str = "") -> Document:
    if text.count("<") - text.count("</") > MAX_ELEMENTS:
        raise InvalidInput(f"it has more than {MAX_ELEMENTS:,} elements. Split it into several files.")
    page = BeautifulSoup(text, "lxml")
    title = title or (_text(page.title) if page.title else "")
    for tag in page.select(_NOT_CONTENT):
        tag.extract()
    for tag in page.select("br"):
        tag.replace_with(_BREAK)
    for tag in page.select("a[href^=http]"):
        # The reply is plain text, where "click here" would lead nowhere.
        if (label := _text(tag)) and label not in str(tag["href"]) and not tag.find_parent(list(_HEADINGS)):
            tag.append(f" ({tag['href']})")
    outline = Outline()
    _walk(page.select_one("main, [role=main]") or page, outline)
    return outline.document(title, name)


def _walk(parent: Tag, outline: Outline) -> None:
    run: list[PageElement] = []
    for node in parent.children:
        if isinstance(node, Tag) and (not _INLINE.fullmatch(node.name) or node.find(_BLOCKS)):
            _paragraph(run, outline)
            run = []
            _block(node, outline)
        elif not isinstance(node, PreformattedString):
            run.append(node)
    _paragraph(run, outline)


def _block(tag: Tag, outline: Outline) -> None:
    if tag.name in _HEADINGS:
        outline.heading(_HEADINGS[tag.name], _text(tag))
    elif tag.name == "button":
        # Only the button of an accordion carries content: the question that it opens.
        if _text(tag).endswith(("?", "？")):
            outline.heading(LOWEST, _text(tag))
    elif tag.find(list(_HEADINGS)):
        _walk(tag, outline)
    elif tag.name in ("ul", "ol"):
        outline.paragraph("\n".join(_items(tag)))
    elif tag.name == "table" and not tag.find("table"):
        _table(tag, outline)
    else:
        _walk(tag, outline)


def _paragraph(run: list[PageElement], outline: Outline) -> None:
    raw = "".join(node.get_text() for node in run)
    # Wrapped lines run together, except where one starts a question or an answer.
    raw = re.sub(rf"\n\s*(?={QUESTION.pattern}|{ANSWER.pattern})", _BREAK, raw)
    text = _tidy(raw)
    first = next((node for node in run if node.get_text().strip()), None)
    bold = _text(first) if isinstance(first, Tag) and first.name in ("b", "strong") else ""
    alone = bold == text.partition("\n")[0] and not bold.endswith((".", "。", "!", "！"))
    if bold and width(bold) <= _HEADING_WIDTH and (alone or bold.endswith(("?", "？"))) and not ANSWER.match(bold):
        outline.heading(LOWEST, bold.rstrip(":："))
        text = text.removeprefix(bold).strip()
    for part in re.split(rf"\n(?={QUESTION.pattern})", text):
        outline.paragraph(part)


def _items(tag: Tag) -> list[str]:
    lines = []
    for number, item in enumerate(_own(tag, "li", ["ul", "ol"]), start=1):
        below = [line for inner in _own(item, ["ul", "ol"], ["li"]) for line in _items(inner.extract())]
        if text := _one_line(item):
            lines.append(f"{number}. {text}" if tag.name == "ol" else f"- {text}")
        lines += [f"  {line}" for line in below]
    return lines


def _own(tag: Tag, names: str | list[str], holders: list[str]) -> list[Tag]:
    return [found for found in tag.find_all(names) if found.find_parent(holders) is tag]


def _table(tag: Tag, outline: Outline) -> None:
    rows = [row for row in _grid(tag) if any(row)]
    if not rows:
        return
    if columns := faq_columns(rows[0]):
        for row in rows[1:]:
            for question, answer in columns:
                if max(question, answer) < len(row):
                    outline.heading(LOWEST, row[question])
                    outline.paragraph(row[answer])
        return
    headed = len(rows) > 1 and (len(rows[0]) > 2 or _has_header(tag))
    names = rows.pop(0) if headed else []
    # Two columns read as "name: value" without their headings, unless the values are bare numbers.
    if len(names) == 2 and not any(row[-1][-1:].isdigit() for row in rows):
        names = []
    lines = []
    for first, *rest in rows:
        colon, comma = ("：", "，") if width(first) > len(first) else (": ", ", ")
        labels = [*names[1:], *[""] * len(rest)]
        cells = [f"{label} {cell}".strip() for label, cell in zip(labels, rest, strict=False) if cell]
        lines.append(f"- {first}{colon if first and cells else ''}{comma.join(cells)}")
    if tag.caption:
        lines.insert(0, _text(tag.caption))
    outline.paragraph("\n".join(lines))


def _has_header(table: Tag) -> bool:
    return table.thead is not None or (table.tr is not None and table.tr.td is None)


def _grid(table: Tag) -> list[list[str]]:
    """A merged cell is repeated, so that every value stays under its own column's name."""
    rows: list[list[str]] = []
    merged: dict[int, tuple[int, str]] = {}
    for number, tag in enumerate(table.find_all("tr")):
        row = {column: text for column, (last, text) in merged.items() if last >= number}
        column = 0
        for cell in _own(tag, ["th", "td"], ["tr"]):
            for _ in range(_span(cell, "colspan")):
                while column in row:
                    column += 1
                row[column] = _one_line(cell)
                merged[column] = (number + _span(cell, "rowspan") - 1, row[column])
        rows.append([row.get(column, "") for column in range(max(row, default=-1) + 1)])
    return rows


def _span(cell: Tag, name: str) -> int:
    value = str(cell.get(name, ""))
    return max(int(value), 1) if value.isdecimal() and len(value) <= 2 else 1


def _one_line(tag: Tag) -> str:
    for block in tag.find_all([*_BLOCKS, "li"]):
        block.append("\n")
    return _text(tag).replace("\n", " ")


def _text(tag: Tag) -> str:
    return _tidy(tag.get_text())


def _tidy(raw: str) -> str:
    lines = (join([" ".join(part.split()) for part in line.split("\n") if part.strip()]) for line in raw.split(_BREAK))
    return "\n".join(filter(None, lines))
