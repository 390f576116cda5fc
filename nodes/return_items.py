"""Steps of `return_items`."""

from collections.abc import Sequence
from typing import Literal

from aftercart.domain.changes import Refusal, Return
from aftercart.domain.orders import Item, Line, Order
from aftercart.nodes.commit import propose
from aftercart.nodes.find_order import Prefers
from aftercart.nodes.outcomes import ask, finish
from aftercart.nodes.services import Changes, Services
from aftercart.policy.case import Case
from aftercart.policy.rules import goods, item_obstacle, obstacle, returnable
from aftercart.state.outcomes import Ask, Asks, Choice, Note
from aftercart.state.tasks import ReturnState

HowMany = int | Literal["all"] | None
"""None is not said yet."""
Wanted = dict[str, HowMany]


def _has_returnable_items(order: Order, services: Services) -> bool:
    case = services.writes.case(order)
    return obstacle("return", case) is None and any(returnable(item, case) for item in order.items)


PREFERS = Prefers("return_items", (("delivered",),), usable=_has_returnable_items)


def choose_items(state: ReturnState, services: Services) -> Changes:
    order, case = state.the_order, services.writes.case(state.the_order)
    spared = {item.id for name in state.except_items for item in order.items_called(name)}
    offered = [item for item in order.items if returnable(item, case) and item.id not in spared]
    wanted: Wanted = {}
    if state.all_items or not (state.items or offered):
        wanted = dict.fromkeys((item.id for item in order.items), "all")
    elif not state.items and len(offered) == 1:
        wanted = {offered[0].id: None}
    for pick in state.items:
        if not order.items_called(pick.name):
            return _ask(state, case, "no_such_item", "items", offered, name=pick.name)
    for items, quantity in _narrowed(state):
        candidates = [item for item in items if item in offered] or items[:1]
        if len(candidates) > 1 and quantity != "all":
            return _ask(state, case, "which_item", "item", candidates)
        wanted |= {item.id: quantity or wanted.get(item.id) for item in candidates}
    wanted = {item: quantity for item, quantity in wanted.items() if item not in spared}
    return (
        _count(state, case, wanted)
        if wanted
        else _ask(state, case, "which_items", "items", offered, guessed=state.guessed)
    )


def _narrowed(state: ReturnState) -> list[tuple[list[Item], HowMany]]:
    """What each mention may mean. A later one narrows an ambiguous one that it overlaps: a shirt, black, large."""
    meanings: list[tuple[list[Item], HowMany]] = []
    for pick in state.items:
        items, quantity = state.the_order.items_called(pick.name), pick.quantity
        for earlier in [meaning for meaning in meanings if len(meaning[0]) > 1 and meaning[1] != "all"][:1]:
            if both := [item for item in items if item in earlier[0]]:
                meanings.remove(earlier)
                items, quantity = both, quantity or earlier[1]
        meanings.append((items, quantity))
    return meanings


def _count(state: ReturnState, case: Case, wanted: Wanted) -> Changes:
    order = state.the_order
    lines: list[Line] = []
    refusals: list[Refusal] = []
    for item in (item for item in order.items if item.id in wanted):
        left, quantity = returnable(item, case), wanted[item.id]
        if refusal := item_obstacle(item, 1, case):
            refusals.append(refusal)
        elif quantity == "all" or (quantity is None and left == 1):
            lines.append(Line(item=item.id, quantity=left))
        elif quantity is None or quantity > left:
            return _ask(state, case, "how_many", "quantity", [item], too_many=quantity is not None)
        else:
            lines.append(Line(item=item.id, quantity=quantity))
    notes = tuple(Note(code=refusal.code, facts=refusal.facts | {"order": order.id}) for refusal in refusals)
    if lines:
        return {"lines": lines, "notes": notes}
    return finish(state, "refused", notes[-1].code, notes[-1].facts, notes=notes[:-1])


def _ask(state: ReturnState, case: Case, code: str, about: Asks, items: Sequence[Item], **facts: object) -> Changes:
    question = Ask(about=about, items=tuple(Choice(id=item.id, name=item.description) for item in items))
    return ask(state, code, question, goods=[goods(item, returnable(item, case)) for item in items], **facts)


def propose_return(state: ReturnState, services: Services) -> Changes:
    return propose(Return(order=state.the_order.id, lines=state.lines), state, services)
