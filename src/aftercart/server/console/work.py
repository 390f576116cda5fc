"""The queues that staff work through, and the conversations behind them."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from aftercart.domain.orders import Order
from aftercart.errors import NotFound
from aftercart.home import Home
from aftercart.nodes.commit import proposal_facts
from aftercart.nodes.find_order import own_order
from aftercart.nodes.services import Services
from aftercart.server.api.desk import state_of
from aftercart.server.api.shapes import AnId, Name, Position
from aftercart.server.console.frame import ROWS, AFrame
from aftercart.tools.reads import get_account, list_orders
from aftercart.tools.tool import ToolError

router = APIRouter(prefix="/console", include_in_schema=False)

Search = Annotated[str, Query(max_length=200)]

_MESSAGES, _ORDERS, _DECIDED, _MATCHES = 100, 5, 10, 10


@router.get("/approvals")
def approvals_page(frame: AFrame, offset: Position = 0) -> HTMLResponse:
    service, ledger = frame.service, frame.service.services.ledger
    waiting = [state_of(action, service) for action in ledger.with_status("waiting", ROWS, offset)]
    decided = [state_of(action, service) for action in ledger.last_decided(_DECIDED)]
    return frame.show("approvals", waiting=waiting, decided=decided, offset=offset)


@router.get("/approvals/{id}")
def approval_page(action_id: AnId, frame: AFrame) -> HTMLResponse:
    services, action = frame.service.services, frame.service.services.ledger.named(action_id)
    order: Order | None = None
    with suppress(ToolError):
        order = own_order(services, action.customer, action.order_id) if action.target == "order" else None
    return frame.show(
        "approval",
        action=action,
        approval=state_of(action, frame.service),
        change=proposal_facts(action.proposal, action.terms),
        order=order,
        following=next((it.id for it in services.ledger.with_status("waiting", 2) if it.id != action.id), None),
        entries=services.conversations.entries(action.conversation, _MESSAGES // 4),
        **_account(action.customer, services),
    )


@router.get("/tickets")
def tickets_page(frame: AFrame, offset: Position = 0) -> HTMLResponse:
    conversations = frame.service.services.conversations
    tickets = frame.service.services.tickets.all_open(ROWS, offset)
    last = {it.id: [entry.message for entry in conversations.entries(it.conversation, 4)] for it in tickets}
    return frame.show("tickets", tickets=tickets, last=last, offset=offset)


@router.get("/returns")
def returns_page(frame: AFrame, q: Search = "", offset: Position = 0) -> HTMLResponse:
    requests = frame.service.agent.open_requests(mentioning=q.strip(), limit=ROWS, offset=offset)
    return frame.show("returns", requests=requests, q=q, offset=offset)


@router.get("/unknown-writes")
def unknown_writes_page(frame: AFrame) -> HTMLResponse:
    return frame.show("unknown_writes", writes=frame.service.agent.unknown_writes())


@router.get("/conversations")
def conversations_page(frame: AFrame, q: Search = "", offset: Position = 0) -> HTMLResponse:
    """By anything that finds a customer, or the id of a ticket, a trace or the conversation itself."""
    services, wanted = frame.service.services, q.strip()
    conversations, ticket = services.conversations, services.tickets.get(wanted)
    place = conversations.place_of(wanted)
    named = conversations.head(ticket.conversation if ticket else place[0] if place else wanted)
    heads = [*[named] * bool(named.last_at), *conversations.recent(ROWS, offset, about=wanted or None)]
    if wanted and not heads:
        customers = _customers(wanted, frame.service.agent.home)
        heads = [head for customer in customers for head in conversations.recent(ROWS, offset, about=customer)]
    return frame.show("conversations", heads=heads, q=q, offset=offset)


def _customers(wanted: str, home: Home) -> list[str]:
    if order := home.shop.order(wanted.removeprefix("#")):
        return [order.customer]
    by_email = [it.id for it in home.shop.customers(email=wanted)]
    found = by_email or home.shop.customers_mentioning(wanted, _MATCHES)
    return found or list({action.customer for action in home.services.ledger.with_reference(wanted.upper())})


@router.get("/conversation")
def conversation_page(
    conversation: Annotated[Name, Query(alias="id")], frame: AFrame, before: Position | None = None
) -> HTMLResponse:
    services = frame.service.services
    if (head := services.conversations.head(conversation)).last_at is None:
        raise NotFound("There is no such conversation. It may have been erased, or have passed its retention time.")
    entries, customer, orders = services.conversations.entries(head.id, _MESSAGES, before=before), None, ()
    with suppress(ToolError):
        if customer := head.about:
            orders = services.tools.call(list_orders, customer, limit=_ORDERS).orders  # type: ignore[assignment]
    return frame.show(
        "conversation",
        head=head,
        entries=entries,
        has_earlier=len(entries) == _MESSAGES,
        ticket=services.tickets.holding(head.id),
        waiting=[state_of(it, frame.service) for it in services.ledger.untold(head.id) if it.status == "waiting"],
        orders=orders,
        **_account(customer, services),
    )


def _account(customer: str | None, services: Services) -> dict[str, Any]:
    """A page must open while the shop is down."""
    account = None
    with suppress(ToolError):
        account = services.tools.call(get_account, customer).customer if customer else None
    return {"account": account, "methods": {it.id: it.label for it in account.payment_methods} if account else {}}
