"""How much is waiting, and since when."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from aftercart.store.database import Database
from aftercart.store.tables import actions, outbox, reviews, shop_orders, tickets


class Queue(NamedTuple):
    length: int
    oldest: datetime | None


_QUEUES = {
    name: sa.select(sa.func.count(), sa.func.min(since)).where(waiting)
    for name, (since, waiting) in {
        "approvals": (actions.c.requested_at, actions.c.status == "waiting"),
        "unknown_writes": (actions.c.requested_at, actions.c.status == "unknown"),
        "tickets": (tickets.c.opened_at, tickets.c.closed_at.is_(None)),
        "reviews": (reviews.c.at, reviews.c.reviewed_at.is_(None)),
        "webhooks": (outbox.c.at, sa.true()),
    }.items()
}
_AWAITING_GOODS = sa.select(sa.func.count()).where(
    shop_orders.c.awaits_goods == sa.true(), shop_orders.c.stage != "cancelled"
)


def queues(database: Database) -> dict[str, Queue]:
    """`returns` counts orders, and has no age: it is the customer who is awaited."""
    found = {name: Queue(*database.rows(query)[0]) for name, query in _QUEUES.items()}
    return found | {"returns": Queue(database.rows(_AWAITING_GOODS)[0][0], None)}
