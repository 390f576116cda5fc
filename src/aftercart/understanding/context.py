"""What either tier may know besides the message: the state in brief, and this customer's own orders."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date

from aftercart.domain.addresses import Address
from aftercart.domain.orders import Order
from aftercart.domain.search import OrderFilter
from aftercart.state.memory import Memory, Question, Task

OTHER_INTENTS = {
    "exchange_items": True,
    "change_items": True,
    "change_payment": True,
    "refund_status": False,
    "report_problem": False,
    "policy_question": False,
    "open_question": False,
    "human_agent": False,
}
"""Requests that are recognised, so as not to be mistaken for others, though no capability serves them.
Each with whether it would change an order."""


@dataclass
class Context:
    memory: Memory
    today: date
    capabilities: Mapping[str, bool]
    recent: tuple[Order, ...] = ()
    fetch: Callable[[str], Order | None] = lambda order_id: None
    search: Callable[[OrderFilter], tuple[Order, ...]] = lambda wanted: ()
    waiting: frozenset[str] = frozenset()
    """The orders on which a request of theirs is with staff."""
    orders: dict[str, Order] = field(init=False)
    """The recent orders, and any older one that the conversation has touched."""

    def __post_init__(self) -> None:
        self.orders = {order.id: order for order in self.recent}
        for order_id in (self.task.order if self.task else None, self.memory.focus, *self.memory.listed):
            self.own(order_id)

    def own(self, order_id: str | None) -> Order | None:
        if order_id and order_id not in self.orders and (order := self.fetch(order_id)):
            self.orders[order.id] = order
            return order
        return self.orders.get(order_id or "")

    @property
    def variants(self) -> list[tuple[str, tuple[str, ...]]]:
        """The name and options of everything in the known orders."""
        items = (item for order in self.orders.values() for item in order.items)
        return list(dict.fromkeys((item.name, tuple(item.options.values())) for item in items))

    @property
    def intents(self) -> tuple[str, ...]:
        return (*self.capabilities, *OTHER_INTENTS)

    def changes(self, intent: str) -> bool:
        return self.capabilities.get(intent, OTHER_INTENTS.get(intent, False))

    def looks_up(self, intent: str) -> bool:
        return intent in self.capabilities and not self.changes(intent)

    def holding(self, *names: str) -> list[str]:
        """The known orders with an item by any of these names."""
        return [order.id for order in self.orders.values() if any(map(order.items_called, names))]

    @property
    def task(self) -> Task | None:
        return self.memory.asking

    @property
    def question(self) -> Question | None:
        return self.memory.question if self.task else None

    def asks(self, *about: str) -> bool:
        return self.question is not None and self.question.about in about

    @property
    def in_hand(self) -> Order | None:
        """The order that the conversation is about."""
        return self.orders.get((self.task and self.task.order) or self.memory.focus or "")

    @property
    def address(self) -> Address:
        """Where this customer's orders go, which tells how to read a phone number or a bare postal code."""
        order = self.in_hand or next(iter(self.recent), None)
        return order.address if order else Address()
