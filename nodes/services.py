"""What nodes work with. Bound when a graph is built: as runtime context it would break `langgraph dev`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from langgraph.config import get_config

from aftercart.errors import InvalidInput
from aftercart.policy.model import Policy
from aftercart.replies.wording import Wording
from aftercart.store.conversations import Conversations
from aftercart.store.ledger import Ledger
from aftercart.tools.runtime import ToolRuntime
from aftercart.tools.write_path import WritePath
from aftercart.understanding.tiers import Tiers

Changes = dict[str, Any]
"""The keys of the state that a node sets."""


@dataclass(frozen=True)
class Services:
    tools: ToolRuntime
    writes: WritePath
    ledger: Ledger
    conversations: Conversations
    policy: Policy
    clock: Callable[[], datetime]
    tiers: Tiers
    wording: Wording
    capabilities: Mapping[str, bool]
    """Each capability's name, and whether it changes an order."""


def conversation_id() -> str:
    thread = get_config().get("configurable", {}).get("thread_id")
    if not thread:
        raise InvalidInput('Give the conversation an id: config={"configurable": {"thread_id": ...}}.')
    return str(thread)
