"""One order in full, or a list of the orders that fit."""

from functools import partial

from langgraph.graph import END, START, StateGraph

from aftercart.graphs.wiring import Graph, add_checks, add_nodes
from aftercart.nodes.find_order import find_order
from aftercart.nodes.order_status import PREFERS, describe_order
from aftercart.nodes.services import Services
from aftercart.state.tasks import TaskInput, TaskOutput, TaskState


def build(services: Services) -> Graph:
    graph = StateGraph(TaskState, input_schema=TaskInput, output_schema=TaskOutput)
    add_nodes(graph, "order_status", services, partial(find_order, PREFERS), describe_order)
    graph.add_edge(START, "find_order")
    add_checks(graph, "find_order", "describe_order")
    graph.add_edge("describe_order", END)
    return graph
