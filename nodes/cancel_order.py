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
    return changes | {"notes": (Note(code="already_shipped", facts={"order": order.id, "parcels": on_the_road}),)}


def offer_return(state: CancelState, services: Services) -> Changes:
    instead = Start(intent="return_items", slots=Slots(order=state.the_order.id, all_items=True))
    return finish(state, "redirect", "too_late_to_cancel", {"stage": "delivered"}, then=(instead,))
