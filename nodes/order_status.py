"""Steps of `order_status`."""

from aftercart.domain.tracking import Parcel
from aftercart.nodes.find_order import Prefers
from aftercart.nodes.outcomes import finish, order_facts
from aftercart.nodes.services import Changes, Services
from aftercart.policy.closing import goods_of
from aftercart.state.tasks import TaskState

PREFERS = Prefers("order_status", (("pending", "processing", "shipped"),), lists=True)


def describe_order(state: TaskState, services: Services) -> Changes:
    order, case = state.the_order, services.writes.case(state.the_order)
    requests = [
        dict(request, goods=goods_of(request, case)) for request in order.requests if request.status != "withdrawn"
    ]
    with_staff = [action.kind for action in case.unfinished]
    details = {
        "address": order.address,
        "refunded": order.refunded,
        "parcels": [
            Parcel.of(s, order, services.clock(), services.policy.tracking.stalled_after_days) for s in order.shipments
        ],
        "guessed": state.guessed,
        "requests": requests,
        "with_staff": with_staff,
    }
    return finish(state, "done", "order_details", order_facts(order) | details)
