"""Places a graph's nodes in rows, top down, and routes its edges between them."""

from collections import defaultdict
from functools import lru_cache
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from langgraph.graph import END, START

Edge = tuple[str, str]
_Place = str | tuple[Edge, int]
"""A node, or where a long edge crosses a row."""

HEIGHT = 34
_ROW, _GAP, _LANE, _LETTER, _SWEEPS = 62, 14, 2, 7.4, 8


class Box(NamedTuple):
    x: float
    y: float
    """Of its middle."""
    width: float


class Layout(NamedTuple):
    width: float
    height: float
    boxes: dict[str, Box]
    curves: dict[Edge, str]
    """SVG paths."""


@lru_cache(maxsize=64)
def lay_out(edges: tuple[Edge, ...]) -> Layout:
    upward = _closing_cycles(edges)
    down = {edge: edge[::-1] if edge in upward else edge for edge in edges if edge[0] != edge[1]}
    depth = _depths(list(down.values()))
    chains: dict[Edge, list[_Place]] = {
        edge: [top, *((edge, row) for row in range(depth[top] + 1, depth[bottom])), bottom]
        for edge, (top, bottom) in down.items()
    }
    rows: list[list[_Place]] = [[] for _ in range(max(depth.values()) + 1)]
    for place in dict.fromkeys(place for chain in chains.values() for place in chain):
        rows[depth[place] if isinstance(place, str) else place[1]].append(place)
    x = _spread(rows, [link for chain in chains.values() for link in pairwise(chain)])
    boxes = {
        place: Box(x[place], HEIGHT / 2 + 4 + row * _ROW, _width(place)) for row, it in enumerate(rows) for place in it
    }
    return Layout(
        max(box.x + box.width / 2 for box in boxes.values()) + _GAP,
        (len(rows) - 1) * _ROW + HEIGHT + 8,
        {place: box for place, box in boxes.items() if isinstance(place, str)},
        {edge: _curve([boxes[place] for place in chain], upward=edge in upward) for edge, chain in chains.items()},
    )


def _closing_cycles(edges: tuple[Edge, ...]) -> set[Edge]:
    found, seen = set(), set()

    def visit(node: str, above: tuple[str, ...]) -> None:
        seen.add(node)
        for target in (target for source, target in edges if source == node):
            if target in above:
                found.add((node, target))
            elif target not in seen:
                visit(target, (*above, target))

    for node in (START, *(source for source, _ in edges)):
        if node not in seen:
            visit(node, (node,))
    return found


def _depths(edges: list[Edge]) -> dict[str, int]:
    parents = defaultdict[str, list[str]](list)
    for source, target in edges:
        parents[target].append(source)
    depth: dict[str, int] = {}
    for node in TopologicalSorter(parents).static_order():
        depth[node] = max((depth[parent] + 1 for parent in parents[node]), default=0)
    return depth


def _width(place: _Place) -> float:
    return _LANE if not isinstance(place, str) else 56 if place in (START, END) else max(72, len(place) * _LETTER + 18)


def _spread(rows: list[list[_Place]], links: list[tuple[_Place, _Place]]) -> dict[_Place, float]:
    """Each sweep moves everything towards its neighbours in the row before, which untangles most edges."""
    x: dict[_Place, float] = {}
    for sweep in range(2 * _SWEEPS + 1):
        pairs = [link[::-1] for link in links] if sweep % 2 else links
        for row in reversed(rows) if sweep % 2 else rows:
            wanted = {p: fmean([x[a] for a, b in pairs if b == p] or [x.get(p, 0)]) for p in row}
            row.sort(key=wanted.__getitem__)
            right = float("-inf")
            for place in row:
                x[place] = max(wanted[place], right + _GAP + _width(place) / 2)
                right = x[place] + _width(place) / 2
            drift = fmean(x[place] - wanted[place] for place in row)
            x |= {place: x[place] - drift for place in row}
    left = min(at - _width(place) / 2 for place, at in x.items()) - _GAP
    return {place: round(at - left, 1) for place, at in x.items()}


def _curve(boxes: list[Box], *, upward: bool) -> str:
    way, aside = (-1, 12) if upward else (1, 0)
    points = [(box.x + aside * (box.width > _LANE), box.y) for box in boxes][::way]
    half, parts = way * HEIGHT / 2, []
    for (x1, y1), (x2, y2) in pairwise(points):
        middle = (y1 + y2) / 2
        parts.append(f"{x1},{y1 + half} C{x1},{middle} {x2},{middle} {x2},{y2 - half}")
    return "M" + " L".join(parts)
