"""The policy file's keys and their defaults."""

from decimal import Decimal
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BeforeValidator, Field, StrictBool

from aftercart.domain.changes import ChangeKind
from aftercart.domain.money import Currency
from aftercart.domain.values import Keyword, Text, Value


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("a number is needed here")
    return value


def _in_any_case(name: object) -> object:
    if not isinstance(name, str) or name == "UTC":
        return name
    return next((zone for zone in available_timezones() if zone.lower() == name.lower()), name)


_Whole = Annotated[int, BeforeValidator(_not_a_switch), Field(ge=0, le=100_000)]
_Count = Annotated[_Whole, Field(ge=1)]
_Unlimited = BeforeValidator(lambda value: None if str(value).strip().lower() == "unlimited" else value)

Destination = Annotated[Literal["original", "original_or_gift_card", "any"], Keyword]
Proof = Annotated[Literal["order_and_contact", "email", "name_and_postal_code"], Keyword]


class CancelPolicy(Value):
    processing: Annotated[Literal["allow", "approve", "refuse"], Keyword] = "approve"
    intercept: StrictBool = True
    single_items: StrictBool = True
    reasons: tuple[Annotated[Text, Field(min_length=1)], ...] = Field(default=(), max_length=9)


class ItemsPolicy(Value):
    once: StrictBool = False


class ReturnsPolicy(Value):
    window_days: Annotated[_Whole | None, _Unlimited] = 30
    """None is no limit."""
    address: Text = ""
    once: StrictBool = False


class RefundsPolicy(Value):
    returns: Destination = "original"
    differences: Destination = "original"


class GuestsPolicy(Value):
    identify_by: tuple[Proof, ...] = ("order_and_contact",)
    code: StrictBool = True
    code_minutes: _Count = 10
    attempts: _Count = 5
    lock_minutes: _Count = 60
    access_minutes: _Count = 60


class HandoffPolicy(Value):
    after_misunderstandings: _Count = 3


class TrackingPolicy(Value):
    stalled_after_days: _Count = 5


class ConfirmationPolicy(Value):
    expires_after_minutes: _Count = 60


class ApprovalPolicy(Value):
    expires_after_days: _Count = 7
    address_abroad: StrictBool = True
    always: tuple[Annotated[ChangeKind, Keyword], ...] = ()
    limits: dict[Currency, Annotated[Annotated[Decimal, Field(ge=0)] | None, _Unlimited]] = Field(
        default={"USD": Decimal(200), "CNY": Decimal(1500)}
    )


class Policy(Value):
    timezone: Annotated[ZoneInfo, BeforeValidator(_in_any_case)] = ZoneInfo("UTC")
    cancel: CancelPolicy = CancelPolicy()
    items: ItemsPolicy = ItemsPolicy()
    returns: ReturnsPolicy = ReturnsPolicy()
    refunds: RefundsPolicy = RefundsPolicy()
    guests: GuestsPolicy = GuestsPolicy()
    handoff: HandoffPolicy = HandoffPolicy()
    tracking: TrackingPolicy = TrackingPolicy()
    confirmation: ConfirmationPolicy = ConfirmationPolicy()
    approval: ApprovalPolicy = ApprovalPolicy()
