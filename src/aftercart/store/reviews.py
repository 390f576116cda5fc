"""The review queue: turns that somebody should look at, and what staff said of them."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any, Literal

import sqlalchemy as sa

from aftercart.domain.values import Value
from aftercart.store import tickets
from aftercart.store.database import Database, upsert
from aftercart.store.tables import reviews

Cause = Literal["misunderstood", "missing_knowledge", "policy", "wording", "shop_or_model_fault", "nothing_wrong"]

REPEATS_WITHIN = timedelta(days=1)
_NO_PATTERN = ("human_agent", "smalltalk")


class Review(Value):
    trace_id: str
    conversation: str
    customer: str | None = None
    intent: str
    """What the agent took it for."""
    reasons: tuple[str, ...] = ()
    """The turn's flags, `unhelpful` and `handed_off`. None if staff picked the turn themselves."""
    at: datetime
    reviewed_at: datetime | None = None
    reviewed_by: str | None = None
    label: str | None = None
    """The right intent."""
    cause: Cause | None = None
    example: str | None = None
    """The message as a training example and a regression case, without the customer's details."""
    learned_at: datetime | None = None


_ALL = sa.select(*(reviews.c[field] for field in Review.model_fields))
_OPEN = reviews.c.reviewed_at.is_(None)
_LESSONS_VERSION = sa.select(sa.func.count(), sa.func.max(reviews.c.learned_at)).where(
    reviews.c.learned_at.is_not(None)
)


class Reviews:
    def __init__(self, database: Database, repeats: int) -> None:
        self._database, self._repeats = database, repeats

    def get(self, trace_id: str) -> Review | None:
        return next(iter(self._read(_ALL.filter_by(trace_id=trace_id))), None)

    def waiting(self, limit: int | None = None, offset: int = 0, intent: str | None = None) -> list[Review]:
        """Newest first."""
        query = _ALL.where(_OPEN).order_by(reviews.c.at.desc()).limit(limit).offset(offset)
        return self._read(query.filter_by(intent=intent) if intent else query)

    def labelled(self, limit: int | None = None, offset: int = 0) -> list[Review]:
        """Newest first."""
        return self._read(_ALL.where(~_OPEN).order_by(reviews.c.reviewed_at.desc()).limit(limit).offset(offset))

    def about(self, customer: str) -> list[Review]:
        return self._read(_ALL.filter_by(customer=customer))

    def add(self, connection: sa.Connection, review: Review) -> None:
        """A turn is queued once, with all its reasons. One that staff have labelled stays labelled."""
        this = reviews.c.trace_id == review.trace_id
        if (earlier := connection.scalar(sa.select(reviews.c.reasons).where(this))) is None:
            connection.execute(reviews.insert(), dict(review))
            self._report_repeats(connection, review)
        else:
            connection.execute(reviews.update().where(this).values(reasons=sorted({*earlier, *review.reasons})))

    def retract(self, connection: sa.Connection, trace_id: str, reason: str) -> None:
        this = (reviews.c.trace_id == trace_id, _OPEN)
        left = [
            other for other in connection.scalar(sa.select(reviews.c.reasons).where(*this)) or () if other != reason
        ]
        connection.execute((reviews.update().values(reasons=left) if left else reviews.delete()).where(*this))

    def dismiss(self, intent: str | None) -> int:
        waiting = reviews.delete().where(_OPEN)
        return self._database.write(waiting.filter_by(intent=intent) if intent else waiting)

    def save(self, review: Review) -> None:
        """Whatever was learned from an earlier label of this turn stops applying."""
        with self._database.transaction() as connection:
            upsert(connection, reviews, [dict(review) | {"lesson": sa.JSON.NULL, "learned_at": None}])

    def lessons_version(self) -> tuple[Any, ...]:
        return tuple(self._database.rows(_LESSONS_VERSION)[0])

    def lessons(self) -> Iterator[tuple[str, dict[str, float]]]:
        """Each example in force, and how it moves each label."""
        query = sa.select(reviews.c.example, reviews.c.lesson).where(reviews.c.learned_at.is_not(None))
        return ((example, lesson) for example, lesson in self._database.rows(query))

    def learn(self, lessons: Mapping[Review, Mapping[str, float]], now: datetime) -> None:
        """Replace those in force. A turn that was labelled again meanwhile is left out."""
        with self._database.transaction() as connection:
            connection.execute(reviews.update().where(reviews.c.learned_at.is_not(None)).values(learned_at=None))
            for review, lesson in lessons.items():
                same = reviews.update().filter_by(trace_id=review.trace_id, label=review.label, example=review.example)
                connection.execute(same.values(lesson=lesson, learned_at=now))

    def _report_repeats(self, connection: sa.Connection, review: Review) -> None:
        """Conversations are counted, not turns, so that one customer cannot raise it alone."""
        if review.intent in _NO_PATTERN or not (last := tickets.quiet_since(connection, review.intent)):
            return
        since = max(last, review.at - REPEATS_WITHIN)
        alike = sa.select(reviews.c.conversation).where(reviews.c.intent == review.intent, reviews.c.at > since, _OPEN)
        if len(connection.execute(alike.distinct().limit(self._repeats)).all()) >= self._repeats:
            summary = f"{self._repeats} conversations about {review.intent} were queued for review within a day."
            tickets.add(connection, "", None, "repeats", summary, review.at, intent=review.intent)

    def _read(self, query: sa.Executable) -> list[Review]:
        return [Review.model_validate(row._asdict()) for row in self._database.rows(query)]
