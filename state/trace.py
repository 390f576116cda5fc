"""Collects the steps of a turn as they run, outside the state, so that checkpoints do not carry them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel


class Step(BaseModel):
    graph: str
    """The graph that the node is in, "tools" for a tool call, or "llm" for a call to a model."""
    name: str
    at: float = 0.0
    """Milliseconds into the turn."""
    ms: float = 0.0
    decision: str | None = None
    reason: str | None = None
    result: str | None = None
    """An outcome's or an error's code."""
    attempt: int = 1

    @property
    def is_call(self) -> bool:
        return self.graph in ("tools", "llm")


@dataclass
class Recording:
    on_step: Callable[[Step], None] | None = None
    steps: list[Step] = field(default_factory=list)
    began: float = field(default_factory=time.perf_counter)
    turns: list[Any] = field(default_factory=list)
    """Those that were stored."""

    @property
    def ms(self) -> float:
        return round((time.perf_counter() - self.began) * 1000, 2)


_recording: ContextVar[Recording | None] = ContextVar("aftercart_recording", default=None)


@contextmanager
def recording(on_step: Callable[[Step], None] | None = None) -> Iterator[Recording]:
    token = _recording.set(record := Recording(on_step))
    try:
        yield record
    finally:
        _recording.reset(token)


def current() -> Recording:
    """An empty one in Studio, which keeps its own record of the steps."""
    return _recording.get() or Recording()


@contextmanager
def timed(graph: str, name: str, attempt: int = 1) -> Iterator[Step]:
    record = current()
    record.steps.append(step := Step(graph=graph, name=name, at=record.ms, attempt=attempt))
    if record.on_step:
        record.on_step(step)
    try:
        yield step
    finally:
        step.ms = round(record.ms - step.at, 2)
