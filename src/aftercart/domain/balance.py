"""What may still go back on an order, from what was really paid."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from aftercart.domain.money import share_out
from aftercart.domain.orders import Line, Order, Refund, Request


@dataclass
class Pool:
    """The units of one item that no request has taken, and the money paid for them."""

    units: int
    money: int

    def worth(self, quantity: int, agreed: int | None = None) -> int:
        """Units differ by at most a cent. The cheap ones go first, unless another fair draw was already agreed."""
        quantity = min(quantity, self.units)
        if quantity == 0:
            return 0
        each, odd_cents = divmod(self.money, self.units)
        least = each * quantity + max(0, odd_cents - (self.units - quantity))
        most = each * quantity + min(odd_cents, quantity)
        return agreed if agreed is not None and least <= agreed <= most else least

    def take(self, line: Line) -> int:
        amount = self.worth(line.quantity) if line.amount is None else line.amount
        self.units = max(0, self.units - line.quantity)
        self.money = max(0, self.money - amount)
        return amount


class Balance:
    """Discounts and tax are whatever separates the payments from the prices, so they are shared out by price."""

    def __init__(self, order: Order, waiting: Sequence[Request] = ()) -> None:
        self._order = order
        self._requests = [r for r in (*_with_payouts(order), *waiting) if r.items and r.status != "withdrawn"]
        # An imported request has no refunds of its own, so a refund on the order may be the one for it.
        _, at_first = self._draw(order.charged)
        explained = sum(amount for r, amount in at_first if r.status == "completed" or not r.refunds)
        reduction = max(0, order.refunded - explained)
        promised = [request.at.date() for request in self._requests if request.status == "open" and request.at]
        refunds = [payment for payment in order.payments if payment.kind == "refund"]
        self.is_unclear = bool(
            reduction and promised and refunds and max(p.at.date() for p in refunds) >= min(promised)
        )
        """A refund was made after a return was promised, and may or may not be a payment towards it."""
        self.pools, drawn = self._draw(order.charged - reduction)
        self.gone_back = max(order.refunded, reduction + sum(amount for _, amount in drawn))
        """Refunded or promised so far."""
        self.left = max(0, order.charged - self.gone_back)

    def _draw(self, paid: int) -> tuple[dict[str, Pool], list[tuple[Request, int]]]:
        items = self._order.items
        shares = share_out(max(0, paid - self._order.shipping_fee), [item.price * item.quantity for item in items])
        pools = {item.id: Pool(item.quantity, share) for item, share in zip(items, shares, strict=True)}
        drawn = [
            (r, sum(pools[line.item].take(line) for line in r.items if line.item in pools)) for r in self._requests
        ]
        return pools, [(request, amount) for request, amount in drawn if request.kind != "exchange"]

    def price(self, lines: Iterable[Line]) -> tuple[Line, ...]:
        priced, left = [], self.left
        for line in lines:
            amount = min(left, self.pools[line.item].worth(line.quantity, line.amount))
            left -= amount
            priced.append(line.model_copy(update={"amount": amount}))
        return tuple(priced)

    def refunds(self, amount: int, agreed: tuple[Refund, ...] = ()) -> tuple[Refund, ...]:
        """Where an amount goes: as agreed, or else to the methods that paid, in order. Never more than one has in."""
        held = Counter(self._order.held)
        for refund in (refund for r in self._requests if r.status == "open" for refund in r.refunds):
            held[refund.method] -= refund.amount
        if sum(refund.amount for refund in agreed) == amount and all(held[r.method] >= r.amount for r in agreed):
            return agreed
        refunds = []
        for method, available in held.items():
            if (part := min(amount, available)) > 0:
                refunds.append(Refund(method=method, amount=part))
                amount -= part
        return tuple(refunds)


def _with_payouts(order: Order) -> Iterator[Request]:
    """A shop may pay out a request without closing it. A later refund of exactly its amount is that payout."""
    unclaimed = [payment for payment in order.payments if payment.kind == "refund"]
    for request in sorted(order.requests, key=lambda request: request.status != "completed"):
        later = [p for p in unclaimed if request.at is None or p.at.date() >= request.at.date()]
        in_parts = [next((p for p in later if p.amount == refund.amount), None) for refund in request.refunds]
        at_once = [p for p in later if p.amount == sum(refund.amount for refund in request.refunds)][:1]
        payout = at_once or ([p for p in in_parts if p] if all(in_parts) else [])
        if payout and request.status != "withdrawn":
            unclaimed = [payment for payment in unclaimed if all(payment is not paid for paid in payout)]
            yield request.model_copy(update={"status": "completed"})
        else:
            yield request
