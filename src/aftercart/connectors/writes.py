"""What a change does to an order in the embedded shop, and how it outlives a later import."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from aftercart.domain.changes import Cancel, Readdress, Receipt, Terms
from aftercart.domain.orders import Order, Payment, Request
from aftercart.domain.values import Value


class Write(Value):
    key: str
    terms: Terms
    at: datetime

    @property
    def payments(self) -> list[Payment]:
        if not isinstance(self.terms.change, Cancel):
            return []
        return [Payment(kind="refund", amount=r.amount, method=r.method, at=self.at) for r in self.terms.refunds]

    @property
    def request(self) -> Request | None:
        request = self.terms.as_request()
        reference = f"{self.terms.change.kind[:3]}-{self.key[:8]}".upper()
        return request and request.model_copy(update={"reference": reference, "at": self.at})

    @property
    def receipt(self) -> Receipt:
        address = self.terms.change.address if isinstance(self.terms.change, Readdress) else None
        return Receipt(refunds=self.terms.refunds, reference=self.request and self.request.reference, address=address)

    def applied_to(self, order: Order) -> Order:
        change = self.terms.change
        return order.model_copy(
            update={
                "status": "cancelled" if isinstance(change, Cancel) else order.status,
                "address": change.address if isinstance(change, Readdress) else order.address,
                "payments": (*order.payments, *self.payments),
                "requests": (*order.requests, self.request) if self.request else order.requests,
            }
        )


def keep_writes(imported: Order, stored: Order, writes: Sequence[Write]) -> Order:
    """The imported order with the agent's changes still on it, once each, whether or not the file knows of them."""
    status, address = imported.status, imported.address
    for write in writes:
        if isinstance(write.terms.change, Cancel):
            status = "cancelled"
        if imported.address == write.terms.old_address:
            address = stored.address
    merged = {
        "status": status,
        "address": address,
        "payments": (*imported.payments, *_missing_payments(imported, writes)),
        "requests": _requests(imported, stored, writes),
    }
    return imported.model_copy(update=merged)


def _missing_payments(imported: Order, writes: Sequence[Write]) -> list[Payment]:
    # The shop's own record of a refund has its own time, and may be split or pooled another way.
    room = imported.charged - imported.refunded
    held: Counter[str] = Counter()
    for payment in imported.payments:
        held[payment.method] += payment.amount if payment.kind == "payment" else -payment.amount
    missing = []
    for payment in (payment for write in writes for payment in write.payments):
        if (amount := min(payment.amount, held.get(payment.method, room), room)) > 0:
            missing.append(payment.model_copy(update={"amount": amount}))
            room -= amount
    return missing


def _requests(imported: Order, stored: Order, writes: Sequence[Write]) -> tuple[Request, ...]:
    def what(request: Request) -> tuple[str, set[tuple[str, int]]]:
        return request.kind, {(line.item, line.quantity) for line in request.items}

    ours = {write.request.reference for write in writes if write.request}
    requests = list(imported.requests)
    # A request that the file has always had is not its record of one that the agent made later.
    spoken_for = [what(request) for request in stored.requests if request.reference not in ours]
    free = []
    for index, request in enumerate(requests):
        if request.reference not in ours:
            spoken_for.remove(what(request)) if what(request) in spoken_for else free.append(index)
    for request in (request for request in stored.requests if request.reference in ours):
        same = [i for i, found in enumerate(requests) if found.reference == request.reference]
        same = same or [i for i in free if what(requests[i]) == what(request)]
        if not same:
            requests.append(request)
            continue
        free = [index for index in free if index != same[0]]
        status = requests[same[0]].status
        requests[same[0]] = request if status == "open" else request.model_copy(update={"status": status})
    return tuple(requests)
