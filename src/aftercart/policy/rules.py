"""Whether a change is allowed, on what terms, and whether staff must agree."""

from collections import Counter
from dataclasses import replace

from aftercart.domain.changes import (
    ApprovalReason,
    Cancel,
    Change,
    ChangeKind,
    Goods,
    Intercept,
    Proposal,
    Readdress,
    Refusal,
    Return,
    Terms,
)
from aftercart.domain.money import major_units
from aftercart.domain.orders import Item
from aftercart.policy.case import Case


def judge(change: Change, case: Case) -> Proposal | Refusal:
    terms = obstacle(change.kind, case) or _terms(change, case)
    if isinstance(terms, Refusal):
        return terms
    reasons = tuple(reason for reason, holds in _approval_reasons(terms, case).items() if holds)
    return Proposal(terms=terms, customer=case.order.customer, sequence=len(case.actions), approval=reasons)


def recheck(proposal: Proposal, case: Case) -> Refusal | None:
    """Why a proposal that was agreed to no longer stands, if it does not."""
    if case.order.customer != proposal.customer:
        return Refusal(code="order_changed")
    now = judge(proposal.terms.change, replace(case, agreed=proposal.terms.refunds))
    if isinstance(now, Refusal):
        return now
    # Staff who saw the amount need not see it again because the limit has moved since.
    unseen = set(now.approval) - set(proposal.approval) - ({"over_limit", "always"} if proposal.approval else set())
    return Refusal(code="order_changed") if now.terms != proposal.terms or unseen else None


def obstacle(kind: ChangeKind, case: Case) -> Refusal | None:
    """What rules out this kind of change whatever its details, so that nobody is asked for them in vain."""
    if any(action.status in ("started", "unknown") for action in case.unfinished):
        return Refusal(code="being_checked")
    if case.order.stage == "cancelled":
        return Refusal(code="already_cancelled", facts={"refunded": case.order.refunded, "left": case.balance.left})
    if kind in ("cancel", "intercept") and any(a.proposal.terms.change.kind == kind for a in case.unfinished):
        return Refusal(code="already_waiting")
    return _OBSTACLES[kind](case)


def returnable(item: Item, case: Case) -> int:
    return 0 if item.final_sale else case.balance.pools[item.id].units


def item_obstacle(item: Item, quantity: int, case: Case) -> Refusal | None:
    left = returnable(item, case)
    if quantity <= left:
        return None
    code = "final_sale" if item.final_sale else "too_many" if left else "already_returned"
    returns = [r for r in case.order.requests if r.kind == "return" and any(line.item == item.id for line in r.items)]
    reference = returns[-1].reference if returns and returns[-1].status == "open" else None
    facts = {
        "item": goods(item, 1),
        "left": left,
        "reference": reference,
        "return_address": case.policy.returns.address,
    }
    return Refusal(code=code, facts=facts)


def goods(item: Item, quantity: int) -> Goods:
    return Goods(name=item.name, options=item.options, quantity=quantity, bought=item.quantity, price=item.price)


def _wrong_stage(code: str, case: Case) -> Refusal:
    return Refusal(code=code, facts={"stage": case.order.stage})


def _against_cancelling(case: Case) -> Refusal | None:
    packing_allowed = case.order.stage == "processing" and case.policy.cancel.processing != "refuse"
    return None if case.order.stage == "pending" or packing_allowed else _wrong_stage("too_late_to_cancel", case)


def _against_intercepting(case: Case) -> Refusal | None:
    if case.order.stage != "shipped" or not case.policy.cancel.intercept:
        return _wrong_stage("too_late_to_cancel", case)
    if case.order.shipments and all(parcel.status == "returned" for parcel in case.order.shipments):
        return Refusal(code="already_returning")
    for request in case.order.requests:
        if request.kind == "intercept" and request.status != "withdrawn":
            return Refusal(code="already_intercepted", facts={"reference": request.reference})
    return None


def _against_readdressing(case: Case) -> Refusal | None:
    return None if case.order.stage == "pending" else _wrong_stage("too_late_to_readdress", case)


def _against_returning(case: Case) -> Refusal | None:
    if case.order.stage != "delivered":
        return _wrong_stage("not_delivered", case)
    arrived, window = case.order.arrived_at, case.policy.returns.window_days
    if arrived and case.days_since(arrived) > window:
        return Refusal(code="window_closed", facts={"delivered_at": arrived, "window_days": window})
    return None


_OBSTACLES = {
    "cancel": _against_cancelling,
    "intercept": _against_intercepting,
    "address": _against_readdressing,
    "return": _against_returning,
}


def _terms(change: Change, case: Case) -> Terms | Refusal:
    order = case.order
    everything = tuple(goods(item, item.quantity) for item in order.items)
    match change:
        case Cancel():
            refunds = case.balance.refunds(case.balance.left)
            return Terms(change=change, currency=order.currency, goods=everything, refunds=refunds)
        case Intercept():
            return Terms(change=change, currency=order.currency, goods=everything)
        case Readdress():
            if change.address == order.address:
                return Refusal(code="same_address", facts={"address": order.address})
            if any(action.proposal.terms.change == change for action in case.unfinished):
                return Refusal(code="already_waiting")
            return Terms(change=change, currency=order.currency, goods=everything, old_address=order.address)
        case Return():
            return _return_terms(change, case)


def _return_terms(change: Return, case: Case) -> Terms | Refusal:
    items = {item.id: item for item in case.order.items}
    if any(item not in items or count > 1 for item, count in Counter(line.item for line in change.lines).items()):
        return Refusal(code="order_changed")
    for line in change.lines:
        if refusal := item_obstacle(items[line.item], line.quantity, case):
            return refusal
    lines = case.balance.price(change.lines)
    refunds = case.balance.refunds(sum(line.amount or 0 for line in lines), case.agreed)
    if not refunds:
        return Refusal(code="nothing_to_refund")
    return Terms(
        change=Return(order=change.order, lines=lines),
        currency=case.order.currency,
        goods=tuple(goods(items[line.item], line.quantity) for line in lines),
        refunds=refunds,
    )


def _approval_reasons(terms: Terms, case: Case) -> dict[ApprovalReason, bool]:
    change, order, approval = terms.change, case.order, case.policy.approval
    limit = approval.limits.get(order.currency)
    going_back = major_units(case.balance.gone_back + terms.amount, order.currency)
    abroad = isinstance(change, Readdress) and change.address.country != order.address.country
    return {
        "over_limit": terms.amount > 0 and limit is not None and going_back > limit,
        "no_limit": terms.amount > 0 and limit is None,
        "abroad": abroad and approval.address_abroad,
        "being_packed": order.stage == "processing" and case.policy.cancel.processing == "approve",
        "delivery_date_unknown": change.kind == "return" and order.arrived_at is None,
        "refund_unclear": terms.amount > 0 and case.balance.is_unclear,
        "always": change.kind in approval.always,
    }
