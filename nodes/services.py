"""What nodes work with. Bound when a graph is built: as runtime context it would break `langgraph dev`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING, Any, Literal
from uuid import uuid4

from langgraph.config import get_config

from aftercart.connectors.senders import Sender
from aftercart.errors import InvalidInput
from aftercart.llm.models import Meter, Models
from aftercart.llm.versions import Rollout
from aftercart.policy.model import Policy
from aftercart.replies.wording import Wording
from aftercart.state.spending import Flag, Usage
from aftercart.state.turns import Versions
from aftercart.store.conversations import Conversations
from aftercart.store.database import Database
from aftercart.store.guests import Guests
from aftercart.store.ledger import Ledger
from aftercart.store.profiles import Profiles
from aftercart.store.reviews import Reviews
from aftercart.store.tickets import Tickets
from aftercart.tools.runtime import ToolRuntime
from aftercart.tools.write_path import WritePath
from aftercart.understanding.tiers import Tiers

if TYPE_CHECKING:
    from aftercart.knowledge.base import Knowledge

Changes = dict[str, Any]
"""The keys of the state that a node sets."""
Needs = Literal["nobody", "order", "account"]
"""How much of a customer a capability must be able to see. A guest can show a right to one order."""


@dataclass(frozen=True)
class Services:
    tools: ToolRuntime
    writes: WritePath
    database: Database
    ledger: Ledger
    conversations: Conversations
    tickets: Tickets
    reviews: Reviews
    guests: Guests
    profiles: Profiles
    knowledge: Callable[[], "Knowledge"]
    senders: Mapping[str, Sender]
    policy: Policy
    clock: Callable[[], datetime]
    tiers: Tiers
    models: Models
    rollout: Rollout
    versions: Versions
    wording: Wording
    capabilities: Mapping[str, bool]
    """Each capability's name, and whether it changes anything."""
    needs: Mapping[str, Needs]
    plugins: Mapping[str, str]
    """Those from other packages, each with its description."""

    def meter(
        self, deadline: float | None, prompts: str, usage: Usage | None = None, flags: tuple[Flag, ...] = ()
    ) -> Meter:
        """A capability that is run by itself may have no deadline and no conversation."""
        thread = get_config().get("configurable", {}).get("thread_id") or uuid4()
        return Meter(
            str(thread), deadline or self.models.deadline(), usage or Usage(), flags, self.rollout.get(prompts)
        )

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.policy.timezone).date()


def conversation_id() -> str:
    thread = get_config().get("configurable", {}).get("thread_id")
    if not thread:
        raise InvalidInput('Give the conversation an id: config={"configurable": {"thread_id": ...}}.')
    return str(thread)
