"""What the understanding tiers may see of the shop: this party's own orders, and no more of them than is theirs."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TypeVar

from langchain_core.messages import HumanMessage

from aftercart.domain.addresses import Address
from aftercart.domain.orders import Order
from aftercart.domain.search import OrderFilter
from aftercart.domain.snapshot import PaymentMethod, Product
from aftercart.nodes.find_order import as_seen
from aftercart.nodes.party import Party
from aftercart.nodes.services import Services
from aftercart.state.router import RouterState
from aftercart.tools.reads import get_account, get_order, get_product, list_orders, payment_methods
from aftercart.tools.tool import ToolError
from aftercart.understanding.context import Context

RECENT_ORDERS = 20

T = TypeVar("T")


def context_of(state: RouterState, services: Services) -> Context:
    party, call = Party.of(state, services), services.tools.call
    customer = party.customer or ""

    def order(order_id: str) -> Order | None:
        found = _or(None, lambda: call(get_order, customer, order_id=order_id)) if party.sees(order_id) else None
        return found and as_seen(found, masked=not party.is_trusted_with(order_id))

    def search(wanted: OrderFilter) -> tuple[Order, ...]:
        if not party.sees(None):
            return tuple(filter(None, (order(access.order_id) for access in party.access if wanted == OrderFilter())))
        found = _or(None, lambda: call(list_orders, customer, **wanted.model_dump(), limit=RECENT_ORDERS))
        return tuple(as_seen(it, masked=not party.is_trusted_with(None)) for it in found.orders) if found else ()

    @cache
    def product(variant: str, name: str) -> Product | None:
        return _or(None, lambda: call(get_product, customer, variant_id=variant, name=name).product)

    def answerable(question: str) -> float:
        answer = services.knowledge().answer(question, state.memory.language)
        return answer.score if answer else 0.0

    @cache
    def methods() -> tuple[PaymentMethod, ...]:
        trusted = party.signed_in or any(access.verified for access in party.access)
        return _or((), lambda: call(payment_methods, customer).methods) if trusted else ()

    def default_address() -> Address | None:
        account = _or(None, lambda: call(get_account, customer).customer) if party.is_trusted_with(None) else None
        return account.address if account else None

    return Context(
        memory=state.memory,
        today=services.day_of(services.clock()),
        capabilities=services.capabilities,
        recent=search(OrderFilter()),
        fetch=order,
        search=search,
        with_staff=frozenset(action.order_id for action in party.own(services.ledger.waiting_for(customer))),
        product_of=lambda item: product(item.variant, item.name),
        methods=methods,
        default_address=default_address,
        answerable=answerable,
        reasons=services.policy.cancel.reasons,
        proofs=() if party.signed_in else services.policy.guests.identify_by,
        plugins=services.plugins,
        profile=state.work.profile,
        said_before=tuple(message.text for message in state.messages[:-1] if isinstance(message, HumanMessage)),
    )


def _or(default: T, read: Callable[[], T]) -> T:
    """The message can still be routed, and the capability will say that the shop is down."""
    with suppress(ToolError):
        return read()
    return default
