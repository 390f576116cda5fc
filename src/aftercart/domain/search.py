"""Describing an order without its number."""

from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import Field

from aftercart.domain.orders import Status
from aftercart.domain.values import OrderId, Text, Value


class OrderFilter(Value):
    """Every part that is set must hold."""

    ending: Text | None = Field(default=None, description="The last digits of the order number.")
    products: tuple[Text, ...] = Field(default=(), max_length=20, description="Words from product names in it.")
    statuses: tuple[Status, ...] = ()
    placed_from: date | None = None
    placed_to: date | None = None
    total: Decimal | None = Field(default=None, ge=0, lt=10**12, description="What was charged, such as 58.00.")
    with_refund: bool = Field(default=False, description="A refund was made on it or a request is recorded.")
    other_than: tuple[OrderId, ...] = Field(default=(), max_length=20)
    only: Literal["newest", "oldest"] | None = None
