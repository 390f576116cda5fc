"""The one read that is not scoped to a customer: whose details are these? It answers with an id or with nothing."""

import hmac

import phonenumbers

from aftercart.domain.orders import Order
from aftercart.domain.snapshot import Customer
from aftercart.domain.values import Value
from aftercart.tools.reads import orders_numbered
from aftercart.tools.tool import Arguments, Scope, Tool

_SAME_NUMBER = (phonenumbers.MatchType.EXACT_MATCH, phonenumbers.MatchType.NSN_MATCH)


class Details(Arguments):
    order_id: str = ""
    email: str = ""
    phone: str = ""
    name: str = ""
    postal_code: str = ""


class Match(Value):
    customer: str | None = None
    order_id: str = ""


def _match(scope: Scope, given: Details) -> Match:
    if not given.order_id:
        found = scope.shop.customers(email=given.email, name=given.name, postal_code=given.postal_code)
        return Match(customer=found[0].id) if len(found) == 1 else Match()
    for order in orders_numbered(scope.shop, given.order_id):
        if _is_on(order, scope.shop.customer(order.customer), given):
            return Match(customer=order.customer, order_id=order.id)
    return Match()


def _is_on(order: Order, customer: Customer | None, given: Details) -> bool:
    email, phone = (customer.email, customer.phone) if customer else ("", "")
    if email and hmac.compare_digest(email.lower().encode(), given.email.lower().encode()):
        return True
    # A part of a number is no match, however long.
    numbers = filter(None, (phone, order.address.phone) if given.phone else ())
    return any(phonenumbers.is_number_match(number, given.phone) in _SAME_NUMBER for number in numbers)


match_guest = Tool("match_guest", "Whose order or account a guest's details belong to.", Details, Match, _match)
