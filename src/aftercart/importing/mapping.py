"""Which column holds what. The built-in layouts are files of this same format."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Annotated, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field

from aftercart.domain.money import Currency
from aftercart.domain.orders import Status
from aftercart.domain.values import Keyword, Value

Column = Literal[
    "order", "status", "payment", "method", "placed_at", "paid_at", "delivered_at", "cancelled_at",
    "currency", "total", "goods_total", "outstanding", "refunded", "shipping_fee",
    "customer", "email", "customer_name", "customer_phone",
    "name", "phone", "address", "line1", "line2", "district", "city", "region", "postal_code", "country",
    "carrier", "tracking_number", "kinds",
    "item", "sku", "options", "quantity", "price", "line_total", "line_discount", "line_status", "packed_items",
]  # fmt: skip
REQUIRED: tuple[Column, ...] = ("order", "status", "placed_at", "total")
OF_AN_ITEM = frozenset(get_args(Column)[get_args(Column).index("item") :])
PACKED_APART = "\x1f"

_Words = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Mapping(Value):
    layout: Annotated[Literal["shopify", "woocommerce", "taobao", "youzan"], Keyword] | None = None
    columns: dict[Column, _Words] = Field(default_factory=dict)
    statuses: dict[Status, _Words] = Field(default_factory=dict)
    unpaid: _Words = ()
    part_paid: _Words = ()
    refunded_in_full: _Words = ()
    not_goods: _Words = ()
    currency: Currency | None = None
    country: str = ""
    timezone: ZoneInfo | None = None
    dates: Annotated[Literal["day_first", "month_first"], Keyword] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: str | None = None

    def over(self, base: "Mapping") -> "Mapping":
        """What this one sets, and the rest from `base`. A status word that it gives is no longer the base's."""
        taken = {word for words in self.statuses.values() for word in map(key_of, words)}
        kept = {status: tuple(w for w in words if key_of(w) not in taken) for status, words in base.statuses.items()}
        statuses = {it: kept.get(it, ()) + self.statuses.get(it, ()) for it in (*kept, *self.statuses)}
        given = {name: getattr(self, name) for name in self.model_fields_set}
        return base.model_copy(update=given | {"columns": base.columns | self.columns, "statuses": statuses})

    def candidates(self) -> dict[str, "Mapping"]:
        """What a file may be, by name."""
        if self.columns and not self.layout:
            return {"your mapping": self}
        return {name: self.over(_layout(name)) for name in _layouts() if self.layout in (None, name)}

    def find(self, header: Sequence[str]) -> dict[Column, list[list[int]]]:
        """For each field that the file has, its alternatives in order, each as the positions to join."""
        places: dict[str, int] = {}
        for position, title in enumerate(header):
            places.setdefault(key_of(title), position)
        found = {
            field: [it for name in names if (it := _positions(name, places))] for field, names in self.columns.items()
        }
        return {field: alternatives for field, alternatives in found.items() if alternatives}


@lru_cache(maxsize=1024)
def key_of(text: str) -> str:
    """A title or a status without its case, spaces and punctuation."""
    key = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).lower().strip().removeprefix("wc-"))
    return key.replace("canceled", "cancelled") or text.strip()


def _positions(name: str, places: dict[str, int]) -> list[int]:
    if name.endswith("*"):
        numbered = re.compile(rf"{re.escape(key_of(name))}\d+").fullmatch
        return [position for key, position in places.items() if numbered(key)]
    keys = [key_of(name)] if key_of(name) in places else map(key_of, name.split(" + "))
    return [places[key] for key in keys if key in places]


def _layouts() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in (files(__package__) / "layouts").iterdir())


@cache
def _layout(name: str) -> Mapping:
    return Mapping.model_validate(tomllib.loads((files(__package__) / "layouts" / f"{name}.toml").read_text("utf-8")))
