"""Not shipped: cancel and refund. Shipped: ask the courier to intercept. Delivered: offer a return."""

from functools import partial

from langgraph.graph import END, StateGraph

from aftercart.graphs.wiring import Graph, add_checks, add_commit, add_nodes
from aftercart.nodes.cancel_order import (
    PREFERS,
    check_whole_order,
    offer_return,
    propose_cancellation,
    propose_intercept,
    route_stage,
)
from aftercart.nodes.find_order import find_order
from aftercart.nodes.services import Services
from aftercart.nodes.track_shipment import look_up_parcels
from aftercart.state.tasks import CancelState, ItemsInput, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(CancelState, input_schema=ItemsInput, output_schema=TaskOutput)
    steps = (check_whole_order, propose_cancellation, look_up_parcels, propose_intercept, offer_return)
    add_nodes(graph, "cancel_order", services, partial(find_order, PREFERS), *steps)
    add_checks(graph, "find_order", "check_whole_order")
    graph.add_conditional_edges(
        "check_whole_order",
        route_stage,
        {"not shipped": "propose_cancellation", "shipped": "look_up_parcels", "delivered": "offer_return", "stop": END},
    )
    add_checks(graph, "look_up_parcels", "propose_intercept")
    graph.add_edge("offer_return", END)
    add_commit(graph, "cancel_order", services, "propose_cancellation", "propose_intercept")
    return graph
