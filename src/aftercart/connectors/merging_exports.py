"""An order from an export, beside the copy that is stored. The file has one sum for all refunds, and no history."""

from datetime import datetime

from aftercart.domain.orders import Order
from aftercart.errors import InvalidInput


def nameless(order_id: str) -> str:
    """The customer of an order whose file names no buyer."""
    return f"order-{order_id}"


def updated(stored: Order, exported: Order, now: datetime, *, in_use: bool) -> Order:
    """`in_use` is for an order on which something has been asked for, and whose items that may name."""
    if not stored.exported:
        raise InvalidInput(f"Order {stored.id} is already here from a snapshot. Import this export into another home.")
    # Another total means that the order was edited or the last import was wrong, so only our own refunds are kept.
    same_sale = exported.total("payment") == sum(
        p.amount for p in stored.payments if p.kind == "payment" and not p.purpose
    )
    if same_sale and exported.total("refund") < stored.refunded_elsewhere:
        return stored  # refunds do not come back, so the file is the older
    refunds = [p for p in stored.payments if p.kind == "refund" and (same_sale or p.purpose)]
    # The rest was refunded since the last import, which is what lets a waiting return take it for its own.
    if (more := exported.total("refund") - sum(known.amount for known in refunds)) > 0:
        refunds += [p.model_copy(update={"amount": more, "at": now}) for p in exported.payments if p.kind == "refund"]
    left = {item.id: item.quantity for item in exported.items}
    # Some plug-ins leave out what has been refunded.
    shrunk = in_use and any(left.get(item.id, 0) < item.quantity for item in stored.items)
    return (exported.with_items(stored.items) if shrunk else exported).model_copy(
        update={
            "customer": stored.customer if exported.customer == nameless(exported.id) else exported.customer,
            "payments": (*(payment for payment in exported.payments if payment.kind == "payment"), *refunds),
        }
    )
