"""A customer calls off something that they have already confirmed."""

from dataclasses import dataclass, field

from aftercart.domain.actions import Action
from aftercart.domain.words import describes
from aftercart.nodes.party import Party
from aftercart.nodes.services import Services
from aftercart.state.commands import Drop, Start
from aftercart.state.outcomes import Note
from aftercart.state.slots import ItemPick, Slots
from aftercart.understanding.context import SWAPS

_RECENT = 30


@dataclass
class Undoing:
    notes: list[Note] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    start: Start | None = None
    """A return or an exchange is on the order by now, so calling it off is a change that needs its own yes."""


def means(command: Drop, intent: str, order: str | None) -> bool:
    same = command.intent in (None, intent) or {command.intent, intent} <= set(SWAPS)
    return same and command.order in (None, order)


def _is_about(command: Drop, action: Action) -> bool:
    """ "I'll keep the hat" does not call off a request about the boots."""
    goods, change = action.terms.goods, action.terms.change
    names = [" ".join([it.name, *it.options.values()]) for it in goods] + [
        line.item for line in getattr(change, "lines", ())
    ]
    other_items = command.items and goods and not any(describes(item, name) for item in command.items for name in names)
    return means(command, action.capability, action.order_id) and not other_items


def undo(command: Drop, focus: str | None, party: Party, services: Services, *, alone: bool) -> Undoing:
    assert party.customer is not None, "a stranger has nothing to call off"
    waiting = party.own(services.ledger.waiting_for(party.customer))
    waiting = [action for action in waiting if _is_about(command, action)]
    if waiting and command.tentative:
        return Undoing([note_on(action, "still_waiting") for action in waiting])
    if not command.everything and len({action.order_id for action in waiting}) > 1:
        return Undoing([Note(code="withdraw_which", facts={"orders": [action.order_id for action in waiting]})])
    if waiting:
        meant = waiting if command.everything else waiting[-1:]
        gone = [action.id for action in meant if services.writes.withdraw(action)]
        return Undoing([note_on(it, "withdrawn" if it.id in gone else "being_made") for it in meant], gone)
    return _already_made(command, focus, party, services, alone=alone)


def _already_made(command: Drop, focus: str | None, party: Party, services: Services, *, alone: bool) -> Undoing:
    """Saying "fine, it stays as it is" would be a lie about a change that has been made."""
    recent = services.ledger.of(party.customer or "", _RECENT)
    made = [a for a in recent if a.status in ("approved", "started", "unknown", "done")]
    made = [a for a in made if party.sees(a.order_id if a.target == "order" else None)]
    closed = {getattr(action.terms.change, "reference", None) for action in made}
    made = [action for action in made if _is_about(command, action)]
    still_open = [
        a for a in made if a.kind in ("return", "exchange") and a.receipt and a.receipt.reference not in closed
    ]
    here = [action for action in still_open if action.order_id == focus]
    if meant := here or (still_open if command.intent or command.order else []):
        orders, kinds = {action.order_id for action in meant}, {action.kind for action in meant}
        slots = Slots(
            order=orders.pop() if len(orders) == 1 else None,
            request=kinds.pop() if len(kinds) == 1 else None,
            items=tuple(ItemPick(name=name) for name in command.items),
        )
        return Undoing(start=Start(intent="withdraw_request", slots=slots))
    latest = next((action for action in made if action.order_id == focus or command.intent == action.capability), None)
    too_late = (
        latest
        and latest.kind != "withdraw"
        and not any(a.kind == "withdraw" and a.order_id == latest.order_id for a in recent[:1])
    )
    note = note_on(latest, "too_late_to_withdraw") if latest and too_late else Note(code="nothing_to_decline")
    return Undoing([note] * alone)


def note_on(action: Action, code: str) -> Note:
    return Note(
        code=code,
        facts={"order": action.order_id, "kind": action.terms.facts["of"] if action.kind == "receive" else action.kind},
    )
