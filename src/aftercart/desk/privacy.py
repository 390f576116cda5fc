"""Everything that is held on one customer: printing it, and deleting it on request or when its time is up."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from aftercart.domain.actions import UNFINISHED
from aftercart.domain.orders import Order
from aftercart.domain.search import OrderFilter
from aftercart.errors import InvalidInput, NotFound
from aftercart.home import Home
from aftercart.store import erasure
from aftercart.store.profiles import Profile

_ALL = 10**9
_AT_A_TIME = 500


class Erased(NamedTuple):
    orders: int
    conversations: int


def export(home: Home, customer: str) -> dict[str, Any]:
    services, conversations = home.services, _conversations(home, customer)
    held = {
        "customer": customer,
        "account": home.shop.customer(customer),
        "profile": services.profiles.get(customer),
        "orders": _orders(home, customer),
        "actions": services.ledger.of(customer),
        "reviews": services.reviews.about(customer),
        "conversations": [
            {
                "id": conversation,
                "transcript": services.conversations.transcript(conversation),
                "traces": services.conversations.turns(conversation),
                "tickets": services.tickets.of(conversation),
                "guest_access": [a.model_dump(exclude={"code"}) for a in services.guests.ever(conversation)],
                "checkpoints": [
                    saved.checkpoint["channel_values"]
                    for saved in home.checkpoints.list({"configurable": {"thread_id": conversation}})
                ],
            }
            for conversation in conversations
        ],
    }
    document: dict[str, Any] = to_jsonable_python(held, fallback=repr)
    return document


def erase(home: Home, customer: str, *, force: bool) -> Erased:
    conversations = _conversations(home, customer)
    if not force:
        _refuse_if_open(home, customer)
    # Checkpoints first: if this is cut short, the rows that lead to them are still there for a second run.
    for conversation in conversations:
        with home.locks.hold("conversation", conversation, last=True):
            home.checkpoints.delete_thread(conversation)
            erasure.erase_conversation(home.database, conversation)
    orders = erasure.erase_records(home.database, customer)
    home.checkpoints.scrub()
    home.database.scrub()
    return Erased(orders, len(conversations))


def forget_old(home: Home) -> Iterator[str]:
    """Yields each conversation as it goes, so that a caller can stop between two. One never written in lasts a day."""
    for days, unused in ((1, True), (home.settings.retention_days, False)):
        idle = partial(erasure.idle_conversations, home.database, home.services.clock() - timedelta(days or 0))
        while days and (found := idle(_AT_A_TIME, unused=unused)):
            for conversation in found:
                with home.locks.hold("conversation", conversation, last=True):
                    if not idle(1, unused=unused, only=conversation):
                        continue
                    home.checkpoints.delete_thread(conversation)
                    erasure.erase_conversation(home.database, conversation, keep_examples=True)
                yield conversation


def _conversations(home: Home, customer: str) -> list[str]:
    found = erasure.conversations_of(home.database, customer)
    if not (
        found
        or home.shop.customer(customer)
        or _orders(home, customer, 1)
        or home.services.profiles.get(customer) != Profile()
    ):
        raise NotFound(f"Nothing is held on a customer {customer}.")
    return found


def _orders(home: Home, customer: str, limit: int = _ALL) -> list[Order]:
    return home.shop.orders(customer, OrderFilter(), limit, home.services.policy.timezone)


def _refuse_if_open(home: Home, customer: str) -> None:
    """Erasing would lose the record of money that is owed, or of a write whose result is not known."""
    waiting = [f"approval {action.id}" for action in home.services.ledger.of(customer) if action.status in UNFINISHED]
    orders = [order for order in _orders(home, customer) if order.stage != "cancelled"]
    waiting += [f"request {r.reference}" for order in orders for r in order.requests if r.awaits_goods]
    if waiting:
        raise InvalidInput(
            f"{customer} has open business: {', '.join(waiting[:10])}. Close it first, or force the erasure (--force)."
        )
