"""Prints docs/graphs.md from the compiled graphs: `python docs/draw_graphs.py > docs/graphs.md`."""

import sys

from aftercart import Agent

INTRODUCTION = """# The graphs

Generated from the compiled graphs by `python docs/draw_graphs.py > docs/graphs.md`; a test fails when this page is
out of date. Dotted edges are conditions. [Architecture](architecture.md) explains them.
"""


def page() -> str:
    sections = [INTRODUCTION]
    with Agent.demo() as agent:
        for name, graph in {"router": agent.graph, **dict(agent.graph.get_subgraphs())}.items():
            summary = sys.modules[f"aftercart.graphs.{name}"].__doc__
            diagram = graph.get_graph().draw_mermaid(with_styles=False)
            sections.append(f"## {name}\n\n{summary}\n\n```mermaid\n{diagram}```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    print(page(), end="")
