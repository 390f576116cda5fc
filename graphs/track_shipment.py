"""Where each parcel of an order is, or why there is none."""

from functools import partial

from langgraph.graph import END, START, StateGraph

from aftercart.graphs.wiring import Graph, add_checks, add_nodes
from aftercart.nodes.find_order import find_order
from aftercart.nodes.services import Services
from aftercart.nodes.track_shipment import PREFERS, describe_parcels, explain_no_parcel, look_up_parcels, route_shipped
from aftercart.state.tasks import TaskInput, TaskOutput, TrackState


def build(services: Services) -> Graph:
    graph = StateGraph(TrackState, input_schema=TaskInput, output_schema=TaskOutput)
    steps = (look_up_parcels, describe_parcels, explain_no_parcel)
    add_nodes(graph, "track_shipment", services, partial(find_order, PREFERS), *steps)
    graph.add_edge(START, "find_order")
    graph.add_conditional_edges(
        "find_order", route_shipped, {"stop": END, "has parcels": "look_up_parcels", "no parcel": "explain_no_parcel"}
    )
    add_checks(graph, "look_up_parcels", "describe_parcels")
    graph.add_edge("describe_parcels", END)
    graph.add_edge("explain_no_parcel", END)
    return graph
