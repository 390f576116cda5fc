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


class CancelPolicy(Value):
    processing: Annotated[Literal["allow", "approve", "refuse"], Keyword] = "approve"
    intercept: StrictBool = True


class ReturnsPolicy(Value):
    window_days: _Whole = 30
    address: Text = ""


class TrackingPolicy(Value):
    stalled_after_days: _Count = 5


class ConfirmationPolicy(Value):
    expires_after_minutes: _Count = 60


class ApprovalPolicy(Value):
    expires_after_days: _Count = 7
    address_abroad: StrictBool = True
    always: tuple[Annotated[ChangeKind, Keyword], ...] = ()
    limits: dict[Currency, Annotated[Decimal, Field(ge=0)]] = Field(
        default_factory=lambda: {"USD": Decimal(200), "CNY": Decimal(1500)}
    )


class Policy(Value):
    timezone: Annotated[ZoneInfo, BeforeValidator(_in_any_case)] = ZoneInfo("UTC")
    cancel: CancelPolicy = CancelPolicy()
    returns: ReturnsPolicy = ReturnsPolicy()
    tracking: TrackingPolicy = TrackingPolicy()
    confirmation: ConfirmationPolicy = ConfirmationPolicy()
    approval: ApprovalPolicy = ApprovalPolicy()
