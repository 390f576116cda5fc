"""Delivered and within the window: settle which items and how many, price them, and record the return."""

from functools import partial

from langgraph.graph import StateGraph

from aftercart.graphs.wiring import Graph, add_checks, add_commit, add_nodes
from aftercart.nodes.choose_items import choose_items
from aftercart.nodes.commit import check_allowed
from aftercart.nodes.find_order import find_order
from aftercart.nodes.return_items import PREFERS, propose_return
from aftercart.nodes.services import Services
from aftercart.state.tasks import ItemsInput, ItemsState, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(ItemsState, input_schema=ItemsInput, output_schema=TaskOutput)
    steps = (partial(check_allowed, "return"), partial(choose_items, "return"), propose_return)
    add_nodes(graph, "return_items", services, partial(find_order, PREFERS), *steps)
    add_checks(graph, "find_order", "check_allowed", "choose_items", "propose_return")
    add_commit(graph, "return_items", services, "propose_return")
    return graph
