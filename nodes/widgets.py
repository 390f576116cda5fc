"""The cards and buttons that go with a reply."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from aftercart.errors import OutOfDate
from aftercart.nodes.services import Services
from aftercart.state.commands import Choose, Command, Confirm, Decline, Start, Update
from aftercart.state.memory import Question
from aftercart.state.outcomes import Note
from aftercart.state.slots import ItemPick, Slots
from aftercart.state.widgets import Button, Card
from aftercart.store.conversations import Head

_ITEMS_ON_A_CARD = 20
_MOST_CHOICES = 12
_LISTS = ("order_list", "which_order", "order_not_found", "no_such_order", "nothing_fits")


class _Offer(NamedTuple):
    label: str
    command: Command
    order: str | None = None


def cards_for(notes: Sequence[Note], language: str, services: Services) -> tuple[Card, ...]:
    cards: dict[str, dict[str, Any]] = {}
    for note in notes:
        for order in _orders_in(note):
            cards[order["id"]] = cards.get(order["id"], {}) | _card(order, note.code == "tracking", language, services)
    return tuple(map(Card.model_validate, cards.values()))


def _orders_in(note: Note) -> list[dict[str, Any]]:
    """By the note's code, since a plug-in's facts may use the same names."""
    return (
        [note.facts]
        if note.code in ("order_details", "tracking")
        else note.facts["orders"]
        if note.code in _LISTS
        else []
    )


def _card(order: dict[str, Any], tracked: bool, language: str, services: Services) -> dict[str, Any]:
    def say(code: str, facts: dict[str, Any]) -> str:
        return services.wording.phrase(language, code, facts)

    card = {"order": order["id"], "stage": order["stage"], "more_items": len(order["goods"][_ITEMS_ON_A_CARD:])}
    card |= {name: say(f"card_{name}", order) for name in ("stage_text", "placed", "paid")}
    card["items"] = [say("card_item", {"item": item}) for item in order["goods"][:_ITEMS_ON_A_CARD]]
    if tracked:
        card["parcels"] = [
            {name: parcel[name] for name in ("status", "carrier", "tracking_number", "contents")}
            | {
                "scans": [
                    {"when": say("card_when", e), "text": e["text"], "place": e["place"]} for e in parcel["events"]
                ]
            }
            for parcel in order["parcels"]
        ]
    return card


def buttons_for(
    question: Question | None, notes: Sequence[Note], trace_id: str, language: str, services: Services
) -> tuple[Button, ...]:
    kinds: dict[str, Any] = {"confirm": "confirm", "decline": "decline"}
    return tuple(
        Button(id=f"{trace_id}.{number}", kind=kinds.get(offer.command.do, "choose"), **offer._asdict())
        for number, offer in enumerate(_offers(question, notes, language, services), 1)
    )


def button_in(head: Head, button: str, services: Services) -> Button:
    """A yes given by button is therefore a yes to the proposal that the button was shown under, and to no later one."""
    if button == "staff":
        label = services.wording.phrase(head.language, "button_talk", {})
        return Button(id=button, label=label, kind="choose", command=Start(intent="human_agent"))
    latest = services.conversations.turn(head.last_turn or "") or {}
    for offered in (it for it in latest.get("buttons", ()) if it["id"] == button):
        return Button.model_validate(offered)
    raise OutOfDate("That button is not one of the latest reply's, so nothing was changed.")


def _offers(question: Question | None, notes: Sequence[Note], language: str, services: Services) -> Iterator[_Offer]:
    def say(code: str, **facts: Any) -> str:
        return services.wording.phrase(language, f"button_{code}", facts)

    if question is None:
        for order in (order["id"] for note in notes if note.code == "order_list" for order in note.facts["orders"]):
            yield _Offer(say("order", order=order), Start(intent="order_status", slots=Slots(order=order)), order)
    elif question.proposal or question.about == "offer":
        yield _Offer(say("yes" if question.proposal else "staff"), Confirm())
        yield _Offer(say("no"), Decline())
    elif question.about == "order":
        for order in (order["id"] for order in _orders_in(notes[-1])):
            yield _Offer(say("order", order=order), Update(slots=Slots(order=order)), order)
    elif question.options:
        for number, option in enumerate(question.options, 1):
            yield _Offer(say("option", name=option.name, number=number), Choose(option=number))
    else:
        yield from (
            _Offer(say(code, **facts), Update(slots=slots)) for code, facts, slots in _picks(question, notes[-1])
        )


def _picks(question: Question, asking: Note) -> list[tuple[str, dict[str, Any], Slots]]:
    items = question.items if len(question.items) <= _MOST_CHOICES else ()
    if question.code == "how_many" and (most := asking.facts["goods"][0]["quantity"]) <= _MOST_CHOICES:
        counts = [ItemPick(name=items[0].id, quantity=count) for count in range(1, most + 1)]
        return [("option", {"name": "", "number": pick.quantity}, Slots(items=(pick,))) for pick in counts]
    if question.about not in ("items", "item") or question.code == "no_such_exception":
        return []
    each = [
        ("option", {"name": item.name, "number": number}, Slots(items=(ItemPick(name=item.id),)))
        for number, item in enumerate(items, 1)
    ]
    return [*each, ("all", {}, Slots(all_items=True))] if question.code == "which_items" and len(each) > 1 else each
