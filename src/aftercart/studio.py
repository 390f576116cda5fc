"""The graphs as `langgraph dev` loads them: with no checkpointer, since the server brings its own."""

import os
from pathlib import Path

from aftercart.graphs import router as router_graph
from aftercart.graphs.registry import CAPABILITIES
from aftercart.home import open_for_trying

_services = open_for_trying(Path(os.environ.get("AFTERCART_HOME") or ".aftercart")).services
_services.tiers.classifier()

router = router_graph.compiled(_services)
order_status, track_shipment, cancel_order, change_address, return_items = (
    CAPABILITIES[name].build(_services).compile(name=name)
    for name in ("order_status", "track_shipment", "cancel_order", "change_address", "return_items")
)
