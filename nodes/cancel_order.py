"""Steps of `cancel_order`."""

from typing import Literal

from aftercart.domain.changes import Cancel, Intercept
from aftercart.nodes.commit import propose
from aftercart.nodes.find_order import Prefers
from aftercart.nodes.outcomes import finish
from aftercart.nodes.services import Changes, Services
from aftercart.state.commands import Start
from aftercart.state.outcomes import Note
from aftercart.state.slots import Slots
from aftercart.state.tasks import CancelState

PREFERS = Prefers("cancel_order", (("pending", "processing", "shipped"),))


def check_whole_order(state: CancelState, services: Services) -> Changes:
    """An order is cancelled whole or not at all, and somebody who named part of it must hear that."""
    order = state.the_order
    if order.stage in ("delivered", "cancelled"):
        return {}
    if any(map(order.items_called, state.except_items)):
        return finish(state, "refused", "whole_order_only", {"keeping": True})
    named = [pick.name for pick in state.items if order.items_called(pick.name)]
    fewer = any(
        p.quantity not in (None, "all", item.quantity) for p in state.items for item in order.items_called(p.name)
    )
    if named and (fewer or not order.is_covered_by(named)):
        return {"notes": (Note(code="whole_order_only", facts={"order": order.id, "keeping": False}),)}
    return {}


def route_stage(state: CancelState) -> Literal["stop", "not shipped", "shipped", "delivered"]:
    if state.outcome:
        return "stop"
    stage = state.the_order.stage
    return stage if stage in ("shipped", "delivered") else "not shipped"


def propose_cancellation(state: CancelState, services: Services) -> Changes:
    return propose(Cancel(order=state.the_order.id), state, services)


def propose_intercept(state: CancelState, services: Services) -> Changes:
    order = state.the_order
    changes = propose(Intercept(order=order.id), state, services)
    on_the_road = [parcel for parcel in state.parcels if parcel.status != "delivered"]
    return changes | {
        "notes": (
            *state.notes,
            Note(code="already_shipped", facts={"order": order.id, "parcels": on_the_road}),
        )
    }


def offer_return(state: CancelState, services: Services) -> Changes:
    slots = Slots(
        order=state.the_order.id, items=state.items, except_items=state.except_items, all_items=not state.items
    )
    instead = Start(intent="return_items", slots=slots)
    return finish(state, "redirect", "too_late_to_cancel", {"stage": "delivered"}, then=(instead,))
