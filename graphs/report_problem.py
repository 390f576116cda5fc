"""Damaged, wrong, missing or never received: settle which items, and put a claim to staff, who refund it or do not."""

from functools import partial

from langgraph.graph import END, StateGraph

from aftercart.graphs.wiring import Graph, add_checks, add_commit, add_nodes
from aftercart.nodes.choose_items import choose_items
from aftercart.nodes.commit import check_allowed
from aftercart.nodes.find_order import find_order
from aftercart.nodes.report_problem import PREFERS, propose_claim, route_arrival, track_instead
from aftercart.nodes.services import Services
from aftercart.state.tasks import ItemsInput, ItemsState, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(ItemsState, input_schema=ItemsInput, output_schema=TaskOutput)
    steps = (track_instead, partial(check_allowed, "claim"), partial(choose_items, "claim"), propose_claim)
    add_nodes(graph, "report_problem", services, partial(find_order, PREFERS), *steps)
    graph.add_conditional_edges(
        "find_order",
        route_arrival,
        {"something has arrived": "check_allowed", "not there yet": "track_instead", "stop": END},
    )
    graph.add_edge("track_instead", END)
    add_checks(graph, "check_allowed", "choose_items", "propose_claim")
    add_commit(graph, "report_problem", services, "propose_claim")
    return graph
