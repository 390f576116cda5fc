"""Tickets. While a conversation has an open one, staff hold it and the agent keeps out."""

from datetime import UTC, datetime
from typing import Literal
from uuid import uuid4

import sqlalchemy as sa

from aftercart.domain.values import Value
from aftercart.store.conversations import Message, append
from aftercart.store.database import Database
from aftercart.store.outbox import announce
from aftercart.store.tables import tickets

Reason = Literal["requested", "misunderstood", "unknown_write", "guest_change", "taken_over", "repeats"]

_OPEN = sa.select(tickets).where(tickets.c.closed_at.is_(None)).order_by(tickets.c.opened_at, tickets.c.id)
_OPEN_IN = _OPEN.where(tickets.c.conversation == sa.bindparam("conversation"))


class Ticket(Value):
    id: str
    conversation: str
    """Empty for a ticket about repeats in the review queue."""
    customer: str | None
    """None for a guest, even one who has named an order: the summary says what they have proved."""
    reason: Reason
    summary: str
    opened_at: datetime
    taken_by: str | None = None
    """Who took it over, or replied last."""
    closed_at: datetime | None = None
    closed_by: str | None = None
    intent: str | None = None
    """What the repeats were about."""


class Tickets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, ticket_id: str) -> Ticket | None:
        return next(iter(self._read(sa.select(tickets).where(tickets.c.id == ticket_id.upper()))), None)

    def holding(self, conversation: str) -> Ticket | None:
        return next(iter(self._read(_OPEN_IN, conversation=conversation)), None)

    def all_open(self, limit: int | None = None, offset: int = 0) -> list[Ticket]:
        return self._read(_OPEN.limit(limit).offset(offset))

    def of(self, conversation: str) -> list[Ticket]:
        return self._read(
            sa.select(tickets).where(tickets.c.conversation == conversation).order_by(tickets.c.opened_at)
        )

    def open(self, conversation: str, customer: str | None, reason: Reason, summary: str, now: datetime) -> Ticket:
        """A conversation has one open ticket. A second reason is added to its summary."""
        with self._database.transaction() as connection:
            if found := connection.execute(_OPEN_IN, {"conversation": conversation}).first():
                ticket = Ticket.model_validate(found._asdict())
                news = summary.partition("\n")[0]
                changes = {"summary": ticket.summary if news in ticket.summary else f"{ticket.summary}\n{news}"}
                changes["reason"] = reason if ticket.reason == "unknown_write" else ticket.reason
                connection.execute(tickets.update().where(tickets.c.id == ticket.id).values(changes))
                return ticket.model_copy(update=changes)
            return add(connection, conversation, customer, reason, summary, now)

    def take(self, ticket: Ticket, message: Message | None, by: str) -> bool:
        """False if the ticket has been closed."""
        return self._update(ticket, message, taken_by=by)

    def close(self, ticket: Ticket, now: datetime, by: str, notice: Message | None = None) -> bool:
        return self._update(ticket, notice, closed_at=now, closed_by=by)

    def _update(self, ticket: Ticket, message: Message | None, **changes: object) -> bool:
        still_open = tickets.update().where(tickets.c.id == ticket.id, tickets.c.closed_at.is_(None))
        with self._database.transaction() as connection:
            won = connection.execute(still_open.values(**changes)).rowcount == 1
            if won and message:
                append(connection, ticket.conversation, message)
        return won

    def _read(self, query: sa.Executable, **parameters: str) -> list[Ticket]:
        return [Ticket.model_validate(row._asdict()) for row in self._database.rows(query, **parameters)]


def add(
    connection: sa.Connection,
    conversation: str,
    customer: str | None,
    reason: Reason,
    summary: str,
    now: datetime,
    intent: str | None = None,
) -> Ticket:
    about = {"id": f"T-{uuid4().hex[:10].upper()}", "conversation": conversation, "customer": customer}
    about |= {"reason": reason, "intent": intent}
    ticket = Ticket.model_validate(about | {"summary": summary, "opened_at": now})
    connection.execute(tickets.insert(), dict(ticket))
    announce(connection, "ticket.created", **about)
    return ticket


def quiet_since(connection: sa.Connection, intent: str) -> datetime | None:
    """When the last ticket about an intent's repeats was closed. None while one is open."""
    closed = list(connection.scalars(sa.select(tickets.c.closed_at).filter_by(conversation="", intent=intent)))
    return None if None in closed else max(closed, default=datetime.fromtimestamp(0, UTC))
