"""The answer to one message."""

from typing import Any, Literal

from pydantic import Field

from aftercart.domain.values import Value
from aftercart.state.spending import Flag, Usage
from aftercart.state.trace import Step
from aftercart.state.widgets import Button, Card

Awaiting = Literal["staff", "confirmation", "answer", "approval"]


class Result(Value):
    """What one capability made of one request."""

    intent: str
    status: str
    code: str
    order: str | None = None
    approval: tuple[str, ...] = ()
    """The policy's reasons for asking staff."""
    unserved: bool = False
    """The customer got neither what they asked for nor the rule that forbids it."""


class Versions(Value):
    prompts: str = "builtin"
    policy: str = ""
    """A digest of the rules in force."""
    aftercart: str = ""


class Turn(Value):
    text: str
    awaiting: Awaiting | None
    intents: list[str]
    understood_by: Literal["local", "llm"]
    confidence: float = 1.0
    """How sure the local tier was of its own reading, from 0 to 1."""
    usage: Usage
    flags: list[Flag] = Field(default_factory=list)
    """Reasons for somebody to review the turn."""
    trace_id: str
    steps: list[Step]
    """The nodes that ran and the tools that they called, in order."""
    ms: float = 0.0
    results: tuple[Result, ...] = ()
    versions: Versions = Versions()
    cards: tuple[Card, ...] = ()
    caption: str | None = None
    """The text without what the cards show."""
    buttons: tuple[Button, ...] = ()

    def stored(self) -> dict[str, Any]:
        """Without defaults, which are most of it. A command's tag is one of them, and is needed to read it back."""
        document = self.model_dump(mode="json", exclude_defaults=True)
        for button, written in zip(self.buttons, document.get("buttons", ()), strict=True):
            written["command"]["do"] = button.command.do
        return document

    @property
    def topic(self) -> str:
        """The one intent that the figures count it under."""
        asked = [intent for intent in self.intents if intent != "smalltalk"]
        return next(iter([*asked, *(result.intent for result in self.results), *self.intents]), "unclear")
