"""Who the router is talking to, and how much of a customer's data that opens."""

from dataclasses import dataclass
from typing import Self

from aftercart.domain.actions import Action
from aftercart.nodes.services import Services, conversation_id
from aftercart.state.router import RouterState
from aftercart.store.guests import Access


@dataclass(frozen=True)
class Party:
    signed_in: str | None
    access: tuple[Access, ...] = ()

    @classmethod
    def of(cls, state: RouterState, services: Services) -> Self:
        if state.owner:
            return cls(state.owner)
        return cls(None, tuple(services.guests.access(conversation_id(), services.clock())))

    @property
    def customer(self) -> str | None:
        """A guest's access is always to one customer."""
        return self.signed_in or next((access.customer for access in self.access), None)

    def access_to(self, order_id: str | None) -> Access | None:
        """None for `order_id` asks for the whole account."""
        return max((a for a in self.access if a.covers(order_id)), key=lambda a: a.verified, default=None)

    def sees(self, order_id: str | None) -> bool:
        return bool(self.signed_in or self.access_to(order_id))

    def is_trusted_with(self, order_id: str | None) -> bool:
        access = self.access_to(order_id)
        return bool(self.signed_in or (access and access.verified))

    def own(self, actions: list[Action]) -> list[Action]:
        """Those that they may withdraw."""
        return [
            action
            for action in actions
            if action.customer == self.customer
            and self.is_trusted_with(action.order_id if action.target == "order" else None)
        ]
