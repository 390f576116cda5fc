"""A change to an order: as asked for, as proposed to the customer, and as the shop recorded it."""

import hashlib
from typing import Annotated, Any, Literal

from pydantic import Field

from aftercart.domain.addresses import Address
from aftercart.domain.orders import Line, Refund, Request
from aftercart.domain.values import OrderId, Value

ChangeKind = Literal["cancel", "intercept", "address", "return"]
ApprovalReason = Literal[
    "over_limit", "no_limit", "abroad", "being_packed", "delivery_date_unknown", "refund_unclear", "always"
]


class Cancel(Value):
    kind: Literal["cancel"] = "cancel"
    order: OrderId


class Intercept(Value):
    kind: Literal["intercept"] = "intercept"
    order: OrderId


class Readdress(Value):
    kind: Literal["address"] = "address"
    order: OrderId
    address: Address


class Return(Value):
    kind: Literal["return"] = "return"
    order: OrderId
    lines: tuple[Line, ...] = Field(min_length=1)


Change = Annotated[Cancel | Intercept | Readdress | Return, Field(discriminator="kind")]


class Goods(Value):
    name: str
    options: dict[str, str] = Field(default_factory=dict)
    quantity: int
    bought: int
    price: int


class Terms(Value):
    """Everything that is read back to the customer. A yes and an approval hold only while this does."""

    change: Change
    currency: str
    goods: tuple[Goods, ...] = ()
    refunds: tuple[Refund, ...] = ()
    old_address: Address | None = None

    @property
    def amount(self) -> int:
        return sum(refund.amount for refund in self.refunds)

    def as_request(self) -> Request | None:
        """The request that the change leaves on the order, if it leaves one."""
        if isinstance(self.change, Return):
            return Request(kind="return", items=self.change.lines, refunds=self.refunds)
        return Request(kind="intercept") if isinstance(self.change, Intercept) else None


class Proposal(Value):
    terms: Terms
    customer: str
    sequence: int
    """How many changes the order had before, so that asking for the same thing again is a new proposal."""
    approval: tuple[ApprovalReason, ...] = ()
    method_labels: dict[str, str] = Field(default_factory=dict)

    @property
    def id(self) -> str:
        """The idempotency key."""
        return hashlib.sha256(self.model_dump_json(include={"terms", "customer", "sequence"}).encode()).hexdigest()[:16]

    @property
    def order_id(self) -> str:
        return self.terms.change.order


class Refusal(Value):
    code: str
    facts: dict[str, Any] = Field(default_factory=dict)


class Receipt(Value):
    """What the shop reads back after a change."""

    refunds: tuple[Refund, ...] = ()
    reference: str | None = None
    address: Address | None = None
