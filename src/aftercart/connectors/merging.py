"""An imported order with the agent's changes still on it, once each, whether or not the file knows of them."""

from collections.abc import Sequence

from aftercart.connectors.writes import Write, units_requested
from aftercart.domain.changes import Cancel
from aftercart.domain.orders import Order, Payment, Request


def keep_writes(imported: Order, stored: Order, writes: Sequence[Write]) -> Order:
    cancelled = any(isinstance(write.terms.change, Cancel) for write in writes)
    replaced_addresses = [write.terms.old_address for write in writes]
    merged = {
        "status": "cancelled" if cancelled else imported.status,
        "address": stored.address if imported.address in replaced_addresses else imported.address,
        "payments": (*imported.payments, *missing_refunds(imported, writes)),
        "requests": _requests(imported, stored, writes),
    }
    return imported.model_copy(update=merged)


def missing_refunds(imported: Order, writes: Sequence[Write]) -> list[Payment]:
    """By amount, since the shop's own record of a refund has its own time and may be split another way."""
    room, held, missing = imported.charged - imported.refunded, imported.held, []
    for payment in (payment for write in writes for payment in write.payments):
        if (amount := min(payment.amount, held.get(payment.method, room), room)) > 0:
            missing.append(payment.model_copy(update={"amount": amount}))
            room -= amount
    return missing


def _requests(imported: Order, stored: Order, writes: Sequence[Write]) -> tuple[Request, ...]:
    """The file's requests all stay. One of the agent's is added for the units that they do not account for."""
    requests = list(imported.requests)
    as_stored = {request.reference: request for request in stored.requests}
    for write in sorted(writes, key=lambda write: (write.at, sum(write.units_before.values()))):
        if (made := write.request) is None:
            continue
        ours = as_stored.get(made.reference, made)
        named = [index for index, request in enumerate(requests) if request.reference == made.reference]
        needed = units_requested([made])
        have = units_requested([request for request in requests if request.kind == made.kind])
        lacking = {item: min(n, write.units_before.get(item, 0) + n - have[item]) for item, n in needed.items()}
        if named or max(lacking.values()) <= 0:
            unnamed = [index for index, request in enumerate(requests) if request.reference is None]
            same = [
                i for i in named or unnamed if requests[i].kind == made.kind and _lines(requests[i]) == _lines(made)
            ]
            # The file's record has no amounts, so the agent's, which the customer was quoted, takes its place.
            for index in (index for index in same[-1:] if not requests[index].refunds):
                requests[index] = made.model_copy(update={"status": requests[index].status})
        elif lacking == needed:
            requests.append(made.model_copy(update={"status": ours.status}))
        else:
            rest = [line.model_copy(update={"quantity": lacking[line.item], "amount": None}) for line in made.items]
            requests.append(made.model_copy(update={"items": tuple(i for i in rest if i.quantity > 0), "refunds": ()}))
    return tuple(requests)


def _lines(request: Request) -> set[tuple[str, int]]:
    return {(line.item, line.quantity) for line in request.items}
