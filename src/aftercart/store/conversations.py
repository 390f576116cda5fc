"""Who owns a conversation, what was said in it, and each turn's answer."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from aftercart.domain.values import Value
from aftercart.errors import WrongCustomer
from aftercart.store.database import Database, upsert
from aftercart.store.tables import actions, conversations, messages, turns

_HEAD = sa.select(*conversations.c["customer", "last_turn", "language", "guest_of"]).where(
    conversations.c.id == sa.bindparam("id")
)
_ANSWER = sa.select(turns.c.document).where(
    turns.c.conversation == sa.bindparam("conversation"), turns.c.message_id == sa.bindparam("message")
)


class Message(Value):
    role: Literal["customer", "agent", "staff"]
    text: str
    at: datetime


class Head(NamedTuple):
    customer: str | None = None
    last_turn: str | None = None
    language: str = "en"
    guest_of: str | None = None
    """The customer whose order a guest has identified here."""

    def admit(self, customer: str | None) -> None:
        """A guest's conversation passes to the customer who signs in. After that it is theirs alone."""
        if self.customer not in (None, customer) or (customer and self.guest_of not in (None, customer)):
            raise WrongCustomer("This conversation belongs to another customer. Use a new conversation id.")


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def head(self, conversation: str) -> Head:
        rows = self._database.rows(_HEAD, id=conversation)
        return Head(*rows[0]) if rows else Head()

    def answer_to(self, conversation: str, message_id: str) -> dict[str, Any] | None:
        rows = self._database.rows(_ANSWER, conversation=conversation, message=message_id)
        return rows[0].document if rows else None

    def turn(self, turn_id: str) -> dict[str, Any] | None:
        rows = self._database.rows(sa.select(turns.c.document).where(turns.c.id == turn_id))
        return rows[0].document if rows else None

    def turns(self, conversation: str) -> list[dict[str, Any]]:
        query = sa.select(turns.c.document).where(turns.c.conversation == conversation)
        return [row.document for row in self._database.rows(query.order_by(turns.c.at, sa.literal_column("rowid")))]

    def transcript(self, conversation: str, skip: int = 0) -> list[Message]:
        query = sa.select(messages.c.role, messages.c.text, messages.c.at).order_by(messages.c.id).offset(skip)
        rows = self._database.rows(query.where(messages.c.conversation == conversation))
        return [Message.model_validate(row._asdict()) for row in rows]

    def record(
        self,
        conversation: str,
        head: Head,
        *,
        message_id: str | None,
        said: Sequence[Message],
        document: dict[str, Any],
        told: Mapping[str, str],
    ) -> None:
        """One transaction, so an action counts as told exactly when the transcript tells of it."""
        with self._database.transaction() as connection:
            upsert(connection, conversations, [{"id": conversation, **head._asdict()}])
            connection.execute(messages.insert(), [dict(message, conversation=conversation) for message in said])
            turn = {"id": head.last_turn, "conversation": conversation, "message_id": message_id, "at": said[-1].at}
            connection.execute(turns.insert(), turn | {"document": document})
            for action_id, status in told.items():
                heard = (actions.c.id == action_id, actions.c.status == status, actions.c.conversation == conversation)
                connection.execute(actions.update().where(*heard).values(told=True))
