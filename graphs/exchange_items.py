"""Delivered and within the window: choose variants that are in stock, and record the exchange with its difference."""

from functools import partial

from langgraph.graph import END, StateGraph

from aftercart.graphs.wiring import Graph, add_checks, add_commit, add_nodes
from aftercart.nodes.choose_items import choose_items
from aftercart.nodes.commit import check_allowed
from aftercart.nodes.find_order import find_order
from aftercart.nodes.services import Services
from aftercart.nodes.swap_items import PREFERS_EXCHANGE, change_instead, choose_variants, propose_exchange, route_stage
from aftercart.state.tasks import ItemsInput, ItemsState, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(ItemsState, input_schema=ItemsInput, output_schema=TaskOutput)
    steps = (partial(check_allowed, "exchange"), partial(choose_items, "exchange"), choose_variants, propose_exchange)
    add_nodes(graph, "exchange_items", services, partial(find_order, PREFERS_EXCHANGE), change_instead, *steps)
    graph.add_conditional_edges(
        "find_order",
        route_stage,
        {"delivered": "check_allowed", "on its way": "check_allowed", "not shipped": "change_instead", "stop": END},
    )
    graph.add_edge("change_instead", END)
    add_checks(graph, "check_allowed", "choose_items", "choose_variants", "propose_exchange")
    add_commit(graph, "exchange_items", services, "propose_exchange")
    return graph
