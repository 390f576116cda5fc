"""While the order is pending: charge another of the customer's payment methods, and refund the ones that paid."""

from functools import partial

from langgraph.graph import StateGraph

from aftercart.graphs.wiring import Graph, add_checks, add_commit, add_nodes
from aftercart.nodes.change_payment import PREFERS, choose_method, propose_payment
from aftercart.nodes.commit import check_allowed
from aftercart.nodes.find_order import find_order
from aftercart.nodes.services import Services
from aftercart.state.tasks import DetailsInput, DetailsState, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(DetailsState, input_schema=DetailsInput, output_schema=TaskOutput)
    steps = (partial(check_allowed, "payment"), choose_method, propose_payment)
    add_nodes(graph, "change_payment", services, partial(find_order, PREFERS), *steps)
    add_checks(graph, "find_order", "check_allowed", "choose_method", "propose_payment")
    add_commit(graph, "change_payment", services, "propose_payment")
    return graph
