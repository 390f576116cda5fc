"""News for the shop. Each event is written in the transaction that makes it true, and deleted once delivered."""

import json
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple
from uuid import uuid4

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from aftercart.store.database import Database
from aftercart.store.tables import flags, outbox

Kind = Literal["approval.created", "approval.dropped", "ticket.created", "action.completed"]

WANTED = "webhooks"
"""The flag of a home that has had a webhook set. It is stored, since a staff command may run without that setting."""

_IS_WANTED = sa.select(flags).where(flags.c.name == WANTED)


class Event(NamedTuple):
    id: str
    body: str
    attempts: int


def announce(connection: sa.Connection, kind: Kind, /, **data: Any) -> None:
    if connection.scalar(_IS_WANTED):
        now, event = datetime.now(UTC), uuid4().hex
        body = json.dumps(to_jsonable_python({"id": event, "type": kind, "at": now, "data": data}))
        row = {"id": event, "customer": data.get("customer"), "body": body, "at": now, "due": now, "attempts": 0}
        connection.execute(outbox.insert(), row)


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def claim(self, now: datetime, until: datetime) -> Event | None:
        """The next one that is due. No other worker gets it before `until`, and any may afterwards."""
        due = sa.select(*outbox.c["id", "body", "attempts"]).where(outbox.c.due <= now).order_by(outbox.c.due)
        for event in (Event(*row) for row in self._database.rows(due.limit(10))):
            unclaimed = outbox.update().filter_by(id=event.id, attempts=event.attempts)
            if self._database.write(unclaimed.values(due=until, attempts=event.attempts + 1)):
                return event
        return None

    def abandon_if_older_than(self, moment: datetime) -> None:
        """For a server with no webhook. Until then it may only have been started without its settings."""
        if self._database.rows(sa.select(outbox.c.id).where(outbox.c.at < moment).limit(1)):
            with self._database.transaction() as connection:
                connection.execute(flags.delete().filter_by(name=WANTED))
                connection.execute(outbox.delete())

    def put_off(self, event: Event, until: datetime) -> None:
        self._database.write(outbox.update().filter_by(id=event.id).values(due=until))

    def delivered(self, event: Event) -> None:
        self._database.write(outbox.delete().filter_by(id=event.id))
