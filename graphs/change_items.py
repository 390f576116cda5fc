"""While the order is pending: choose variants that are in stock, swap them in, and settle the difference now."""

from functools import partial

from langgraph.graph import END, StateGraph

from aftercart.graphs.wiring import Graph, add_checks, add_commit, add_nodes
from aftercart.nodes.choose_items import choose_items
from aftercart.nodes.commit import check_allowed
from aftercart.nodes.find_order import find_order
from aftercart.nodes.services import Services
from aftercart.nodes.swap_items import (
    PREFERS_CHANGE,
    choose_variants,
    exchange_instead,
    propose_item_change,
    route_stage,
)
from aftercart.state.tasks import ItemsInput, ItemsState, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(ItemsState, input_schema=ItemsInput, output_schema=TaskOutput)
    steps = (partial(check_allowed, "items"), partial(choose_items, "items"), choose_variants, propose_item_change)
    add_nodes(graph, "change_items", services, partial(find_order, PREFERS_CHANGE), exchange_instead, *steps)
    graph.add_conditional_edges(
        "find_order",
        route_stage,
        {"not shipped": "check_allowed", "on its way": "check_allowed", "delivered": "exchange_instead", "stop": END},
    )
    graph.add_edge("exchange_instead", END)
    add_checks(graph, "check_allowed", "choose_items", "choose_variants", "propose_item_change")
    add_commit(graph, "change_items", services, "propose_item_change")
    return graph
