"""A confirmed change on its way to the shop."""

from datetime import datetime
from typing import Literal

from aftercart.domain.terms import Proposal, Receipt, Refusal, Terms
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
    target: str = "order"
    order_id: str
    """The id of what is changed, which is an order unless `target` says otherwise."""
    customer: str
    conversation: str
    capability: str
    status: ActionStatus
    proposal: Proposal
    requested_at: datetime
    expires_at: datetime | None = None
    taken_by: str | None = None
    """Who has begun making it by hand. From then on it cannot be withdrawn."""
    decided_by: str | None = None
    decided_at: datetime | None = None
    note: str | None = None
    granted: int | None = None
    """What staff approved, if that is less than was asked for."""
    receipt: Receipt | None = None
    failure: Refusal | None = None

    @property
    def terms(self) -> Terms:
        """As the shop is to carry them out."""
        return self.proposal.terms if self.granted is None else self.proposal.terms.lowered(self.granted)

    @property
    def kind(self) -> str:
        return self.proposal.terms.kind
