"""Everything that a rule may look at."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from aftercart.domain.actions import UNFINISHED, Action
from aftercart.domain.balance import Balance
from aftercart.domain.orders import Order, Refund
from aftercart.policy.model import Policy


@dataclass(frozen=True)
class Case:
    order: Order
    actions: Sequence[Action]
    """Every earlier change to the order."""
    policy: Policy
    asked_at: datetime
    """When the customer asked. A window does not close because staff were slow."""
    agreed: tuple[Refund, ...] = ()
    """Where the money was to go, when a confirmed change is checked again."""

    @cached_property
    def unfinished(self) -> list[Action]:
        return [action for action in self.actions if action.status in UNFINISHED]

    @cached_property
    def balance(self) -> Balance:
        waiting = (action.proposal.terms.as_request() for action in self.unfinished)
        return Balance(self.order, [request for request in waiting if request])

    def days_since(self, moment: datetime) -> int:
        zone = self.policy.timezone
        return (self.asked_at.astimezone(zone).date() - moment.astimezone(zone).date()).days
