"""An order's items: a row for each, packed into cells, or only their names in one."""

import math
import re
import zlib
from collections import Counter
from typing import Any, NamedTuple

from aftercart.domain.words import is_han
from aftercart.importing.cells import whole_number
from aftercart.importing.fields import Fields
from aftercart.importing.mapping import OF_AN_ITEM, PACKED_APART
from aftercart.importing.staging import Row

Item = dict[str, Any]

SEVERAL = re.compile("[,，;；]")
_PACKED = re.compile(r"(?:^|\|)(name|sku|quantity|total):(.*?)(?=\|[\w -]+:|$)", re.DOTALL)
_WORDS = {"goods": ("Goods", "商品"), "rest": ("Other items", "其他商品")}
_ROUNDING = 10
"""In minor units, for each unit."""
_PACKED_AS = {"name": "item", "sku": "sku", "quantity": "quantity", "total": "line_total"}


class _Line(NamedTuple):
    row: Row
    quantity: int
    worth: int
    """Before any discount."""


def items_of(rows: list[Row], whole: Row, currency: str, fields: Fields) -> list[tuple[Item, str]]:
    """Each with its own status, if it has one."""
    packed = [
        (row, it) for row in rows if "packed_items" in row.cells for it in row.cells["packed_items"].split(PACKED_APART)
    ]
    found = [Row(row.number, _unpacked(it)) for row, it in packed]
    found = found or [row for row in rows if not OF_AN_ITEM.isdisjoint(row.cells)] or [whole]
    if not all("price" in row.cells or "line_total" in row.cells for row in found):
        found = [_as_one(list({_content(row): row for row in found}.values()), whole, currency, fields)]
    lines = [_line(row, currency, fields) for row in found]
    lines = _without_repeats(lines, whole, currency, fields) if len(rows) > 1 else lines
    items: dict[str, tuple[Item, str]] = {}
    for row, quantity, worth in (line for line in lines if line.quantity):
        name, sku, options = row.cells.get("item"), row.cells.get("sku", ""), row.cells.get("options")
        # From its content, so that a return recorded here still names it after the file is sorted another way.
        key = f"{zlib.crc32(f'{name} {sku} {options}'.encode()):08x}"
        while key in items:
            key += "+"
        price = max(0, worth - fields.amount(row, "line_discount", currency)) // quantity
        item = {"id": key, "name": (name or sku or _word("goods", whole))[:1000], "variant": sku, "price": price}
        items[key] = (
            item | {"quantity": quantity, "options": {"option": options} if options else {}},
            row.cells.get("line_status", ""),
        )
    # A filter may have hidden some of the order's rows. What was paid for those must not go back with the others.
    unlisted = fields.amount(whole, "goods_total", currency) - sum(line.worth for line in lines)
    if not items or unlisted > sum(line.quantity for line in lines) * _ROUNDING:
        rest = {
            "id": "rest",
            "name": _word("rest" if items else "goods", whole),
            "quantity": 1,
            "price": max(0, unlisted),
        }
        items["rest"] = rest, ""
    return list(items.values())


def _line(row: Row, currency: str, fields: Fields) -> _Line:
    quantity = 1 if (stated := fields.read(row, "quantity", whole_number)) is None else stated
    return _Line(
        row, quantity, fields.amount(row, "price", currency) * quantity or fields.amount(row, "line_total", currency)
    )


def _content(row: Row) -> tuple[str | None, ...]:
    return tuple(map(row.cells.get, ("item", "sku", "options", "quantity", "price", "line_total")))


def _without_repeats(lines: list[_Line], whole: Row, currency: str, fields: Fields) -> list[_Line]:
    """Where overlapping exports were joined, every line is there twice. The total tells that from two like lines."""
    if len(distinct := {_content(line.row): line for line in lines}) == len(lines):
        return lines
    counts = Counter(_content(line.row) for line in lines)
    copies, worth = math.gcd(*counts.values()), sum(line.worth for line in lines)
    goods = fields.amount(whole, "total", currency) - fields.amount(whole, "shipping_fee", currency)
    if abs(worth - goods) <= abs(worth // copies - goods):
        return lines
    return [line for content, line in distinct.items() for _ in range(counts[content] // copies)]


def _as_one(lines: list[Row], whole: Row, currency: str, fields: Fields) -> Row:
    """With no price for each, goods of several kinds can only go back together."""
    name = "; ".join(filter(None, (line.cells.get("item") or line.cells.get("sku") for line in lines)))
    kinds = fields.read(whole, "kinds", whole_number) or max(len(lines), 1 + bool(SEVERAL.search(name)))
    field = "goods_total" if "goods_total" in whole.cells else "total"
    fields.amount(whole, field, currency)  # so that a fault in it is reported under its own title
    return Row(
        lines[0].number, (lines[0].cells if kinds == 1 else {}) | {"item": name, "line_total": whole.cells[field]}
    )


def _unpacked(packed: str) -> dict[str, str]:
    """As WooCommerce's plug-ins write a line: name:Cap|sku:C1|quantity:2|total:30.00."""
    return {_PACKED_AS[key]: value.strip() for key, value in _PACKED.findall(packed) if value.strip()}


def _word(key: str, whole: Row) -> str:
    return _WORDS[key][is_han("".join(whole.cells.values()))]
