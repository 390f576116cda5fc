"""Text to commands: the local tier first, and the LLM for what it is unsure of."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Literal, TypeVar

from langchain_core.messages import HumanMessage

from aftercart.domain.orders import Order
from aftercart.domain.search import OrderFilter
from aftercart.domain.snapshot import PaymentMethod, Product
from aftercart.nodes.find_order import as_seen
from aftercart.nodes.party import Party
from aftercart.nodes.services import Changes, Services
from aftercart.state.commands import Start
from aftercart.state.memory import Task
from aftercart.state.router import RouterState
from aftercart.tools.reads import get_order, get_product, list_orders, payment_methods
from aftercart.tools.tool import ToolError
from aftercart.understanding.context import Context

RECENT_ORDERS = 20

T = TypeVar("T")


def understand_locally(state: RouterState, services: Services) -> Changes:
    reading = services.tiers.read_locally(state.work.text or "", _context(state, services))
    return {"work": state.work.but(reading=reading, read_locally=True)}


def route_confidence(state: RouterState, services: Services) -> Literal["sure", "unsure"]:
    return "unsure" if services.tiers.wants_llm(state.work.reading) else "sure"


def understand_with_llm(state: RouterState, services: Services) -> Changes:
    reading = services.tiers.read_with_llm(state.work.text or "", _context(state, services), state.work.reading)
    return {"work": state.work.but(reading=reading, read_locally=reading.by == "local")}


def read_again(task: Task, state: RouterState, services: Services) -> Task:
    """A guest's first words, now that the products in their order are known. What they have said since still wins."""
    if not task.said:
        return task
    afresh = state.model_copy(update={"memory": state.memory.but(agenda=(), question=None, items=())})
    commands = services.tiers.read_locally(task.said, _context(afresh, services)).commands
    starts = [c for c in commands if isinstance(c, Start) and c.slots.order in (None, task.slots.order or task.order)]
    same = [start for start in starts if start.intent == task.intent]
    alone = [
        s
        for s in starts
        if len(commands) - len(starts) < 2 and len(starts) == 1 and services.needs.get(s.intent) == "order"
    ]
    for start in (same or alone)[:1]:
        return task.model_copy(update={"intent": start.intent, "slots": start.slots.then(task.slots, add=False)})
    return task


def _context(state: RouterState, services: Services) -> Context:
    party, call = Party.of(state, services), services.tools.call
    customer = party.customer or ""

    def order(order_id: str) -> Order | None:
        found = _or(None, lambda: call(get_order, customer, order_id=order_id)) if party.sees(order_id) else None
        return found and as_seen(found, masked=not party.is_trusted_with(order_id))

    def search(wanted: OrderFilter) -> tuple[Order, ...]:
        if not party.sees(None):
            return tuple(filter(None, (order(access.order_id) for access in party.access if wanted == OrderFilter())))
        found = _or(None, lambda: call(list_orders, customer, **wanted.model_dump(), limit=RECENT_ORDERS))
        return tuple(as_seen(it, masked=not party.is_trusted_with(None)) for it in found.orders) if found else ()

    @cache
    def product(variant: str, name: str) -> Product | None:
        return _or(None, lambda: call(get_product, customer, variant_id=variant, name=name).product)

    def answerable(question: str) -> float:
        answer = services.knowledge().answer(question, state.memory.language)
        return answer.score if answer else 0.0

    def methods() -> tuple[PaymentMethod, ...]:
        trusted = party.signed_in or any(access.verified for access in party.access)
        return _or((), lambda: call(payment_methods, customer).methods) if trusted else ()

    return Context(
        memory=state.memory,
        today=services.clock().astimezone(services.policy.timezone).date(),
        capabilities=services.capabilities,
        recent=search(OrderFilter()),
        fetch=order,
        search=search,
        with_staff=frozenset(action.order_id for action in party.own(services.ledger.waiting_for(customer))),
        product_of=lambda item: product(item.variant, item.name),
        methods=methods,
        answerable=answerable,
        reasons=services.policy.cancel.reasons,
        proofs=() if party.signed_in else services.policy.guests.identify_by,
        plugins=services.plugins,
        profile=state.work.profile,
        said_before=tuple(message.text for message in state.messages[:-1] if isinstance(message, HumanMessage)),
    )


def _or(default: T, read: Callable[[], T]) -> T:
    """The message can still be routed, and the capability will say that the shop is down."""
    with suppress(ToolError):
        return read()
    return default
