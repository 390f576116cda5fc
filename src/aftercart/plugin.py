"""Everything that another package needs to add a capability. See docs/plugins.md."""

from aftercart.connectors.shop import ShopRefused, ShopUnavailable
from aftercart.domain.changes import Custom
from aftercart.domain.orders import Transfer
from aftercart.domain.terms import Receipt, Refusal, Terms
from aftercart.graphs.registry import Plugin
from aftercart.graphs.wiring import Graph, add_checks, add_commit, add_nodes
from aftercart.nodes.commit import propose
from aftercart.nodes.outcomes import FRESH
from aftercart.nodes.services import Changes, Services
from aftercart.state.outcomes import Ask, Outcome
from aftercart.state.tasks import TaskOutput, WordsInput, WordsState
from aftercart.tools.systems import System

__all__ = [
    "FRESH",
    "Ask",
    "Changes",
    "Custom",
    "Graph",
    "Outcome",
    "Plugin",
    "Receipt",
    "Refusal",
    "Services",
    "ShopRefused",
    "ShopUnavailable",
    "System",
    "TaskOutput",
    "Terms",
    "Transfer",
    "WordsInput",
    "WordsState",
    "add_checks",
    "add_commit",
    "add_nodes",
    "propose",
]
