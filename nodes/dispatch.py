"""Plan the turn, run one capability at a time, and collect what each hands back."""

from collections.abc import Container
from typing import Any

from langgraph.types import Send

from aftercart.nodes.agenda import Agenda
from aftercart.nodes.services import Changes, Services, conversation_id
from aftercart.state.memory import MAX_TASKS, Memory, Question, Task
from aftercart.state.outcomes import Note, Outcome
from aftercart.state.router import Job, RouterState, Work
from aftercart.state.slots import OrderSlots

PATIENCE = 4
"""How many messages in a row may pass a question by before it is set aside."""


def plan(state: RouterState, services: Services) -> Changes:
    work, memory = state.work, state.memory
    jobs = _to_settle(state.owner, services, ())
    # The yes was taken already: by a worker that died before replying, or in another conversation.
    if memory.question and (taken := services.ledger.get(memory.question.proposal or "")):
        memory = memory.but(agenda=tuple(task for task in memory.agenda if task != memory.asking), question=None)
        jobs = list(dict.fromkeys([*jobs, Job(intent=taken.capability, action=taken.id)]))
    agenda = Agenda(memory, state.owner, services)
    agenda.apply(work.reading.commands)
    asking, question = agenda.asking, memory.question
    if asking and question and work.readable and asking.id not in agenda.touched and question.ignored >= PATIENCE:
        del agenda.tasks[asking.id]
        agenda.notes.append(Note(code="set_aside", facts={"intent": asking.intent, "order": asking.order}))
    tasks = agenda.in_order()
    jobs += [Job(intent=t.intent, task=t.id, confirmed=agenda.confirmed if t == asking else None) for t in tasks]
    # After "cancel 4410 and 4423", "the second one" is 4423.
    named = tuple(t.slots.order for t in tasks if t.slots.order and t.id in agenda.touched)
    memory = memory.but(listed=named if len(named) > 1 else memory.listed, items=agenda.items)
    return {
        "memory": memory.but(agenda=tasks, focus=agenda.focus, language=work.reading.language or memory.language),
        "work": work.but(
            intents=tuple(dict.fromkeys(agenda.intents)),
            told=(*work.told, *agenda.notes),
            touched=tuple(agenda.touched),
            ended=dict.fromkeys(agenda.withdrawn, "withdrawn"),
            queue=tuple(jobs),
        ),
    }


def _to_settle(customer: str | None, services: Services, told: Container[str | None]) -> list[Job]:
    actions = [services.writes.expire(a) for a in services.ledger.untold(conversation_id()) if a.customer == customer]
    return [Job(intent=a.capability, action=a.id) for a in actions if a.status != "waiting" and a.id not in told]


def route_job(state: RouterState, otherwise: str) -> Send | str:
    if not state.work.queue:
        return otherwise
    job = state.work.queue[0]
    given: dict[str, Any] = {
        "customer": state.owner,
        "confirmed": job.confirmed,
        "action": job.action,
        "pause": job.pause,
    }
    for task in state.memory.agenda:
        if task.id == job.task:
            given |= task.slots.given() | {"focus": task.order or state.memory.focus, "chosen": task.order is not None}
    return Send(job.intent, given)


def collect(state: RouterState, services: Services) -> Changes:
    assert state.outcome is not None, "every path through a capability ends in an outcome"
    outcome, memory, (job, *queue) = state.outcome, state.memory, state.work.queue
    work = state.work.but(queue=tuple(queue))
    if outcome.action and outcome.ended:
        work = work.but(ended=work.ended | {outcome.action: outcome.ended})
    if job.pause:
        # Staff resumed the thread, so no plan has run.
        reopened = [Job(intent=task.intent, task=task.id) for task in memory.agenda]
        work = work.but(queue=(*_to_settle(state.owner, services, work.ended), *reopened))
    elif job.confirmed:
        # Submitting a change may have withdrawn one that it replaces.
        accounted_for = [*work.ended, outcome.action, *(queued.action for queued in work.queue)]
        work = work.but(queue=(*_to_settle(state.owner, services, accounted_for), *work.queue))
    task = next((task for task in memory.agenda if task.id == job.task), None)
    if outcome.ask and task:
        memory, work = _keep_open(task, outcome, memory, work, services)
    else:
        memory, work = _close(task, outcome, memory, work)
    return {"memory": memory, "work": work, "outcome": None}


def _said(outcome: Outcome) -> tuple[Note, ...]:
    return (*outcome.notes, Note(code=outcome.code, facts=outcome.facts))


def _remember(task: Task | None, outcome: Outcome, memory: Memory) -> Memory:
    if outcome.listed or (outcome.ask and outcome.ask.about == "order"):
        memory = memory.but(listed=outcome.listed, focus=None)
    if task:
        memory = memory.but(last_intent=task.intent, refused=outcome.status == "refused")
    return memory.but(focus=outcome.order or memory.focus)


def _close(task: Task | None, outcome: Outcome, memory: Memory, work: Work) -> tuple[Memory, Work]:
    first_id = max((other.id for other in memory.agenda), default=0) + 1
    new = [Task(id=first_id + n, intent=start.intent, slots=start.slots) for n, start in enumerate(outcome.then)]
    agenda = (*new, *(other for other in memory.agenda if other != task))[:MAX_TASKS]
    jobs = [Job(intent=task.intent, task=task.id) for task in new]
    queue = tuple(job for job in (*jobs, *work.queue) if job.action or any(job.task == t.id for t in agenda))
    work = work.but(told=(*work.told, *_said(outcome)), queue=queue, touched=(*work.touched, *(t.id for t in new)))
    address = task.slots.address if task and task.slots.address else memory.address
    return _remember(task, outcome, memory).but(agenda=agenda, address=address), work


def _keep_open(task: Task, outcome: Outcome, memory: Memory, work: Work, services: Services) -> tuple[Memory, Work]:
    """One question is put at a time. Lookups still run after it; other changes wait their turn."""
    assert outcome.ask is not None
    if work.question:
        return memory, work
    before = memory.question
    again = before is not None and before.task == task.id and task.id not in work.touched
    ignored = before.ignored + work.readable if before and again else 0
    doubts = any(note.code in ("pause", "hesitate", "not_offered") for note in work.told)
    doubted = before is not None and again and (doubts or before.doubted)
    history = {"asked_at": services.clock(), "ignored": ignored, "doubted": doubted}
    question = Question.model_validate(dict(outcome.ask, task=task.id, code=outcome.code, **history))
    if work.text is None and question.proposal:
        # Staff set this turn off, so the customer's next yes may answer what was on their screen before it.
        seen = before if before and again and before.proposal else None
        question = seen or question.model_copy(update={"proposal": "not yet seen"})
    others = tuple(other for other in memory.agenda if other != task)
    if outcome.order:
        task = task.model_copy(update={"order": outcome.order, "slots": task.slots.without(OrderSlots)})
    queue = tuple(job for job in work.queue if job.task in work.touched and not services.capabilities[job.intent])
    # After a lookup in passing, "it" is still the order that was looked up.
    remembered = _remember(task, outcome, memory)
    memory = remembered.but(focus=memory.focus) if again and not outcome.listed else remembered
    return memory.but(agenda=(task, *others)), work.but(question=question, asking=_said(outcome), queue=queue)
