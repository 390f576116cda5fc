"""What can be asked for: each kind of change, before the policy has put terms to it."""

from typing import Annotated, Literal

from pydantic import Field

from aftercart.domain.addresses import Address
from aftercart.domain.orders import Line
from aftercart.domain.values import Id, Money, OrderId, Text, Value

ChangeKind = Literal[
    "cancel", "cancel_items", "intercept", "address", "default_address", "items", "payment", "return", "exchange"
]
"""The kinds for which a policy can ask approval. A claim always needs it, and closing a request never does."""

Problem = Literal["damaged", "wrong", "missing", "not_received", "other"]


class OnOrder(Value):
    order: OrderId

    @property
    def subject(self) -> tuple[str, str]:
        """What is changed: the kind of record, and its id."""
        return "order", self.order


class OnLines(OnOrder):
    lines: tuple[Line, ...] = Field(min_length=1)


class Cancel(OnOrder):
    kind: Literal["cancel"] = "cancel"
    reason: Text | None = None


class CancelItems(OnLines):
    kind: Literal["cancel_items"] = "cancel_items"
    reason: Text | None = None


class Intercept(OnOrder):
    kind: Literal["intercept"] = "intercept"


class Readdress(OnOrder):
    kind: Literal["address"] = "address"
    address: Address


class ChangeItems(OnLines):
    kind: Literal["items"] = "items"
    method: Id | None = None


class ChangePayment(OnOrder):
    kind: Literal["payment"] = "payment"
    method: Id


class Return(OnLines):
    kind: Literal["return"] = "return"
    method: Id | None = None


class Exchange(OnLines):
    kind: Literal["exchange"] = "exchange"
    method: Id | None = None


class Claim(OnLines):
    kind: Literal["claim"] = "claim"
    problem: Problem
    words: Text = ""
    """The customer's own account, for staff."""


class Withdraw(OnOrder):
    """The customer calls off a return or an exchange before the goods are back."""

    kind: Literal["withdraw"] = "withdraw"
    reference: str


class Receive(OnOrder):
    """Staff have the goods of a return, an exchange or an intercept, so its money moves."""

    kind: Literal["receive"] = "receive"
    reference: str
    amount: Money | None = None
    """What to refund or charge, if less than was agreed."""


class DefaultAddress(Value):
    kind: Literal["default_address"] = "default_address"
    customer: Id
    address: Address

    @property
    def subject(self) -> tuple[str, str]:
        return "account", self.customer


class Custom(Value):
    """A change to a record in a plug-in's own system."""

    kind: Literal["custom"] = "custom"
    capability: str
    record: Id
    details: dict[str, str] = Field(default_factory=dict)

    @property
    def subject(self) -> tuple[str, str]:
        return self.capability, self.record


OrderChange = (
    Cancel
    | CancelItems
    | Intercept
    | Readdress
    | ChangeItems
    | ChangePayment
    | Return
    | Exchange
    | Claim
    | Withdraw
    | Receive
)
Change = Annotated[OrderChange | DefaultAddress | Custom, Field(discriminator="kind")]
