"""What a trace says beyond the steps' names: each one's decision and reason, and why the turn deserves a look."""

from aftercart.nodes.services import Changes
from aftercart.state.commands import Command, Reading, Remark, Start
from aftercart.state.outcomes import Outcome
from aftercart.state.router import RouterState
from aftercart.state.spending import Flag
from aftercart.state.trace import Step
from aftercart.state.turns import Result

LOW_CONFIDENCE = 0.5
_UNSERVED = ("shop_unavailable", "no_answer", "not_offered", "no_such_request", "not_made", "expired")
_TOOL_FAULTS = ("timeout", "unavailable", "circuit_open", "internal")


def explain(step: Step, changes: Changes) -> None:
    """Codes and ids only, since logs and spans carry some of this."""
    if outcome := changes.get("outcome"):
        step.decision, step.result = outcome.status, outcome.code
        step.reason = ", ".join(outcome.facts.get("approval") or ()) or outcome.facts.get("error")
    elif proposal := changes.get("proposal"):
        step.decision, step.reason = f"propose {proposal.terms.kind}", ", ".join(proposal.approval) or "within policy"
    elif action := changes.get("record"):
        step.decision = f"action {action.id} is {action.status}"
        step.reason = action.failure.code if action.failure else action.decided_by and f"by {action.decided_by}"
    elif order := changes.get("found"):
        step.decision, step.reason = (
            f"order {order.id}",
            f"{order.stage}{', the likeliest' * changes.get('guessed', 0)}",
        )
    elif step.name.startswith("understand") or (step.name == "receive" and changes["work"].reading.commands):
        step.decision, step.reason = _understood(changes["work"].reading, given=step.name == "receive")
    elif step.name == "plan":
        step.decision = ", ".join(f"run {job.intent}" for job in changes["work"].queue) or "nothing to run"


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
        approval=outcome.facts.get("approval") or (),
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
