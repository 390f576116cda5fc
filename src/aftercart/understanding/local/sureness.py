"""How far the local reading can be trusted. The classifier knows what is asked for, but not what was missed."""

import re

from aftercart.state.commands import Command, Decline, Drop, Remark, Start, Update
from aftercart.state.slots import Slots
from aftercart.understanding.context import LOOKUPS, SWAPS, Context
from aftercart.understanding.local.clauses import Clause
from aftercart.understanding.local.requests import MONEY_BACK
from aftercart.understanding.local.unasked import UNSURE
from aftercart.understanding.words import says

_LONG_MESSAGE, _LONG_CHANGE, _LONG_ANSWER = 200, 110, 44
"""In bytes, of which a Chinese character has three, and not counting what the message names."""
_SERVED_ALIKE = (LOOKUPS, MONEY_BACK, SWAPS, ("out_of_scope", "unclear"))
"""The order's own state settles which of a group is meant, so doubt between them costs nothing."""


def sureness(
    commands: list[Command], confidence: float, clauses: list[Clause], whole: Clause, context: Context
) -> float:
    if (label := _only_label(commands)) and not context.task and whole.is_worded:
        # A rule may overrule the classifier, but then neither is to be trusted.
        confidence = support(label, whole)
    hard = _is_a_hard_answer(commands, clauses, whole) if context.task else _is_a_hard_request(commands, clauses, whole)
    unread = re.search(r"\d{2}", whole.words) and label not in ("policy_question", "out_of_scope")
    if hard or unread or _size(whole) > _LONG_MESSAGE:
        return min(confidence, UNSURE)
    return confidence


def support(label: str, whole: Clause) -> float:
    return sum(whole.scores.get(name, 0.0) for name in served_alike(label))


def served_alike(label: str) -> tuple[str, ...]:
    return next((group for group in _SERVED_ALIKE if label in group), (label,))


def _only_label(commands: list[Command]) -> str | None:
    labels = {c.intent if isinstance(c, Start) else c.kind if isinstance(c, Remark) else None for c in commands}
    return labels.pop() if len(labels) == 1 and labels.isdisjoint(("agree", "remark", "unclear", "pause")) else None


def _size(clause: Clause) -> int:
    return len(re.sub("\x01+", " ", clause.words).encode())


def _is_a_hard_request(commands: list[Command], clauses: list[Clause], whole: Clause) -> bool:
    starts = [command for command in commands if isinstance(command, Start)]
    if len({start.intent for start in starts}) > 1 or (starts and len(starts) < len(commands)):
        return not all(start.slots.order for start in starts)
    if any(whole.context.changes(start.intent) for start in starts):
        things = [mention for mention in whole.mentions if mention.kind == "item"]
        is_detailed = len(things) > 1 or _size(whole) > _LONG_CHANGE
        # An LLM may know which product they call by another name.
        named = [name for start in starts if start.slots.described for name in start.slots.described.products]
        is_unknown = bool(named) and not things and not whole.context.holding(*named)
        return is_detailed or is_unknown or whole.says("condition") or says("takes_thought", whole.text)
    if starts and starts[0].intent in (*LOOKUPS, "refund_status"):
        return whole.says("condition") or says("a_sum", whole.text)
    calls_off = any(isinstance(command, Drop | Decline) for command in commands)
    return calls_off and (sum(clause.is_worded for clause in clauses) > 1 or not whole.context.waiting)


def _is_a_hard_answer(commands: list[Command], clauses: list[Clause], whole: Clause) -> bool:
    """Anything but a short answer, or a short lookup in passing."""
    updates = [command.slots for command in commands if isinstance(command, Update)]
    off_the_point = whole.context.asks("order") and any(not (s.names_order or s.items or s.address) for s in updates)
    says_nothing = Slots() in updates or off_the_point
    worded = sum(clause.is_worded for clause in clauses)
    mixed = worded > 1 or (len(clauses) > 1 and any(c.is_yes or (c.is_no and worded) for c in clauses))
    thought = whole.says("condition") or says("takes_thought", whole.text)
    return bool(says_nothing or mixed or thought or _size(whole) > _LONG_ANSWER)
