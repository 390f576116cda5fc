"""A confirmed change on its way to the shop."""

from datetime import datetime
from typing import Literal

from aftercart.domain.changes import Proposal, Receipt, Refusal
from aftercart.domain.values import Value

ActionStatus = Literal[
    "waiting",  # for staff
    "approved",  # by staff, or by the policy when it asks for no approval
    "started",  # the shop may have been called
    "unknown",  # the shop was called and cannot say what came of it
    "done",
    "failed",  # the order no longer allowed it, or the shop did not make it
    "rejected",
    "expired",
    "withdrawn",
]
UNFINISHED: tuple[ActionStatus, ...] = ("waiting", "approved", "started", "unknown")


class Action(Value):
    id: str
    order_id: str
    customer: str
    conversation: str
    capability: str
    status: ActionStatus
    proposal: Proposal
    requested_at: datetime
    expires_at: datetime | None = None
    decided_by: str | None = None
    decided_at: datetime | None = None
    note: str | None = None
    receipt: Receipt | None = None
    failure: Refusal | None = None
