"""Text to commands: the local tier first, and the LLM for what it is unsure of."""

from typing import Literal

from aftercart.domain.orders import Order
from aftercart.domain.search import OrderFilter
from aftercart.nodes.services import Changes, Services
from aftercart.state.router import RouterState
from aftercart.tools.reads import get_order, list_orders
from aftercart.tools.tool import ToolError
from aftercart.understanding.context import Context

RECENT_ORDERS = 20


def understand_locally(state: RouterState, services: Services) -> Changes:
    reading = services.tiers.read_locally(state.work.text or "", _context(state, services))
    return {"work": state.work.but(reading=reading)}


def route_confidence(state: RouterState, services: Services) -> Literal["sure", "unsure"]:
    return "unsure" if services.tiers.wants_llm(state.work.reading) else "sure"


def understand_with_llm(state: RouterState, services: Services) -> Changes:
    reading = services.tiers.read_with_llm(state.work.text or "", _context(state, services), state.work.reading)
    return {"work": state.work.but(reading=reading)}


def _context(state: RouterState, services: Services) -> Context:
    customer, memory = state.owner, state.memory

    def order(order_id: str) -> Order | None:
        try:
            return services.tools.call(get_order, customer, order_id=order_id) if customer else None
        except ToolError:
            return None

    def search(wanted: OrderFilter) -> tuple[Order, ...]:
        try:
            if customer:
                return services.tools.call(list_orders, customer, **wanted.model_dump(), limit=RECENT_ORDERS).orders
        except ToolError:
            pass  # the message can still be routed, and the capability will say that the shop is down
        return ()

    waiting = frozenset(action.order_id for action in services.ledger.waiting_for(customer or ""))
    today = services.clock().astimezone(services.policy.timezone).date()
    return Context(memory, today, services.capabilities, search(OrderFilter()), order, search, waiting)
