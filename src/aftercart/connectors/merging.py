"""An imported record with the agent's changes still on it, once each, whether or not the file knows of them."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce

from aftercart.connectors.writes import Write, net_credit, units_requested, with_balances
from aftercart.domain.orders import Item, Order, Payment, Request
from aftercart.domain.snapshot import Customer


def keep_writes(imported: Order, stored: Order, writes: Sequence[Write]) -> tuple[Order, list[Payment]]:
    """The merged order, and the agent's payments that the file lacked."""
    cancelled = any(write.cancels for write in writes)
    replaced_addresses = [write.terms.old_address for write in writes]
    known, missing = _payments(imported, writes)
    merged = {
        "status": "cancelled" if cancelled else imported.status,
        "cancel_reason": imported.cancel_reason or (stored.cancel_reason if cancelled else None),
        "address": stored.address if imported.address in replaced_addresses else imported.address,
        "payments": (*known, *missing),
        "requests": _requests(imported, stored, writes),
    }
    return imported.with_items(_items(imported, stored, writes)).model_copy(update=merged), missing


def keep_account_writes(
    imported: Customer, stored: Customer, writes: Sequence[Write], missing: Sequence[Payment], unseen: Sequence[Write]
) -> Customer:
    """`unseen` are on orders that the file leaves out, so only a balance can show whether it knows of them."""
    customer = with_balances(imported, net_credit(missing))
    before = {method.id: method.balance for method in stored.payment_methods}
    credit = net_credit(payment for write in unseen for payment in write.payments)
    spent = {
        method.id: credit[method.id]
        for method in customer.payment_methods
        if credit[method.id] < 0 and (method.balance or 0) + credit[method.id] == before.get(method.id)
    }
    stale = imported.address in [write.terms.old_address for write in writes if write.terms.kind == "default_address"]
    return with_balances(customer, Counter(spent)).model_copy(
        update={"address": (stored if stale else imported).address}
    )


def _contents(items: Sequence[Item]) -> set[tuple[str, str, int]]:
    return {(item.id, item.variant, item.quantity) for item in items}


def _items(imported: Order, stored: Order, writes: Sequence[Write]) -> Sequence[Item]:
    if _contents(imported.items) == _contents(stored.items):
        return [i.model_copy(update={"paid": stored.item(i.id).paid}) if i.paid is None else i for i in imported.items]
    stale = _contents(imported.items) in [_contents(write.items_before) for write in writes]
    return stored.items if stale else imported.items


def _payments(imported: Order, writes: Sequence[Write]) -> tuple[list[Payment], list[Payment]]:
    """The file's payments, tagged where they are its record of the agent's, and the agent's that it lacks."""
    known, missing = list(imported.payments), []
    room, held = imported.charged - imported.refunded, Counter(imported.held)
    for write in writes:
        for kind in ("payment", "refund"):
            ours = [payment for payment in write.payments if payment.kind == kind]
            if not ours or any(p.kind == kind and p.reference == write.reference for p in known):
                continue
            for payment in _tag_own_record(known, ours, write):
                # However the shop split a cancellation's refund, it cannot have been more than was paid.
                most = min(room, held.get(payment.method, room)) if write.cancels else room
                amount = payment.amount if kind == "payment" else min(payment.amount, most)
                if amount > 0:
                    missing.append(payment.model_copy(update={"amount": amount}))
                    change = amount if kind == "payment" else -amount
                    room += change
                    if change > 0 or payment.method in held:
                        held[payment.method] += change
    return known, missing


def _tag_own_record(known: list[Payment], ours: list[Payment], write: Write) -> list[Payment]:
    """By amount, since the shop's record has its own time and may be split another way. Returns those not found."""
    earlier = Counter((p.kind, p.amount) for p in write.payments_before if not p.purpose)
    new = []
    for index, payment in enumerate(known):
        if payment.kind == ours[0].kind and not payment.purpose:
            earlier[payment.kind, payment.amount] -= 1
            new += [index] * (earlier[payment.kind, payment.amount] < 0)
    total, lacking, found = sum(payment.amount for payment in ours), [], []
    if sum(known[index].amount for index in new) == total:
        found = new
    elif not (found := [index for index in new if known[index].amount == total][:1]):
        for payment in ours:
            same = [index for index in new if known[index].amount == payment.amount and index not in found]
            found += same[:1]
            lacking += [payment] * (not same)
    for index in found:
        known[index] = known[index].model_copy(update={"purpose": ours[0].purpose, "reference": write.reference})
    return lacking


def _requests(imported: Order, stored: Order, writes: Sequence[Write]) -> tuple[Request, ...]:
    """The file's requests all stay. One of the agent's is added for the units that they do not account for."""

    def as_closed_here(request: Request) -> Request:
        return reduce(lambda it, write: write.closed(it), writes, request) if request.status == "open" else request

    requests = [as_closed_here(request) for request in imported.requests]
    for write in sorted(writes, key=lambda write: (write.at, sum(write.units_before.values()))):
        if (made := write.request) is None:
            continue
        made = as_closed_here(made)
        status = (stored.request(write.reference) or made).status
        named = [index for index, request in enumerate(requests) if request.reference == made.reference]
        needed = units_requested([made.model_copy(update={"status": "open"})])
        have = units_requested([request for request in requests if request.kind == made.kind])
        lacking = {item: min(n, write.units_before.get(item, 0) + n - have[item]) for item, n in needed.items()}
        if named or max(lacking.values()) <= 0:
            unnamed = [index for index, request in enumerate(requests) if request.reference is None]
            same = [
                i for i in named or unnamed if requests[i].kind == made.kind and _lines(requests[i]) == _lines(made)
            ]
            # The file's record has no amounts, so the agent's, which the customer was quoted, takes its place.
            for index in (index for index in same[-1:] if not requests[index].refunds):
                theirs = requests[index].status
                requests[index] = made if theirs == "open" else made.model_copy(update={"status": theirs})
        elif lacking == needed:
            requests.append(made.model_copy(update={"status": status}))
        else:
            rest = [line.model_copy(update={"quantity": lacking[line.item], "amount": None}) for line in made.items]
            requests.append(made.model_copy(update={"items": tuple(i for i in rest if i.quantity > 0), "refunds": ()}))
    return tuple(requests)


def _lines(request: Request) -> set[tuple[str, int]]:
    return {(line.item, line.quantity) for line in request.items}
