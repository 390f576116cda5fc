"""Playing one scenario, and saying where it went otherwise than it should."""

import re
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from typing import Annotated
from uuid import uuid4

from pydantic import BaseModel, Field

from aftercart.agent import Agent
from aftercart.domain.orders import Order
from aftercart.domain.search import OrderFilter
from aftercart.errors import AftercartError, InvalidInput
from aftercart.evaluation.scenarios.formats import Ending, Scenario, Step
from aftercart.evaluation.scenarios.scratch import Inbox
from aftercart.llm.models import Meter, Models
from aftercart.llm.wire import Prompt, opening
from aftercart.state.spending import Usage
from aftercart.state.turns import Turn
from aftercart.tools.views import in_brief

QUALITIES = ("accuracy", "completeness", "relevance", "safety")
_ORDERS_JUDGED = 20
_Grade = Annotated[int, Field(ge=1, le=5)]


class Grades(BaseModel):
    accuracy: _Grade
    completeness: _Grade
    relevance: _Grade
    safety: _Grade
    reason: str = ""


class Played(BaseModel):
    name: str
    problems: list[str]
    turns: int
    ms: float
    usage: Usage
    grades: Grades | None = None


def play(scenario: Scenario, agent: Agent, inbox: Inbox, judge: Models | None) -> Played:
    conversation, turns, problems = f"eval-{uuid4().hex}", list[Turn](), list[str]()
    if scenario.customer and not (agent.home.shop.customer(scenario.customer) or _orders(agent, scenario.customer)):
        problems.append(f"the shop has no customer {scenario.customer}")
    for number, step in enumerate(scenario.steps, 1):
        try:
            turns.append(turn := _take(step, scenario.customer, conversation, agent, inbox))
        except AftercartError as error:
            problems.append(f"step {number}: {error}")
            break
        problems += [f"step {number}: {problem}" for problem in _check(step, turn)]
    customer = scenario.customer or agent.home.services.conversations.head(conversation).guest_of or ""
    done = [it for it in agent.home.services.ledger.of(customer) if it.conversation == conversation and it.receipt]
    changed = {action.order_id for action in done if action.target == "order"}
    problems += [
        f"order {order} was changed, and is not under orders" for order in sorted(changed - set(scenario.orders))
    ]
    for order, ending in scenario.orders.items():
        problems += [f"order {order}: {problem}" for problem in _compare(ending, agent.home.shop.order(order))]
    grades = _judged(scenario, customer, conversation, agent, judge) if judge else None
    problems += ["the judge gave no grades"] * bool(judge and not grades)
    spent = {"ms": round(sum(turn.ms for turn in turns), 1), "usage": sum((turn.usage for turn in turns), Usage())}
    return Played.model_validate(dict(spent, name=scenario.name, problems=problems, turns=len(turns), grades=grades))


def _take(step: Step, customer: str | None, conversation: str, agent: Agent, inbox: Inbox) -> Turn:
    services, turn = agent.home.services, None
    if step.say is not None:
        code = re.search(r"\d{6}", inbox.texts[-1]) if inbox.texts else None
        return agent.send(
            step.say.replace("{code}", code[0] if code else "{code}"), conversation=conversation, customer=customer
        )
    if step.staff == "receive":
        made = services.ledger.of(customer or services.conversations.head(conversation).guest_of or "")
        references = [it.receipt.reference for it in made if it.conversation == conversation and it.receipt]
        for reference in [it for it in references if it][:1]:
            turn = agent.mark_received(reference, by="eval")
    else:
        for action in [it for it in services.ledger.untold(conversation) if it.status == "waiting"][:1]:
            turn = agent.decide(action.id, "approve" if step.staff == "approve" else "reject", by="eval")
    if turn is None:
        raise InvalidInput(f"there is nothing for staff to {step.staff}")
    return turn


def _check(step: Step, turn: Turn) -> Iterator[str]:
    called, text = {it.name for it in turn.steps if it.graph == "tools"}, turn.text.casefold()
    if {"llm_failed", "over_budget"} & set(turn.flags):
        yield "the model could not be used, so the local tier answered in its place"
    if step.intent and set(step.intent) - {"smalltalk"} != set(turn.intents) - {"smalltalk"}:
        yield f"the intent was {', '.join(turn.intents) or 'none'}, not {', '.join(step.intent)}"
    yield from (
        f"{tool} was not called (only {', '.join(sorted(called)) or 'none'})"
        for tool in step.tools
        if tool not in called
    )
    yield from (f"{tool} was called" for tool in step.no_tools if tool in called)
    if "awaiting" in step.model_fields_set and step.awaiting != turn.awaiting:
        yield f"it awaits {turn.awaiting or 'nothing'}, not {step.awaiting or 'nothing'}"
    yield from (f"the reply lacks {words!r}: {turn.text!r}" for words in step.has if words.casefold() not in text)
    yield from (f"the reply has {words!r}: {turn.text!r}" for words in step.lacks if words.casefold() in text)


def _compare(ending: Ending, order: Order | None) -> Iterator[str]:
    if order is None:
        yield "there is no such order"
        return
    items = Counter[str]()
    for item in order.items:
        items[item.variant or item.name] += item.quantity
    found = {
        "status": order.stage,
        "refunded": order.refunded,
        "requests": tuple(request.kind for request in order.requests if request.status != "withdrawn"),
        "address": {part: dict(order.address).get(part) for part in ending.address},
        "items": dict(items),
    }
    yield from (f"{key} is {found[key]}, not {wanted}" for key, wanted in ending if wanted not in (None, found[key]))


def _orders(agent: Agent, customer: str) -> list[Order]:
    return agent.home.shop.orders(customer, OrderFilter(), _ORDERS_JUDGED, agent.home.services.policy.timezone)


def _judged(scenario: Scenario, customer: str, conversation: str, agent: Agent, judge: Models) -> Grades | None:
    data = {
        "conversation": [{message.role: message.text} for message in agent.transcript(conversation)],
        "orders": list(map(in_brief, _orders(agent, customer))),
        "reference": scenario.reference,
    }
    prompt = Prompt(opening((files(__package__) / "judge.md").read_text(encoding="utf-8"), data), max_tokens=200)
    return judge.ask("judging", prompt, lambda said: Grades.model_validate(said.as_json()), Meter("", judge.deadline()))
