"""What a trace says beyond the steps' names: each one's decision and reason, and why the turn deserves a look."""

from typing import get_args

from aftercart.domain.actions import Action
from aftercart.domain.orders import Order
from aftercart.domain.terms import ApprovalReason, Proposal
from aftercart.nodes.services import Changes
from aftercart.state.commands import Command, Reading, Remark, Start
from aftercart.state.outcomes import Outcome
from aftercart.state.router import RouterState, Work
from aftercart.state.spending import Flag
from aftercart.state.trace import Step
from aftercart.state.turns import Result

LOW_CONFIDENCE = 0.5
_UNSERVED = ("shop_unavailable", "no_answer", "not_offered", "no_such_request", "not_made", "expired")
_TOOL_FAULTS = ("timeout", "unavailable", "circuit_open", "internal")


def explain(step: Step, changes: Changes) -> None:
    """Codes and ids only, since logs and spans carry some of this."""
    match changes:  # by type, since a plug-in may use the same names for things of its own
        case {"outcome": Outcome() as outcome}:
            step.decision, step.result = outcome.status, outcome.code
            fault = outcome.facts.get("error") if outcome.code == "shop_unavailable" else None
            step.reason = ", ".join(_reasons(outcome)) or fault
        case {"proposal": Proposal() as proposal}:
            step.decision = f"propose {proposal.terms.kind}"
            step.reason = ", ".join(proposal.approval) or "within policy"
        case {"record": Action() as action}:
            step.decision = f"action {action.id} is {action.status}"
            step.reason = action.failure.code if action.failure else action.decided_by and f"by {action.decided_by}"
        case {"found": Order() as order}:
            step.decision = f"order {order.id}"
            step.reason = order.stage + (", the likeliest" if changes.get("guessed") else "")
        case {"work": Work() as work} if step.name == "plan":
            step.decision = ", ".join(f"run {job.intent}" for job in work.queue) or "nothing to run"
        case {"work": Work() as work} if step.name.startswith(("understand", "receive")) and work.reading.commands:
            step.decision, step.reason = _understood(work.reading, given=step.name == "receive")


def _reasons(outcome: Outcome) -> tuple[str, ...]:
    given = outcome.facts.get("approval")
    return tuple(it for it in given if it in get_args(ApprovalReason)) if isinstance(given, list) else ()


def _understood(reading: Reading, *, given: bool) -> tuple[str, str]:
    def name(command: Command) -> str:
        if isinstance(command, Start):
            return f"start {command.intent}"
        return command.kind if isinstance(command, Remark) else command.do

    local = f"confidence {reading.confidence:.2f}"
    return ", ".join(
        map(name, reading.commands)
    ), "given, not read" if given else local if reading.by == "local" else "the LLM"


def result_of(intent: str, outcome: Outcome) -> Result:
    return Result(
        intent=intent,
        **outcome.model_dump(include={"status", "code", "order"}),
        approval=_reasons(outcome),
        unserved=outcome.offers_staff or outcome.code in _UNSERVED,
    )


def flags_of(state: RouterState, steps: list[Step]) -> list[Flag]:
    work = state.work
    misread = work.readable and state.memory.misses > work.misses_before
    unsure = work.reading.by == "local" and work.reading.confidence < LOW_CONFIDENCE
    rules: dict[Flag, bool] = {
        "low_confidence": unsure or (misread and "unclear" in work.intents),
        "loop": misread and state.memory.misses > 1,
        "tool_failed": any(step.graph == "tools" and step.result in _TOOL_FAULTS for step in steps),
    }
    return [*work.flags, *(flag for flag, holds in rules.items() if holds)]
