"""The answer to one message."""

from typing import Literal

from aftercart.domain.values import Value
from aftercart.state.commands import Usage
from aftercart.state.trace import Step


class Turn(Value):
    text: str
    awaiting: Literal["staff", "confirmation", "answer", "approval"] | None
    intents: list[str]
    understood_by: Literal["local", "llm"]
    usage: Usage
    trace_id: str
    steps: list[Step]
    """The nodes that ran and the tools that they called, in order."""
