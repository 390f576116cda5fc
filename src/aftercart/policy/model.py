"""The policy file's keys and their defaults."""

from decimal import Decimal
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field, StrictBool

from aftercart.domain.changes import ChangeKind
from aftercart.domain.money import Currency
from aftercart.domain.values import Keyword, Text, Value

_Count = Annotated[int, Field(strict=True, ge=1, le=100_000)]


class CancelPolicy(Value):
    processing: Annotated[Literal["allow", "approve", "refuse"], Keyword] = "approve"
    intercept: StrictBool = True


class ReturnsPolicy(Value):
    window_days: Annotated[int, Field(strict=True, ge=0, le=100_000)] = 30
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
    timezone: ZoneInfo = ZoneInfo("UTC")
    cancel: CancelPolicy = CancelPolicy()
    returns: ReturnsPolicy = ReturnsPolicy()
    tracking: TrackingPolicy = TrackingPolicy()
    confirmation: ConfirmationPolicy = ConfirmationPolicy()
    approval: ApprovalPolicy = ApprovalPolicy()
