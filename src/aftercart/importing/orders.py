"""One order's rows as an order and its customer. What the file does not say stays unknown."""

import re
import zlib
from collections.abc import Callable
from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from aftercart.domain.money import known_currency
from aftercart.domain.orders import Order, Status
from aftercart.domain.snapshot import Customer
from aftercart.domain.words import is_han
from aftercart.importing.addresses import address_in
from aftercart.importing.cells import CellError, Cells, exact, whole_number
from aftercart.importing.mapping import OF_AN_ITEM, PACKED_APART, Mapping, key_of
from aftercart.importing.problems import Problems
from aftercart.importing.staging import Row

T = TypeVar("T")

METHOD = "original"
_NUMBERS = ("order", "customer", "customer_phone", "phone", "tracking_number")
_EMAIL = re.compile(r"[^@\s*]+@[^@\s*]+\.\w+")
_NO_DIGIT = re.compile(r"[^\d+*]")
_SEVERAL = re.compile("[,，;；]")
_PACKED = re.compile(r"(?:^|\|)(name|sku|quantity|total|sub_?total):(.*?)(?=\|[\w -]+:|$)", re.DOTALL)
_SYMBOLS = {"€": "EUR", "£": "GBP", "EURO": "EUR", "RMB": "CNY", "人民币": "CNY"}


class _Reported(Exception):
    """The order cannot be built, and the problems say why."""


class Builder:
    def __init__(self, mapping: Mapping, cells: Cells, problems: Problems) -> None:
        self._mapping, self._cells, self._problems = mapping, cells, problems
        ours = {status: status for status in get_args(get_args(Status)[0])}
        self._statuses = ours | {key_of(word): status for status, words in mapping.statuses.items() for word in words}
        self._unpaid, self._part_paid, self._refunded = (
            frozenset(map(key_of, words)) for words in (mapping.unpaid, mapping.part_paid, mapping.refunded_in_full)
        )

    def build(self, rows: list[Row]) -> tuple[Order, Customer] | None:
        try:
            return self._build(_without_repeats(rows))
        except ValidationError as error:
            problem = error.errors()[0]
            self._problems.add(
                rows[0].number, ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
            )
        except _Reported:
            pass
        return None

    def _build(self, rows: list[Row]) -> tuple[Order, Customer]:
        whole = self._merged(rows)
        cells, read = whole.cells, self._read
        for field in (field for field in _NUMBERS if "+" in cells.get(field, "")):
            read(whole, field, exact)
        if not cells.keys() & {"placed_at", "status", "payment"}:
            raise self._fail(whole, "order", "this row is no order. If it is a total or a note, delete it")
        currency = read(whole, "currency", _currency) or self._mapping.currency
        if currency is None:
            raise self._fail(whole, "currency", "the currency is not given. Give --currency")
        placed_at, paid_at, delivered_at, cancelled_at = (
            read(whole, field, self._cells.moment, needed=field == "placed_at")
            for field in ("placed_at", "paid_at", "delivered_at", "cancelled_at")
        )
        if (status := "cancelled" if cancelled_at else self._statuses.get(key_of(cells.get("status", "")))) is None:
            raise self._fail(
                whole,
                "status",
                f"the status {cells.get('status', '')!r} is not known. Add it to statuses in a mapping",
                shown=False,
            )
        try:
            address = address_in(cells, self._mapping.country)
        except ValueError as error:
            raise self._fail(whole, "country", str(error)) from error
        customer = _customer(cells)
        paid, refunded = self._money(whole, currency)
        moves = (("payment", paid, paid_at), ("refund", refunded, cancelled_at or paid_at))
        order = {
            "id": cells["order"],
            "customer": customer.id,
            "status": status,
            "placed_at": placed_at,
            "delivered_at": delivered_at if status == "delivered" else None,
            "currency": currency,
            "address": address,
            "items": self._items(rows, whole, currency),
            "shipping_fee": self._amount(whole, "shipping_fee", currency),
            "shipments": _shipments(cells, status),
            "payments": [
                {"kind": kind, "amount": n, "method": METHOD, "at": at or placed_at} for kind, n, at in moves if n
            ],
            "exported": True,
        }
        return Order.model_validate(order), customer

    def _merged(self, rows: list[Row]) -> Row:
        """An order's own fields may be on any of its rows, and must agree where they are on several."""
        first = rows[0]
        cells = dict(first.cells)
        for row in rows[1:]:
            for field, value in row.cells.items():
                if field == "tracking_number":
                    cells[field] = f"{cells[field]},{value}" if field in cells else value
                elif (
                    cells.setdefault(field, value) != value
                    and field not in OF_AN_ITEM
                    and cells[field].lower() != value.lower()
                ):
                    raise self._fail(row, field, f"another row of the same order has {cells[field][:60]!r}")
        return Row(first.number, cells)

    def _money(self, row: Row, currency: str) -> tuple[int, int]:
        """What was paid, and how much of that has gone back."""
        total, refunded = self._amount(row, "total", currency, needed=True), self._amount(row, "refunded", currency)
        word = key_of(row.cells.get("payment") or row.cells.get("status", ""))
        if word in self._part_paid:
            total = max(0, total - self._amount(row, "outstanding", currency, needed=True))
        if word in self._unpaid and not (refunded or "paid_at" in row.cells):
            return 0, 0
        # A closed order's "really paid" may already have its refund taken off.
        return max(total, refunded), refunded or total * (word in self._refunded)

    def _items(self, rows: list[Row], whole: Row, currency: str) -> list[dict[str, Any]]:
        lines = [
            Row(row.number, _unpacked(it))
            for row in rows
            for it in row.cells.get("packed_items", "").split(PACKED_APART)
            if it
        ]
        lines = lines or [row for row in rows if not OF_AN_ITEM.isdisjoint(row.cells)] or [whole]
        if not all("price" in line.cells or "line_total" in line.cells for line in lines):
            lines = [self._as_one(lines, whole, currency)]
        items: dict[str, dict[str, Any]] = {}
        for line in lines:
            if (quantity := self._read(line, "quantity", whole_number)) == 0:
                continue
            quantity, cells = quantity or 1, line.cells
            name, options = cells.get("item") or cells.get("sku") or _unnamed(whole), cells.get("options")
            price = self._amount(line, "price", currency) or self._amount(line, "line_total", currency) // quantity
            item = {
                "name": name[:1000],
                "variant": cells.get("sku", ""),
                "options": {"option": options} if options else {},
            }
            # From its content, so that a return recorded here still names it after the file is sorted another way.
            key = f"{zlib.crc32(repr(item).encode()):08x}"
            while key in items:
                key += "+"
            items[key] = item | {"id": key, "quantity": quantity, "price": price}
        return list(items.values()) or [{"id": "1", "name": _unnamed(whole), "quantity": 1, "price": 0}]

    def _as_one(self, lines: list[Row], whole: Row, currency: str) -> Row:
        """With no price for each, goods of several kinds can only go back together."""
        name = "; ".join(filter(None, (line.cells.get("item") or line.cells.get("sku") for line in lines)))
        kinds = self._read(whole, "kinds", whole_number) or max(len(lines), 1 + bool(_SEVERAL.search(name)))
        cells = (lines[0].cells if kinds == 1 else {}) | {"item": name}
        field = "goods_total" if "goods_total" in whole.cells else "total"
        self._amount(whole, field, currency)  # so that a fault in it is reported under its own title
        return Row(lines[0].number, cells | {"line_total": whole.cells[field]})

    def _amount(self, row: Row, field: str, currency: str, *, needed: bool = False) -> int:
        if (text := row.cells.get(field)) is None and not needed:
            return 0
        if text and not text[0].isdigit() and field not in ("refunded", "outstanding") and re.match(r"\D*[-−(]", text):
            raise self._fail(row, field, "it is below zero")
        return self._read(row, field, self._cells.amount, currency, needed=needed) or 0

    def _read(self, row: Row, field: str, parse: Callable[..., T], *more: str, needed: bool = False) -> T | None:
        if (text := row.cells.get(field)) is None:
            if needed:
                raise self._fail(row, field, "it is empty, or the file has no such column")
            return None
        try:
            return parse(text, *more)
        except CellError as error:
            raise self._fail(row, field, str(error)) from error

    def _fail(self, row: Row, field: str, cause: str, *, shown: bool = True) -> _Reported:
        self._problems.add(row.number, field, cause, row.cells.get(field, "") * shown)
        return _Reported()


def _without_repeats(rows: list[Row]) -> list[Row]:
    """Where overlapping exports were joined, an order is there twice. Two like lines side by side are two lines."""
    if len(rows) == 1:
        return rows
    run = next((n for n in range(1, len(rows)) if rows[n].number != rows[n - 1].number + 1), len(rows))
    has_prices = "price" in rows[0].cells or "line_total" in rows[0].cells
    for size in (run, *(() if has_prices else (1,))):
        if size < len(rows) and [row.cells for row in rows] == [row.cells for row in rows[:size]] * (len(rows) // size):
            return rows[:size]
    return rows


def _currency(text: str) -> str:
    try:
        return known_currency(_SYMBOLS.get(text.upper(), text))
    except ValueError as error:
        raise CellError(str(error)) from error


def _customer(cells: dict[str, str]) -> Customer:
    """Orders are joined into one customer only by what cannot be somebody else's too: not a name, nor t**1."""
    email = cells["email"].lower() if _EMAIL.fullmatch(cells.get("email", "")) else ""
    phone, digits = cells.get("customer_phone", ""), _NO_DIGIT.sub("", cells.get("customer_phone", ""))
    is_number = "*" not in digits and len(digits) >= 8 and len(set(digits)) > 2
    given = cells.get("customer", "")
    given = "" if "*" in given or given.lower() in ("0", "guest") else given
    name = cells.get("customer_name") or cells.get("name", "")
    known_as = given or email or digits * is_number or f"order-{cells['order']}"
    return Customer(id=known_as, name=name, email=email, phone=phone * is_number, exported=True)


def _shipments(cells: dict[str, str], status: str) -> list[dict[str, str]]:
    if "tracking_number" not in cells:
        return []
    numbers = dict.fromkeys(
        re.sub(r"(?i)^no[:：.] ?", "", it.strip()) for it in _SEVERAL.split(cells["tracking_number"])
    )
    state = {"delivered": "delivered", "shipped": "in_transit"}.get(status, "label_created")
    return [{"carrier": cells.get("carrier", ""), "tracking_number": it, "status": state} for it in numbers if it]


def _unpacked(packed: str) -> dict[str, str]:
    """As WooCommerce's plug-ins write a line: name:Cap|sku:C1|quantity:2|total:30.00."""
    found = {key: value.strip() for key, value in _PACKED.findall(packed)}
    cells = {"item": found.get("name"), "sku": found.get("sku"), "quantity": found.get("quantity")}
    return {field: value for field, value in (cells | {"line_total": found.get("total")}).items() if value}


def _unnamed(whole: Row) -> str:
    return "商品" if is_han("".join(whole.cells.values())) else "Goods"
