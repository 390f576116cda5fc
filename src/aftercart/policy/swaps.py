"""The terms of swapping items for other variants, before they ship or after they arrive."""

from itertools import count

from aftercart.domain.changes import ChangeItems, Exchange
from aftercart.domain.orders import Item, Line
from aftercart.domain.snapshot import Product, Variant
from aftercart.domain.terms import Goods, Refusal, Terms
from aftercart.policy.case import Case
from aftercart.policy.lines import priced, without
from aftercart.policy.payments import charge_to, refunds_to


def list_price(item: Item, product: Product) -> int:
    """Today's, so that a sale or a price rise since the order does not make another size cost more or less."""
    listed = product.variant(item.variant)
    return listed.price if listed else item.price


def difference(line: Line, item: Item, product: Product, new: Variant) -> int:
    """Positive if the customer pays. What goes back shrinks with any discount that they had."""
    old = list_price(item, product)
    by_list = (new.price - old) * line.quantity
    return by_list if by_list >= 0 else -min(-by_list, (line.amount or 0) * (old - new.price) // old)


def swap_terms(change: ChangeItems | Exchange, case: Case) -> Terms | Refusal:
    lines = priced(change.kind, change.lines, case)
    if isinstance(lines, Refusal):
        return lines
    order, items, goods, due = case.order, without(lines, case), [], 0
    for line in lines:
        item = order.item(line.item)
        product = case.product_of(item)
        new = product.variant(line.new_variant) if product else None
        if product is None or new is None or not new.available or new.id == item.variant:
            return Refusal(code="variant_gone", facts={"item": Goods.of(item, 1)})
        extra = difference(line, item, product, new)
        due += extra
        goods.append(Goods.of(item, line.quantity, new.options))
        items.append(_replacement(item, line, new, extra, items))
    charges = charge_to(change.method, max(0, due), case)
    refunds = refunds_to(change.method, max(0, -due), case.policy.refunds.differences, case)
    if isinstance(charges, Refusal):
        return charges
    if isinstance(refunds, Refusal):
        return refunds
    place = {item.id: number for number, item in enumerate(order.items)}
    return Terms(
        change=change.model_copy(update={"lines": lines}),
        currency=order.currency,
        goods=tuple(goods),
        refunds=refunds,
        charges=charges,
        items=tuple(sorted(items, key=lambda i: place.get(i.id, len(place)))) if change.kind == "items" else (),
        facts={"last": "yes"} if (case.policy.items if change.kind == "items" else case.policy.returns).once else {},
    )


def _replacement(item: Item, line: Line, new: Variant, extra: int, others: list[Item]) -> Item:
    """It takes the old line's id, unless some of the old units stay."""
    taken = {other.id for other in others}
    ids = (f"{item.id[:190]}.{number}" for number in count(2))
    parts = {
        "id": item.id if line.quantity == item.quantity else next(new_id for new_id in ids if new_id not in taken),
        "variant": new.id,
        "options": new.options,
        "price": new.price,
        "quantity": line.quantity,
        "paid": (line.amount or 0) + extra,
    }
    return item.model_copy(update=parts)
