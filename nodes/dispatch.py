"""Send the next job to its capability, with only what that customer or guest is entitled to."""

from typing import Any

from langchain_core.messages import HumanMessage
from langgraph.types import Send

from aftercart.nodes.party import Party
from aftercart.nodes.services import Services
from aftercart.state.commands import Claims
from aftercart.state.memory import Task
from aftercart.state.router import Job, RouterState
from aftercart.state.slots import WordSlots

_QUOTED = 300


def route_job(state: RouterState, services: Services, otherwise: str) -> Send | str:
    if not state.work.queue:
        return otherwise
    job, memory = state.work.queue[0], state.memory
    if job.action:
        return Send(job.intent, {"customer": state.acting_for, "action": job.action, "pause": job.pause})
    task = next((task for task in memory.agenda if task.id == job.task), None)
    given: dict[str, Any] = {"customer": state.owner, "confirmed": job.confirmed, "pause": False}
    given["language"] = memory.language
    if task:
        given |= task.slots.given() | {"focus": task.order or memory.focus, "chosen": task.order is not None}
    if job.intent == "human_agent":
        return Send(job.intent, given | {"why": job.reason or "requested", "brief": _brief(job, state, services)})
    if job.intent in ("policy_question", "open_question"):
        given |= _for_a_model(task, state)
    if (
        state.owner
        or task is None
        or (services.needs[job.intent] == "nobody" and not _reads_orders(task, state, services))
    ):
        return Send(job.intent, given)
    return _for_guest(task, given, state, services)


def _for_a_model(task: Task | None, state: RouterState) -> dict[str, Any]:
    work, memory = state.work, state.memory
    whole = task is not None and task.slots.words == work.text and len(work.reading.commands) == 1
    talk = {
        "in_hand": [
            {"intent": t.intent, "order": t.order} | t.slots.without(WordSlots).given()
            for t in memory.agenda
            if t.intent != "open_question"
        ],
        "said_before": [m.text[: 2 * _QUOTED] for m in state.messages[:-1] if isinstance(m, HumanMessage)][-3:],
        "product": next(iter(memory.items), None),
        "just_listed": memory.just_listed,
        "last_reply": memory.answered,
        "message": None if task is None or (work.text or "") in task.slots.words else work.text,
    }
    return {
        "deadline": work.deadline,
        "prompts": work.prompts,
        "shareable": not work.reading.overriding,
        "routed": whole and work.reading.by == "llm" and not (memory.question or memory.focus),
        "talk": talk,
    }


def _reads_orders(task: Task, state: RouterState, services: Services) -> bool:
    """A stranger may ask about products. The same question from a known guest sees what they have a right to."""
    if task.intent != "open_question":
        return False
    says_who = any(state.work.proof.model_dump(include=set(Claims.model_fields)).values())
    return bool(task.slots.account or task.slots.order or says_who or Party.of(state, services).access)


def _for_guest(task: Task, given: dict[str, Any], state: RouterState, services: Services) -> Send:
    party, changes = Party.of(state, services), services.capabilities[task.intent]
    beyond_the_order = task.slots.account or task.slots.use_default or task.slots.like_order is not None
    whole_account = services.needs[task.intent] == "account" or (beyond_the_order and task.intent != "open_question")
    order = _order_meant(task, state.memory.focus, party)
    access = party.access_to(None if whole_account else order)
    if access is None or (changes and not access.verified):
        proof = state.work.proof.model_dump(include={"code", "resend"})
        wanted = {"order": order, "whole_account": whole_account, "changes": changes, "language": given["language"]}
        return Send("verify_guest", dict(state.memory.claims) | proof | wanted)
    given |= {"customer": access.customer, "masked": not access.verified}
    if access.order_id:
        given |= {"order": access.order_id, "described": None, "every_order": False, "only_order": True}
    return Send(task.intent, given)


def _order_meant(task: Task, focus: str | None, party: Party) -> str | None:
    """A guest's orders cannot be searched, so it is the one that they gave or the one in hand."""
    described = task.slots.described
    if (order := task.slots.order or task.order) or (described and described.other_than):
        return order
    return focus or next((access.order_id for access in party.access if access.order_id), None)


def _brief(job: Job, state: RouterState, services: Services) -> dict[str, Any]:
    tasks = [task for task in state.memory.agenda if task.intent != "human_agent"]
    return {
        "about": job.about,
        "guest": [a.model_dump(include={"customer", "order_id", "verified"}) for a in Party.of(state, services).access],
        "profile": dict(state.work.profile),
        "open": [
            {"intent": t.intent, "order": t.order or t.slots.order, "changes": services.capabilities[t.intent]}
            for t in tasks
        ],
        "summary": [dict(event) for event in state.memory.summary],
        "recent": [message.text[:_QUOTED] for message in state.messages if isinstance(message, HumanMessage)][-3:],
    }
