"""Which payment method may be refunded or charged."""

from aftercart.domain.changes import ChangePayment
from aftercart.domain.orders import Transfer
from aftercart.domain.terms import Goods, Refusal, Terms
from aftercart.policy.case import Case
from aftercart.policy.model import Destination


def may_refund_to(method: str, allowed: Destination, case: Case) -> bool:
    if case.order.held.get(method, 0) > 0:
        return True
    on_file = case.methods.get(method)
    return on_file is not None and (allowed == "any" or (allowed == "original_or_gift_card" and on_file.is_gift_card))


def refunds_to(method: str | None, amount: int, allowed: Destination, case: Case) -> tuple[Transfer, ...] | Refusal:
    """To the chosen method, or with no choice to those that paid. One that paid gets no more than it put in."""
    if method is None or amount == 0:
        return case.balance.refunds(amount, case.agreed)
    if not may_refund_to(method, allowed, case):
        return Refusal(code="original_payment_only")
    chosen = (Transfer(method=method, amount=amount),)
    if case.order.held.get(method, 0) <= 0 or allowed == "any":
        return chosen
    # Once confirmed, the split that the customer was told holds.
    return case.balance.refunds(amount, case.agreed or chosen)


def charge_to(method: str | None, amount: int, case: Case) -> tuple[Transfer, ...] | Refusal:
    """To the chosen method, or with no choice to the one that paid most."""
    if amount == 0:
        return ()
    held = case.order.held
    on_file = case.methods.get(method or max(held, key=held.__getitem__, default=""))
    if on_file is None:
        return Refusal(code="method_needed", facts={"amount": amount})
    if on_file.is_gift_card and (on_file.balance or 0) < amount:
        return Refusal(code="balance_too_low", facts={"method": on_file, "amount": amount})
    return (Transfer(method=on_file.id, amount=amount),)


def payment_terms(change: ChangePayment, case: Case) -> Terms | Refusal:
    order = case.order
    refunds = tuple(refund for refund in case.balance.refunds(case.balance.left) if refund.method != change.method)
    if not refunds:
        return Refusal(code="same_method" if case.balance.left else "nothing_paid")
    charges = charge_to(change.method, sum(refund.amount for refund in refunds), case)
    if isinstance(charges, Refusal):
        return charges
    goods = tuple(Goods.of(item, item.quantity) for item in order.items)
    return Terms(change=change, currency=order.currency, goods=goods, refunds=refunds, charges=charges)
