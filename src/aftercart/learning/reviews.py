"""Staff's side of the review queue: from a bad turn to a label, and from labels to a better classifier."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from aftercart.domain.cards import without_cards
from aftercart.domain.values import Value
from aftercart.errors import InvalidInput, NotFound
from aftercart.files import check_ids, validate
from aftercart.home import Home
from aftercart.learning.examples import example_from
from aftercart.learning.regression import intents_of
from aftercart.learning.retraining import Retraining, retrain
from aftercart.nodes.receive import unreadable
from aftercart.state.turns import Turn
from aftercart.store import figures
from aftercart.store.figures import Tally
from aftercart.store.reviews import Cause, Review

MAX_EXAMPLE = 500


class Label(Value):
    intent: str = Field(max_length=100, description="What the customer was asking for.")
    cause: Cause
    example: str | None = Field(
        default=None,
        max_length=MAX_EXAMPLE,
        description="The message as a training example. Left out, it is the suggested one. Empty, there is none.",
    )


class ReviewDesk:
    def __init__(self, home: Home) -> None:
        self._home, self._services, self._reviews = home, home.services, home.services.reviews

    @property
    def intents(self) -> list[str]:
        """Those that a label can give."""
        return intents_of(self._services)

    def waiting(self, limit: int | None = None, offset: int = 0, intent: str | None = None) -> list[Review]:
        return self._reviews.waiting(limit, offset, intent)

    def dismiss(self, intent: str | None = None) -> int:
        """Empty the queue, or one intent's part of it, as after an outage. The traces keep their flags."""
        return self._reviews.dismiss(intent)

    def get(self, trace_id: str) -> Review:
        """Any turn can be reviewed, whether or not it was queued."""
        return self._reviews.get(trace_id) or self._unqueued(trace_id)[0]

    def rate(self, trace_id: str, *, helpful: bool) -> None:
        services, (review, turn) = self._services, self._unqueued(trace_id)
        with services.database.transaction() as connection:
            if (before := services.conversations.rate(connection, trace_id, helpful=helpful)) == helpful:
                return
            change = {"helpful": helpful - (before is True), "unhelpful": (not helpful) - (before is False)}
            figures.add(connection, Tally(services.day_of(review.at), turn.versions.prompts, turn.topic, change))
            if helpful:
                self._reviews.retract(connection, trace_id, "unhelpful")
            else:
                self._reviews.add(connection, review.model_copy(update={"reasons": ("unhelpful",)}))

    def suggested_example(self, trace_id: str) -> str:
        """Empty if the message means nothing by itself, as an answer to a question or a button does."""
        return example_from(self.get(trace_id), self._services)[:MAX_EXAMPLE]

    def label(self, trace_id: str, intent: str, cause: Cause, *, by: str, example: str | None = None) -> Review:
        check_ids(by=by)
        given = validate(Label, {"intent": intent, "cause": cause, "example": example}, "The label")
        if given.intent not in self.intents:
            raise InvalidInput(f"The intent must be one of {', '.join(self.intents)}.")
        if given.example and unreadable(given.example):
            raise InvalidInput("The example must be plain text.")
        review = self.get(trace_id)
        text = self.suggested_example(trace_id) if given.example is None else without_cards(given.example)
        said = {"label": given.intent, "cause": given.cause, "example": " ".join(text.split()) or None}
        signed = {"reviewed_by": by, "reviewed_at": self._services.clock(), "learned_at": None}
        review = review.model_copy(update=said | signed)
        self._reviews.save(review)
        return review

    def retrain(self) -> Retraining:
        """Learn from every label, and keep the result unless the regression set gets worse."""
        with self._home.locks.hold("training"):
            return retrain(self._services)

    def export(self) -> Iterator[dict[str, Any]]:
        """Each labelled example, oldest first."""
        for review in (review for review in reversed(self._reviews.labelled()) if review.example):
            about = {"cause": review.cause, "taken_for": review.intent, "at": review.at.isoformat()}
            yield {"text": review.example, "intent": review.label} | about

    def _unqueued(self, trace_id: str) -> tuple[Review, Turn]:
        conversations = self._services.conversations
        if (place := conversations.place_of(trace_id)) is None:
            raise NotFound(f"There is no trace {trace_id}.")
        turn, head = Turn.model_validate(conversations.turn(trace_id)), conversations.head(place[0])
        ids = {"trace_id": trace_id, "conversation": head.id, "customer": head.about}
        return Review(**ids, intent=turn.topic, at=place[1]), turn
