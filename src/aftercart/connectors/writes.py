"""What a change does to an order or an account in the embedded shop."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Self

from aftercart.domain.changes import Cancel, DefaultAddress, Readdress, Receive, Withdraw
from aftercart.domain.orders import Item, Order, Payment, Request
from aftercart.domain.snapshot import Customer
from aftercart.domain.terms import Receipt, Terms
from aftercart.domain.values import Value


class Write(Value):
    """With enough of the order as it was for an import to tell that from the shop's own record of this change."""

    key: str
    terms: Terms
    at: datetime
    units_before: dict[str, int]
    """What requests of its kind already held."""
    items_before: tuple[Item, ...] = ()
    payments_before: tuple[Payment, ...] = ()

    @classmethod
    def on(cls, record: Order | Customer, key: str, terms: Terms, now: datetime) -> Self:
        write = cls(key=key, terms=terms, at=now.replace(microsecond=0), units_before={})
        if isinstance(record, Customer):
            return write
        before = {
            "units_before": dict(units_requested(r for r in record.requests if r.kind == terms.kind)),
            "items_before": record.items if terms.items else (),
            "payments_before": record.payments,
        }
        return write.model_copy(update=before)

    @property
    def reference(self) -> str:
        change = self.terms.change
        return (
            change.reference if isinstance(change, Withdraw | Receive) else f"{change.kind[:3]}-{self.key[:8]}".upper()
        )

    @property
    def cancels(self) -> bool:
        """An intercepted order that has come back is cancelled."""
        return isinstance(self.terms.change, Cancel) or self.terms.facts.get("of") == "intercept"

    @property
    def payments(self) -> list[Payment]:
        """A return's or an exchange's money is only promised, and moves when the goods are received."""
        return [] if self.terms.kind in ("return", "exchange") else self.money

    @property
    def money(self) -> list[Payment]:
        terms = self.terms
        purpose = "cancel" if self.cancels else terms.facts.get("of", terms.kind)
        tags = {"at": self.at, "purpose": purpose, "reference": self.reference}
        moves = (("payment", terms.charges), ("refund", terms.refunds))
        return [Payment.model_validate(dict(move, kind=kind) | tags) for kind, these in moves for move in these]

    @property
    def request(self) -> Request | None:
        request = self.terms.as_request()
        status = "completed" if self.terms.kind == "claim" else "open"
        return request and request.model_copy(update={"reference": self.reference, "at": self.at, "status": status})

    @property
    def receipt(self) -> Receipt:
        terms = self.terms
        address = terms.change.address if isinstance(terms.change, Readdress | DefaultAddress) else None
        reference = self.reference if self.request else None
        return Receipt(refunds=terms.refunds, charges=terms.charges, reference=reference, address=address)

    def closed(self, request: Request) -> Request:
        """The request after this write, which leaves any but its own alone."""
        change = self.terms.change
        if not isinstance(change, Withdraw | Receive) or request.reference != change.reference:
            return request
        if isinstance(change, Withdraw):
            return request.model_copy(update={"status": "withdrawn"})
        moved = {} if "settled" in self.terms.facts else {"refunds": self.terms.refunds, "charges": self.terms.charges}
        return request.model_copy(update={"status": "completed"} | moved)

    def applied_to(self, order: Order) -> Order:
        change = self.terms.change
        return (order.with_items(self.terms.items) if self.terms.items else order).model_copy(
            update={
                "status": "cancelled" if self.cancels else order.status,
                "cancel_reason": change.reason if isinstance(change, Cancel) else order.cancel_reason,
                "address": change.address if isinstance(change, Readdress) else order.address,
                "payments": (*self._without_its_own(order), *self.payments),
                "requests": (*map(self.closed, order.requests), *filter(None, [self.request])),
            }
        )

    def _without_its_own(self, order: Order) -> list[Payment]:
        """A change made by hand may reach an export before it is marked done. Its refund must still count once."""
        before = int(self.terms.facts.get("refunded_before", order.refunded_elsewhere))
        seen, payments = min(order.refunded_elsewhere - before, self.terms.amount), list[Payment]()
        for payment in reversed(order.payments):
            own = max(0, min(seen, payment.amount)) if payment.kind == "refund" and not payment.purpose else 0
            seen -= own
            if own and not self.payments:  # only promised, so it stays as an early payment towards the request
                payments.append(payment.model_copy(update={"amount": own, "at": self.at}))
            if own < payment.amount or not own:
                payments.append(payment.model_copy(update={"amount": payment.amount - own}))
        return payments[::-1]


def units_requested(requests: Iterable[Request]) -> Counter[str]:
    """For each item, the units in requests that stand. An intercept has no items and counts once, under ""."""
    units: Counter[str] = Counter()
    for request in (request for request in requests if request.status != "withdrawn"):
        for item, quantity in [(line.item, line.quantity) for line in request.items] or [("", 1)]:
            units[item] += quantity
    return units


def net_credit(payments: Iterable[Payment]) -> Counter[str]:
    """What each payment method gains. Negative if it is charged."""
    credit: Counter[str] = Counter()
    for payment in payments:
        credit[payment.method] += payment.amount if payment.kind == "refund" else -payment.amount
    return credit


def with_balances(customer: Customer, credit: Counter[str]) -> Customer:
    """Gift cards follow what was refunded to them and charged to them."""
    methods = tuple(
        method
        if method.balance is None
        else method.model_copy(update={"balance": max(0, method.balance + credit[method.id])})
        for method in customer.payment_methods
    )
    return customer.model_copy(update={"payment_methods": methods})
