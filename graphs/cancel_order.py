"""Not shipped: cancel all or some, and refund. Shipped: ask the courier to intercept. Delivered: offer a return."""

from functools import partial

from langgraph.graph import END, StateGraph

from aftercart.graphs.wiring import Graph, add_checks, add_commit, add_nodes
from aftercart.nodes import cancel_order as steps
from aftercart.nodes.commit import check_allowed
from aftercart.nodes.find_order import find_order
from aftercart.nodes.services import Services
from aftercart.nodes.track_shipment import look_up_parcels
from aftercart.state.tasks import CancelState, ItemsInput, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(CancelState, input_schema=ItemsInput, output_schema=TaskOutput)
    add = partial(add_nodes, graph, "cancel_order", services)
    add(partial(find_order, steps.PREFERS), partial(check_allowed, "cancel"), steps.choose_scope, steps.ask_reason)
    add(
        steps.propose_cancellation,
        steps.propose_fewer_items,
        look_up_parcels,
        steps.propose_intercept,
        steps.offer_return,
    )
    graph.add_conditional_edges(
        "find_order",
        steps.route_stage,
        {"not shipped": "check_allowed", "shipped": "look_up_parcels", "delivered": "offer_return", "stop": END},
    )
    add_checks(graph, "check_allowed", "choose_scope", "ask_reason")
    graph.add_conditional_edges(
        "ask_reason",
        steps.route_scope,
        {"all of it": "propose_cancellation", "some items": "propose_fewer_items", "stop": END},
    )
    add_checks(graph, "look_up_parcels", "propose_intercept")
    graph.add_edge("offer_return", END)
    add_commit(graph, "cancel_order", services, "propose_cancellation", "propose_fewer_items", "propose_intercept")
    return graph
