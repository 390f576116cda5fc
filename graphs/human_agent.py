"""Open a ticket, and only then tell the customer that staff have the conversation."""

from langgraph.graph import END, START, StateGraph

from aftercart.graphs.wiring import Graph, add_nodes
from aftercart.nodes.human_agent import announce_transfer, offer_staff, open_ticket, route_wish
from aftercart.nodes.services import Services
from aftercart.state.tasks import HandoffInput, HandoffState, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(HandoffState, input_schema=HandoffInput, output_schema=TaskOutput)
    add_nodes(graph, "human_agent", services, offer_staff, open_ticket, announce_transfer)
    graph.add_conditional_edges(
        START, route_wish, {"not sure they want it": "offer_staff", "staff are needed": "open_ticket"}
    )
    graph.add_edge("open_ticket", "announce_transfer")
    graph.add_edge("offer_staff", END)
    graph.add_edge("announce_transfer", END)
    return graph
