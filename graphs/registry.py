"""The capabilities that the router can choose from. Each is named after its intent."""

from collections.abc import Callable
from dataclasses import dataclass

from aftercart.graphs import cancel_order, change_address, order_status, return_items, track_shipment
from aftercart.graphs.wiring import Graph
from aftercart.nodes.services import Services


@dataclass(frozen=True)
class Capability:
    build: Callable[[Services], Graph]
    changes_order: bool


CAPABILITIES = {
    "order_status": Capability(order_status.build, changes_order=False),
    "track_shipment": Capability(track_shipment.build, changes_order=False),
    "cancel_order": Capability(cancel_order.build, changes_order=True),
    "change_address": Capability(change_address.build, changes_order=True),
    "return_items": Capability(return_items.build, changes_order=True),
}
