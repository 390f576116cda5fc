"""The path that a turn took, on the graphs that it went through."""

from collections import defaultdict
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from langgraph.graph import END, START
from langgraph.graph.state import CompiledStateGraph

from aftercart.server.console.layout import Layout, lay_out
from aftercart.state.trace import Step

Edges = dict[tuple[str, str], str]
"""With each branch's label."""


class Drawing(NamedTuple):
    name: str
    layout: Layout
    ms: dict[str, float]
    """Of the nodes that ran."""
    taken: set[tuple[str, str]]


def paths_of(steps: list[Step], router: CompiledStateGraph[Any, Any, Any, Any]) -> tuple[list[Drawing], dict[int, str]]:
    """The drawings, and by each step's index the branch that followed it."""
    graphs, walks = _edges_of(router), defaultdict[str, list[list[tuple[str, int | None]]]](list)
    nodes = [(index, step) for index, step in enumerate(steps) if not step.is_call]
    times = defaultdict[str, dict[str, float]](lambda: defaultdict(float))
    outer: list[tuple[str, int | None]] = []
    for graph, run in groupby(nodes, key=lambda pair: pair[1].graph):
        walk: list[tuple[str, int | None]] = []
        for index, step in run:
            walk.append((step.name, index))
            times[graph][step.name] += step.ms
            times["router"][graph] += step.ms
        outer += walk if graph == "router" else [(graph, None)]
        walks[graph] += [walk]
    walks["router"] = [outer]
    drawings, branches = [], {}
    for name in sorted(walks.keys() & graphs.keys(), key=lambda name: name != "router"):
        edges, taken = graphs[name], set()
        for (source, step_index), (target, _) in (
            p for walk in walks[name] for p in pairwise([(START, None), *walk, (END, None)])
        ):
            taken.add((source, target))
            if step_index is not None and edges.get((source, target)):
                branches[step_index] = edges[source, target]
        # The router's other capabilities would make one row too wide to read.
        hidden = graphs.keys() - walks.keys() if name == "router" else set()
        # Nearly any step may end a task early, and those edges would bury the rest.
        exits = {(source, END) for source, target in edges if target != END} - taken
        shown = tuple(edge for edge in edges if hidden.isdisjoint(edge) and edge not in exits)
        drawings.append(Drawing(name, lay_out(shown), dict(times[name]), taken))
    return drawings, branches


@lru_cache(maxsize=1)
def _edges_of(router: CompiledStateGraph[Any, Any, Any, Any]) -> dict[str, Edges]:
    found = {}
    for name, graph in {"router": router, **dict(router.get_subgraphs())}.items():
        builder = graph.builder  # type: ignore[attr-defined]
        edges: Edges = dict.fromkeys(sorted(builder.edges), "")
        for source, branches in builder.branches.items():
            for label, target in (end for branch in branches.values() for end in (branch.ends or {}).items()):
                edges[source, target] = " or ".join(
                    filter(None, [edges.get((source, target)), label * (label != target)])
                )
        found[name] = edges
    return found
