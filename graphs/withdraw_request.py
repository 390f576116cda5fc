"""Call off a return or an exchange whose goods have not come back yet."""

from functools import partial

from langgraph.graph import StateGraph

from aftercart.graphs.wiring import Graph, add_checks, add_commit, add_nodes
from aftercart.nodes.find_order import find_order
from aftercart.nodes.services import Services
from aftercart.nodes.withdraw_request import PREFERS, choose_request, propose_withdrawal
from aftercart.state.tasks import ItemsInput, ItemsState, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(ItemsState, input_schema=ItemsInput, output_schema=TaskOutput)
    add_nodes(graph, "withdraw_request", services, partial(find_order, PREFERS), choose_request, propose_withdrawal)
    add_checks(graph, "find_order", "choose_request", "propose_withdrawal")
    add_commit(graph, "withdraw_request", services, "propose_withdrawal")
    return graph
