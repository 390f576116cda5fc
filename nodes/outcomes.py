"""Ways for a capability's node to end the task."""

from typing import Any, Literal

from aftercart.domain.changes import Refusal
from aftercart.domain.orders import Order
from aftercart.nodes.services import Changes
from aftercart.state.outcomes import Ask, Outcome
from aftercart.state.tasks import TaskState


def order_facts(order: Order) -> dict[str, Any]:
    """An order as a line in a list."""
    return {
        "id": order.id,
        "stage": order.stage,
        "placed_at": order.placed_at,
        "delivered_at": order.arrived_at,
        "goods": order.items,
        "paid": order.charged,
        "currency": order.currency,
    }


def finish(
    state: TaskState,
    status: Literal["ask", "confirm", "done", "refused", "redirect"],
    code: str,
    facts: dict[str, Any],
    **parts: Any,
) -> Changes:
    """An outcome about the order that was found, after whatever was noted on the way."""
    order = state.the_order
    about = {"order": order.id, "currency": order.currency}
    parts.setdefault("notes", state.notes)
    return {"outcome": Outcome(status=status, code=code, facts=about | facts, order=order.id, **parts)}


def refuse(state: TaskState, refusal: Refusal) -> Changes:
    return finish(state, "refused", refusal.code, refusal.facts)


def ask(state: TaskState, code: str, question: Ask, **facts: Any) -> Changes:
    return finish(state, "ask", code, facts, ask=question)


def route_outcome(state: TaskState) -> Literal["stop", "go on"]:
    return "stop" if state.outcome else "go on"
