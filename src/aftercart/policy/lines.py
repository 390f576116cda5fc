"""The terms of giving up some units of an order: cancelling them, returning them or claiming for them."""

from collections import Counter
from collections.abc import Sequence

from aftercart.domain.changes import CancelItems, Claim, Return
from aftercart.domain.orders import Item, Line
from aftercart.domain.terms import Goods, Refusal, Terms
from aftercart.policy.case import Case
from aftercart.policy.obstacles import item_obstacle
from aftercart.policy.payments import refunds_to


def priced(kind: str, lines: Sequence[Line], case: Case) -> tuple[Line, ...] | Refusal:
    """The lines with what was paid for them, if the order still has those units."""
    items = {item.id: item for item in case.order.items}
    if any(item not in items or count > 1 for item, count in Counter(line.item for line in lines).items()):
        return Refusal(code="order_changed")
    for line in lines:
        if refusal := item_obstacle(kind, items[line.item], line.quantity, case):
            return refusal
    return case.balance.price(lines)


def without(lines: Sequence[Line], case: Case) -> list[Item]:
    """The order's items less these lines, each with what it cost, so that no later refund is shared out anew."""
    taken = {line.item: line for line in lines}
    rest = []
    for item in case.order.items:
        line, money = taken.get(item.id), case.balance.pools[item.id].money
        quantity, paid = (item.quantity - line.quantity, money - (line.amount or 0)) if line else (item.quantity, money)
        rest += [item.model_copy(update={"quantity": quantity, "paid": paid})] * (quantity > 0)
    return rest


def line_terms(change: CancelItems | Return | Claim, case: Case) -> Terms | Refusal:
    lines = priced(change.kind, change.lines, case)
    if isinstance(lines, Refusal):
        return lines
    order, amount = case.order, sum(line.amount or 0 for line in lines)
    rest = without(lines, case)
    if isinstance(change, Claim) and change.problem == "not_received" and not rest:
        amount = case.balance.left  # nothing came, so shipping goes back too
    method = change.method if isinstance(change, Return) else None
    refunds = refunds_to(method, amount, case.policy.refunds.returns, case)
    if isinstance(refunds, Refusal):
        return refunds
    if isinstance(change, Return) and not refunds:
        return Refusal(code="nothing_to_refund")
    if isinstance(change, CancelItems) and (not rest or order.requests):
        return Refusal(code="whole_order_only", facts={"keeping": True})
    return Terms(
        change=change.model_copy(update={"lines": lines}),
        currency=order.currency,
        goods=tuple(Goods.of(order.item(line.item), line.quantity) for line in lines),
        refunds=refunds,
        items=tuple(rest) if isinstance(change, CancelItems) else (),
    )
