"""The benchmark's database as a snapshot, and our orders and customers back in its terms."""

from typing import Any

from aftercart.domain.addresses import Address
from aftercart.domain.orders import Order
from aftercart.domain.snapshot import Customer
from aftercart.evaluation.tau2 import formats

_NO_DATE = "2024-01-01T00:00:00Z"
"""The benchmark has no dates, and its policy has no rule that reads one."""
_KINDS = {"credit_card": "card", "paypal": "paypal", "gift_card": "gift_card"}


def snapshot(database: formats.Database) -> dict[str, Any]:
    return {
        "customers": [_customer(user_id, user) for user_id, user in database.users.items()],
        "products": [
            {
                "id": product_id,
                "name": product.name,
                "variants": [{"id": key} | v.model_dump(exclude={"item_id"}) for key, v in product.variants.items()],
            }
            for product_id, product in database.products.items()
        ],
        "orders": [_order(order_id, order) for order_id, order in database.orders.items()],
    }


def address(place: formats.Place) -> dict[str, str]:
    ours = {"line1": place.address1, "line2": place.address2, "region": place.state, "postal_code": place.zip}
    return ours | {"city": place.city, "country": place.country}


def _customer(user_id: str, user: formats.User) -> dict[str, Any]:
    def label(method: formats.Method) -> str:
        names = {"paypal": "PayPal", "gift_card": "Gift card"}
        return names.get(method.source) or f"{method.brand.title()} {method.last_four}"

    return {
        "id": user_id,
        "name": f"{user.name['first_name']} {user.name['last_name']}",
        "email": user.email,
        "address": address(user.address),
        "payment_methods": [
            {"id": key, "kind": _KINDS[method.source], "label": label(method), "balance": method.balance}
            for key, method in user.payment_methods.items()
        ],
    }


def _order(order_id: str, order: formats.Order) -> dict[str, Any]:
    parcel = "delivered" if order.status == "delivered" else "label_created"
    return {
        "id": order_id,
        "customer": order.user_id,
        "status": "processing" if order.status == "processed" else order.status,
        "placed_at": _NO_DATE,
        "currency": "USD",
        "address": address(order.address),
        "items": [
            {"id": f"line-{number}", "variant": item.item_id, "quantity": 1} | item.model_dump(exclude={"item_id"})
            for number, item in enumerate(order.items, 1)
        ],
        "shipments": [{"tracking_number": it, "status": parcel} for f in order.fulfillments for it in f.tracking_id],
        "payments": [
            {"kind": t.transaction_type, "amount": t.amount, "method": t.payment_method_id, "at": _NO_DATE}
            for t in order.payment_history
        ],
    }


def _place(ours: Address | None) -> dict[str, str]:
    ours = ours or Address()
    theirs = {"address1": ours.line1, "address2": ours.line2, "state": ours.region, "zip": ours.postal_code}
    return theirs | {"city": ours.city, "country": "USA" if ours.country == "US" else ours.country}


def as_user(customer: Customer, before: formats.User) -> dict[str, Any]:
    """In the shape of `before.model_dump()`. The agent can change only the address and the balances."""
    balances = {method.id: method.balance for method in customer.payment_methods}
    methods = {key: method.model_dump() | {"balance": balances[key]} for key, method in before.payment_methods.items()}
    return before.model_dump() | {"address": _place(customer.address), "payment_methods": methods}


def as_order(order: Order, before: formats.Order) -> dict[str, Any]:
    """In the shape of `before.model_dump()`, with everything that the agent can change taken from `order`."""
    items = [
        {"item_id": item.variant, "name": item.name, "price": item.price, "options": item.options}
        for item in order.items
        for _ in range(item.quantity)
    ]
    changed = order.status == "pending" and items != [item.model_dump() for item in before.items]
    theirs = before.model_dump() | {
        "status": "pending (item modified)"
        if changed
        else "processed"
        if order.status == "processing"
        else order.status,
        "address": _place(order.address),
        "items": items,
        "payment_history": [
            {"transaction_type": p.kind, "amount": p.amount, "payment_method_id": p.method} for p in order.payments
        ],
        "cancel_reason": order.cancel_reason,
    }
    for request in (request for request in order.requests if request.status != "withdrawn"):
        moves = (*request.refunds, *request.charges)
        theirs |= {
            "status": f"{request.kind} requested",
            f"{request.kind}_items": sorted(order.item(line.item).variant for line in request.items),
            f"{request.kind}_payment_method_id": moves[0].method if moves else request.method or next(iter(order.held)),
        }
        if request.kind == "exchange":
            due = sum(charge.amount for charge in request.charges) - sum(refund.amount for refund in request.refunds)
            new = sorted(line.new_variant or "" for line in request.items)
            theirs |= {"exchange_new_items": new, "exchange_price_difference": due}
    return theirs
