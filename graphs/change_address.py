"""While the order is pending: take a whole address or part of one, ask for what is missing, and change it."""

from functools import partial

from langgraph.graph import StateGraph

from aftercart.graphs.wiring import Graph, add_checks, add_commit, add_nodes
from aftercart.nodes.change_address import PREFERS, complete_address, propose_address
from aftercart.nodes.commit import check_allowed
from aftercart.nodes.find_order import find_order
from aftercart.nodes.services import Services
from aftercart.state.tasks import AddressInput, AddressState, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(AddressState, input_schema=AddressInput, output_schema=TaskOutput)
    steps = (partial(check_allowed, "address"), complete_address, propose_address)
    add_nodes(graph, "change_address", services, partial(find_order, PREFERS), *steps)
    add_checks(graph, "find_order", "check_allowed", "complete_address", "propose_address")
    add_commit(graph, "change_address", services, "propose_address")
    return graph
