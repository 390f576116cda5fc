"""Runs before a guest's request. An order number with its email or phone shows that order; a change needs a code."""

from langgraph.graph import END, START, StateGraph

from aftercart.graphs.wiring import Graph, add_nodes
from aftercart.nodes.services import Services
from aftercart.nodes.verify_guest import check_code, identify, let_through, route_checked, route_proof, send_code
from aftercart.state.tasks import GuestInput, GuestState, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(GuestState, input_schema=GuestInput, output_schema=TaskOutput)
    add_nodes(graph, "verify_guest", services, identify, send_code, check_code, let_through)
    graph.add_edge(START, "identify")
    graph.add_conditional_edges(
        "identify",
        route_proof,
        {
            "that is enough": "let_through",
            "a code is needed": "send_code",
            "a code was sent": "check_code",
            "stop": END,
        },
    )
    graph.add_conditional_edges(
        "check_code", route_checked, {"right": "let_through", "expired": "send_code", "stop": END}
    )
    graph.add_edge("send_code", END)
    graph.add_edge("let_through", END)
    return graph
