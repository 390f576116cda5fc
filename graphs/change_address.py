"""For a pending order, or as the account's default: take an address or part of one, and ask for what is missing."""

from functools import partial

from langgraph.graph import START, StateGraph

from aftercart.graphs.wiring import Graph, add_checks, add_commit, add_nodes
from aftercart.nodes.change_address import PREFERS, complete_address, find_account, propose_address, route_whose
from aftercart.nodes.commit import check_allowed
from aftercart.nodes.find_order import find_order
from aftercart.nodes.services import Services
from aftercart.state.tasks import AddressInput, AddressState, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(AddressState, input_schema=AddressInput, output_schema=TaskOutput)
    steps = (partial(check_allowed, "address"), find_account, complete_address, propose_address)
    add_nodes(graph, "change_address", services, partial(find_order, PREFERS), *steps)
    ways_in = {"an order's address": "find_order", "the default address": "find_account"}
    graph.add_conditional_edges(START, route_whose, ways_in | {"confirmed earlier": "load_action"})
    add_checks(graph, "find_account", "complete_address")
    add_checks(graph, "find_order", "check_allowed", "complete_address", "propose_address")
    add_commit(graph, "change_address", services, "propose_address", first=None)
    return graph
