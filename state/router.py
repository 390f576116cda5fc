"""The router graph's state."""

from typing import Annotated, Any, cast

from langchain_core.messages import AnyMessage
from langgraph.graph import add_messages
from pydantic import BaseModel, Field

from aftercart.domain.values import Value
from aftercart.state.commands import Reading
from aftercart.state.memory import Memory, Question
from aftercart.state.outcomes import Note, Outcome
from aftercart.state.turns import Turn

WINDOW = 10


def recent_messages(earlier: Any, new: Any) -> list[AnyMessage]:
    """The whole transcript has its own table; keeping it here would make every checkpoint bigger than the last."""
    return cast("list[AnyMessage]", add_messages(earlier, new))[-WINDOW:]


Messages = Annotated[list[AnyMessage], recent_messages]


class RouterContext(BaseModel):
    """Studio's chat mode sends only messages, so there the customer is set on the assistant."""

    customer: str | None = Field(default=None, description="The signed-in customer's id. Empty for a guest.")


class RouterInput(RouterContext):
    messages: Messages = Field(default_factory=list)
    message_id: str | None = Field(default=None, description="The channel's id for the message.")
    wake: bool = Field(default=False, description="Read no message; only settle what staff have decided.")


class RouterOutput(BaseModel):
    messages: Messages = Field(default_factory=list)
    turn: Turn | None = None


class Job(Value):
    """One run of a capability: for a task on the agenda, or for a confirmed action."""

    intent: str
    task: int | None = None
    confirmed: str | None = None
    action: str | None = None
    pause: bool = False


class Work(Value):
    """The turn in progress. Nothing in it outlives the reply."""

    text: str | None = None
    message_id: str | None = None
    readable: bool = False
    repeated: bool = False
    reading: Reading = Reading()
    intents: tuple[str, ...] = ()
    queue: tuple[Job, ...] = ()
    told: tuple[Note, ...] = ()
    ended: dict[str, str] = Field(default_factory=dict)
    asking: tuple[Note, ...] = ()
    question: Question | None = None
    touched: tuple[int, ...] = ()

    def but(self, **changes: object) -> "Work":
        return self.model_copy(update=changes)


class RouterState(RouterInput, RouterOutput):
    owner: str | None = None
    """The customer, once the conversation is known to be theirs. Only this reaches a capability."""
    memory: Memory = Memory()
    work: Work = Work()
    outcome: Outcome | None = None
