"""Traces, figures, the review queue and prompt versions."""

from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from aftercart.errors import NotFound
from aftercart.learning.prompts import Version
from aftercart.learning.report import MAX_DAYS, Report
from aftercart.learning.retraining import Retraining
from aftercart.learning.reviews import Label
from aftercart.server.access import STAFF_ONLY, AMember, AnAdmin
from aftercart.server.api.shapes import AnId, APage, Body, Name
from aftercart.server.service import TheService
from aftercart.state.turns import Turn
from aftercart.store.reviews import Review

router = APIRouter(prefix="/v1", tags=["staff"], dependencies=[STAFF_ONLY])

Days = Annotated[int, Query(ge=1, le=MAX_DAYS)]


class Share(Body):
    percent: int = Field(ge=0, le=100, description="0 rolls it back.")


class Retrained(BaseModel):
    message: str
    result: Retraining


@router.get("/traces/{id}")
def trace(trace_id: AnId, service: TheService) -> Turn:
    if (turn := service.agent.trace(trace_id)) is None:
        raise NotFound(f"There is no trace {trace_id}.")
    return turn


@router.get("/report")
def report(service: TheService, days: Days = 30) -> Report:
    return service.agent.report(days)


@router.get("/reviews")
def reviews(page: APage, service: TheService) -> list[Review]:
    """The turns that wait for a label, newest first."""
    return service.agent.reviews.waiting(page.limit, page.offset)


@router.delete("/reviews", status_code=204)
def dismiss(admin: AnAdmin, service: TheService, intent: Name | None = None) -> None:
    """Empties the queue, or one intent's part of it."""
    service.agent.reviews.dismiss(intent)


@router.put("/reviews/{id}")
def label(trace_id: AnId, body: Label, member: AMember, service: TheService) -> Review:
    """Any turn can be labelled, and labelled again."""
    return service.agent.reviews.label(trace_id, body.intent, body.cause, by=member.name, example=body.example)


@router.get("/examples")
def examples(service: TheService) -> Iterable[dict[str, Any]]:
    """The labelled examples, as JSON Lines."""
    yield from service.agent.reviews.export()


@router.post("/retraining")
def retrain(admin: AnAdmin, service: TheService) -> Retrained:
    """Answers when the regression set has been run, which takes up to a minute."""
    result = service.agent.reviews.retrain()
    return Retrained(message=result.summary, result=result)


@router.get("/prompts")
def prompts(service: TheService) -> list[Version]:
    return service.agent.prompts.versions()


@router.put("/prompts/{id}", status_code=204)
def release(name: AnId, body: Share, admin: AnAdmin, service: TheService) -> None:
    if body.percent:
        service.agent.prompts.release(name, body.percent, by=admin.name)
    else:
        service.agent.prompts.roll_back(name, by=admin.name)
