"""An order's items: a row for each, packed into cells, or only their names in one."""

import math
import re
import zlib
from collections import Counter
from typing import Any

from aftercart.domain.words import is_han
from aftercart.importing.cells import whole_number
from aftercart.importing.fields import Fields
from aftercart.importing.mapping import OF_AN_ITEM, PACKED_APART, key_of
from aftercart.importing.staging import Row

Item = dict[str, Any]

SEVERAL = re.compile("[,，;；]")
_PACKED = re.compile(r"(?:^|\|)(name|sku|quantity|total):(.*?)(?=\|[\w -]+:|$)", re.DOTALL)
_PACKED_AS = {"name": "item", "sku": "sku", "quantity": "quantity", "total": "line_total"}


def items_of(rows: list[Row], whole: Row, currency: str, fields: Fields) -> list[tuple[Item, str]]:
    """Each with the key of its own status, if it has one."""
    packed = [(row, it) for row in rows for it in row.cells.get("packed_items", "").split(PACKED_APART) if it]
    lines = [Row(row.number, _unpacked(it)) for row, it in packed]
    lines = lines or [row for row in rows if not OF_AN_ITEM.isdisjoint(row.cells)] or [whole]
    if all("price" in line.cells or "line_total" in line.cells for line in lines):
        lines = _without_repeats(lines, whole, currency, fields) if len(rows) > 1 else lines
        _check_none_is_missing(lines, whole, currency, fields)
    else:
        lines = [_as_one(list({_content(line): line for line in lines}.values()), whole, currency, fields)]
    items: dict[str, tuple[Item, str]] = {}
    for line in (line for line in lines if _quantity(line, fields)):
        cells, quantity = line.cells, _quantity(line, fields)
        name, options = cells.get("item") or cells.get("sku") or _unnamed(whole), cells.get("options")
        item = {"name": name[:1000], "variant": cells.get("sku", ""), "options": {"option": options} if options else {}}
        # From its content, so that a return recorded here still names it after the file is sorted another way.
        key = f"{zlib.crc32(repr(item).encode()):08x}"
        while key in items:
            key += "+"
        price = max(0, _worth(line, currency, fields) - fields.amount(line, "line_discount", currency)) // quantity
        items[key] = item | {"id": key, "quantity": quantity, "price": price}, key_of(cells.get("line_status", ""))
    return list(items.values()) or [({"id": "1", "name": _unnamed(whole), "quantity": 1, "price": 0}, "")]


def _quantity(line: Row, fields: Fields) -> int:
    return 1 if (quantity := fields.read(line, "quantity", whole_number)) is None else quantity


def _worth(line: Row, currency: str, fields: Fields) -> int:
    each = fields.amount(line, "price", currency)
    return each * _quantity(line, fields) if each else fields.amount(line, "line_total", currency)


def _content(line: Row) -> tuple[str | None, ...]:
    return tuple(line.cells.get(field) for field in ("item", "sku", "options", "quantity", "price", "line_total"))


def _without_repeats(lines: list[Row], whole: Row, currency: str, fields: Fields) -> list[Row]:
    """Where overlapping exports were joined, every line is there twice. The total tells that from two like lines."""
    counts = Counter(map(_content, lines))
    if (copies := math.gcd(*counts.values())) == 1:
        return lines
    worth, total = sum(_worth(line, currency, fields) for line in lines), fields.amount(whole, "total", currency)
    goods = max(0, total - fields.amount(whole, "shipping_fee", currency))
    if abs(worth - goods) <= abs(worth // copies - goods):
        return lines
    return [
        line for content, line in {_content(it): it for it in lines}.items() for _ in range(counts[content] // copies)
    ]


def _check_none_is_missing(lines: list[Row], whole: Row, currency: str, fields: Fields) -> None:
    """Otherwise what was paid for a missing line would be shared out among the others."""
    if stated := fields.amount(whole, "goods_total", currency):
        worth = sum(_worth(line, currency, fields) for line in lines)
        if worth < stated and stated - worth > sum(_quantity(line, fields) for line in lines):
            cause = "the order's lines add up to less. A filter may have hidden some of its rows"
            raise fields.fail(whole, "goods_total", cause)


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


def _unnamed(whole: Row) -> str:
    return "商品" if is_han("".join(whole.cells.values())) else "Goods"
