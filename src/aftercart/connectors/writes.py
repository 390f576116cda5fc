"""What a change does to an order in the embedded shop."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from aftercart.domain.changes import Cancel, Readdress, Receipt, Terms
from aftercart.domain.orders import Order, Payment, Request
from aftercart.domain.values import Value


class Write(Value):
    key: str
    terms: Terms
    at: datetime
    units_before: dict[str, int]
    """What requests of its kind already held, so that an import can tell those from the shop's record of this one."""

    @classmethod
    def on(cls, order: Order, key: str, terms: Terms, now: datetime) -> "Write":
        alike = [request for request in order.requests if request.kind == terms.change.kind]
        return cls(key=key, terms=terms, at=now.replace(microsecond=0), units_before=units_requested(alike))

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


def units_requested(requests: Iterable[Request]) -> Counter[str]:
    """For each item, the units in requests that stand. An intercept has no items and counts once, under ""."""
    units: Counter[str] = Counter()
    for request in (request for request in requests if request.status != "withdrawn"):
        for item, quantity in [(line.item, line.quantity) for line in request.items] or [("", 1)]:
            units[item] += quantity
    return units
