"""How nodes join a graph: bound to the services, traced, and writing JSON."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from langgraph.graph import END, START, StateGraph
from pydantic_core import to_jsonable_python

from aftercart.nodes import commit
from aftercart.nodes.audit import explain
from aftercart.nodes.outcomes import route_outcome
from aftercart.nodes.services import Changes, Services
from aftercart.state.outcomes import Outcome
from aftercart.state.trace import timed
from aftercart.tools.tool import ToolError

Graph = StateGraph[Any, Any, Any, Any]
Node = Callable[[Any, Services], Changes]


def add_nodes(graph: Graph, name: str, services: Services, *nodes: Node) -> None:
    """Each node takes its function's name. `name` is the graph's, for the trace."""
    for node in nodes:
        node_name = (node.func if isinstance(node, partial) else node).__name__
        graph.add_node(node_name, _bind(name, node_name, node, services))


def add_checks(graph: Graph, *names: str) -> None:
    """A row of steps, any of which may end the task with a question or a refusal."""
    for name, following in pairwise(names):
        graph.add_conditional_edges(name, route_outcome, {"stop": END, "go on": following})


def add_commit(graph: Graph, name: str, services: Services, *proposers: str, first: str | None = "find_order") -> None:
    """Confirm, approve, execute, after each node that proposes a change.

    Also the graph's two ways in: to `first` for a new request, and to the action for one confirmed earlier.
    """
    steps = (commit.ask_to_confirm, commit.load_action, commit.await_approval, commit.execute, commit.report)
    add_nodes(graph, name, services, partial(commit.submit, name), *steps)
    if first:
        graph.add_conditional_edges(
            START, commit.route_entry, {"new request": first, "confirmed earlier": "load_action"}
        )
    for proposer in proposers:
        graph.add_conditional_edges(
            proposer, commit.route_proposal, {"refused": END, "not confirmed": "ask_to_confirm", "confirmed": "submit"}
        )
    for source in ("submit", "load_action"):
        graph.add_conditional_edges(
            source,
            commit.route_action,
            {"refused": END, "needs staff": "await_approval", "may go ahead": "execute", "nothing to do": "report"},
        )
    graph.add_conditional_edges(
        "await_approval", commit.route_decision, {"approved": "execute", "not approved": "report"}
    )
    graph.add_edge("execute", "report")
    graph.add_edge("ask_to_confirm", END)
    graph.add_edge("report", END)


def _bind(graph: str, name: str, node: Node, services: Services) -> Callable[..., Changes]:
    def run(state: Any) -> Changes:
        with timed(graph, name) as step:
            try:
                changes = node(state, services)
            except ToolError as error:
                changes = {"outcome": Outcome(status="refused", code="shop_unavailable", facts={"error": error.code})}
            explain(step, changes)
            # A pydantic class in a checkpoint would tie stored data to today's module names.
            return {key: value if key == "messages" else to_jsonable_python(value) for key, value in changes.items()}

    return run
