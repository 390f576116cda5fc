"""Quote the passage that answers the question, with its source, or say that there is none and offer staff."""

from langgraph.graph import END, START, StateGraph

from aftercart.graphs.wiring import Graph, add_nodes
from aftercart.nodes.policy_question import admit_not_knowing, quote_passage, route_found, search_knowledge
from aftercart.nodes.services import Services
from aftercart.state.tasks import QuestionInput, QuestionState, TaskOutput


def build(services: Services) -> Graph:
    graph = StateGraph(QuestionState, input_schema=QuestionInput, output_schema=TaskOutput)
    add_nodes(graph, "policy_question", services, search_knowledge, quote_passage, admit_not_knowing)
    graph.add_edge(START, "search_knowledge")
    graph.add_conditional_edges(
        "search_knowledge", route_found, {"a good passage": "quote_passage", "nothing good enough": "admit_not_knowing"}
    )
    graph.add_edge("quote_passage", END)
    graph.add_edge("admit_not_knowing", END)
    return graph
