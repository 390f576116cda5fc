"""Telling a file's own record of the agent's payments from other money. By amount, since its times are its own."""

from collections import Counter
from collections.abc import Sequence

from aftercart.connectors.writes import Write, net_credit
from aftercart.domain.orders import Order, Payment


def merge_payments(imported: Order, writes: Sequence[Write]) -> tuple[list[Payment], list[Payment]]:
    """The file's payments, tagged where they are its record of the agent's, and the agent's that it lacks."""
    known, lacking = list(imported.payments), list[Payment]()
    for write in writes:
        if write.terms.kind == "exchange":
            _not_found(known, [payment for payment in write.money if payment.kind == "payment"], write)  # taken early
        elif not _was_rewritten(imported, write):
            for kind in ("payment", "refund"):
                lacking += _not_found(known, [payment for payment in write.payments if payment.kind == kind], write)
    # Several of the agent's may be one in the file.
    for kind in ("payment", "refund"):
        ours = [payment for payment in lacking if payment.kind == kind]
        first = next((write for write in writes if ours and write.reference == ours[0].reference), None)
        new = _new_since(first, known, kind) if first else []
        if new and sum(known[index].amount for index in new) == sum(payment.amount for payment in ours):
            known = [payment for index, payment in enumerate(known) if index not in new] + ours
            lacking = [payment for payment in lacking if payment.kind != kind]
    return known, _within_what_was_paid(lacking, imported)


def _was_rewritten(imported: Order, write: Write) -> bool:
    """Some shops record a change of payment by putting the new method on the old payment."""
    if write.terms.kind != "payment" or _new_since(write, imported.payments, "payment"):
        return False
    [charge] = write.terms.charges
    paid_in = net_credit(p for p in imported.payments if p.kind == "payment" and not p.purpose)
    before = net_credit(p for p in write.payments_before if p.kind == "payment" and not p.purpose)
    return before[charge.method] - paid_in[charge.method] >= charge.amount


def _new_since(write: Write, payments: Sequence[Payment], kind: str) -> list[int]:
    """Where the untagged payments are that the order did not have before this write."""
    earlier, new = Counter(p.amount for p in write.payments_before if p.kind == kind and not p.purpose), []
    for index, payment in enumerate(payments):
        if payment.kind == kind and not payment.purpose:
            earlier[payment.amount] -= 1
            new += [index] * (earlier[payment.amount] < 0)
    return new


def _not_found(known: list[Payment], ours: list[Payment], write: Write) -> list[Payment]:
    """Tags those that are found, whole or split another way."""
    if not ours or any(p.kind == ours[0].kind and p.reference == write.reference for p in known):
        return []
    new, total, lacking = _new_since(write, known, ours[0].kind), sum(payment.amount for payment in ours), []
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


def _within_what_was_paid(lacking: list[Payment], imported: Order) -> list[Payment]:
    room, held, missing = imported.charged - imported.refunded, Counter(imported.held), []
    for payment in lacking:
        # However the shop split a cancellation's refund, no method gets back more than it put in.
        most = min(room, held.get(payment.method, room)) if payment.purpose == "cancel" else room
        change = payment.amount if payment.kind == "payment" else -max(0, min(payment.amount, most))
        if change:
            missing.append(payment.model_copy(update={"amount": abs(change)}))
            room += change
            if change > 0 or payment.method in held:
                held[payment.method] += change
    return missing
