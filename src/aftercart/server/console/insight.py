"""The dashboard, traces, the review queue and prompt versions."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from aftercart.errors import NotFound
from aftercart.server.api.learning import Days, trace
from aftercart.server.api.shapes import AnId, Position
from aftercart.server.console.charts import charts_of
from aftercart.server.console.frame import ROWS, AFrame
from aftercart.server.console.paths import paths_of
from aftercart.server.console.work import Search

router = APIRouter(prefix="/console", include_in_schema=False)

_CONTEXT = 8


@router.get("")
def dashboard_page(frame: AFrame, days: Days = 14) -> HTMLResponse:
    report = frame.service.agent.report(days)
    return frame.show("dashboard", report=report, days=days, charts=charts_of(report))


@router.get("/traces/{id}")
def trace_page(trace_id: AnId, frame: AFrame) -> HTMLResponse:
    agent, conversations = frame.service.agent, frame.service.services.conversations
    turn, review = trace(trace_id, frame.service), agent.reviews.get(trace_id)
    said = conversations.said_in(review.conversation, trace_id)
    drawings, branches = paths_of(turn.steps, agent.graph)
    return frame.show("trace", turn=turn, review=review, entries=said, drawings=drawings, branches=branches)


@router.get("/reviews")
def reviews_page(frame: AFrame, intent: Search = "", labelled: bool = False, offset: Position = 0) -> HTMLResponse:
    services = frame.service.services
    reviews = services.reviews.labelled(ROWS, offset) if labelled else services.reviews.waiting(ROWS, offset, intent)
    said = {it.trace_id: services.conversations.said_in(it.conversation, it.trace_id) for it in reviews}
    return frame.show("reviews", reviews=reviews, said=said, intent=intent, labelled=labelled, offset=offset)


@router.get("/reviews/{id}")
def review_page(trace_id: AnId, frame: AFrame) -> HTMLResponse:
    desk, conversations = frame.service.agent.reviews, frame.service.services.conversations
    review = desk.get(trace_id)
    said = conversations.said_in(review.conversation, trace_id)
    if not (said or review.example):
        raise NotFound(f"There is no trace {trace_id}.")
    return frame.show(
        "review",
        review=review,
        entries=conversations.entries(review.conversation, _CONTEXT, before=said[-1].id + 1) if said else [],
        example=(review.example or "") if review.reviewed_at else desk.suggested_example(trace_id),
        intents=desk.intents,
        taken_for=turn.topic if (turn := frame.service.agent.trace(trace_id)) else review.intent,
        following=next((it.trace_id for it in desk.waiting(2) if it.trace_id != trace_id), None),
    )


@router.get("/prompts")
def prompts_page(frame: AFrame) -> HTMLResponse:
    agent = frame.service.agent
    return frame.show("prompts", versions=agent.prompts.versions(), report=agent.report())
