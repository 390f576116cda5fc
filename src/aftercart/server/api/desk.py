"""Staff's work: approvals, tickets, returns and unknown writes. Who decided is the caller, never a field."""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from aftercart.desk.tickets import FullTicket
from aftercart.domain.actions import Action, ActionStatus
from aftercart.nodes.commit import approval_of
from aftercart.nodes.receive import MAX_MESSAGE
from aftercart.server.access import STAFF_ONLY, AMember
from aftercart.server.api.shapes import AnId, APage, Body, Name
from aftercart.server.service import Service, TheService
from aftercart.state.approvals import MAX_NOTE, Approval, OpenRequest
from aftercart.state.turns import Turn
from aftercart.store.queues import queues
from aftercart.store.tickets import Ticket

router = APIRouter(prefix="/v1", tags=["staff"], dependencies=[STAFF_ONLY])


class _Signed(Body):
    note: str | None = Field(default=None, max_length=MAX_NOTE, description="The customer will read it.")
    amount: Annotated[int, Field(gt=0, le=10**15)] | None = Field(default=None, description="Less, in minor units.")


class Deciding(_Signed):
    decision: Literal["approve", "reject"]


class Taking(Body):
    instead_of: Name | None = Field(default=None, description="The colleague who has it, to take it over.")


class Receiving(_Signed):
    reference: Name


class Settling(Body):
    made: bool = Field(description="Whether the shop shows the change.")


class TakingOver(Body):
    conversation: Name


class Replying(Body):
    text: str = Field(max_length=MAX_MESSAGE)


class ApprovalState(Approval):
    status: ActionStatus
    decided_by: str | None
    decided_at: datetime | None
    note: str | None


class Told(BaseModel):
    told: str | None = Field(description="What the customer was told. Null if there is nothing new to tell yet.")


class Decided(Told):
    approval: ApprovalState


def state_of(action: Action, service: Service) -> ApprovalState:
    ending = action.model_dump(include={"status", "decided_by", "decided_at", "note"})
    return ApprovalState(**dict(approval_of(action, service.services)), **ending)


@router.get("/queues")
def queue_lengths(service: TheService) -> dict[str, int]:
    return {name: queue.length for name, queue in queues(service.services.database).items()}


@router.get("/approvals")
def approvals(page: APage, service: TheService) -> list[ApprovalState]:
    """The open ones, oldest first."""
    return [state_of(it, service) for it in service.services.ledger.with_status("waiting", page.limit, page.offset)]


@router.get("/approvals/{id}")
def approval(action: AnId, service: TheService) -> ApprovalState:
    return state_of(service.services.ledger.named(action), service)


@router.post("/approvals/{id}/decision")
def decide(action: AnId, body: Deciding, member: AMember, service: TheService) -> Decided:
    """The order is checked again first. Whoever comes second gets a 409 that names the first."""
    turn = service.agent.decide(action, body.decision, by=member.name, note=body.note, amount=body.amount)
    return Decided(told=_text(turn), approval=approval(action, service))


@router.post("/approvals/{id}/taking")
def take_task(action: AnId, member: AMember, service: TheService, body: Taking | None = None) -> Approval:
    """Begins a change that is made by hand. Approving it afterwards says that it is done."""
    return service.agent.take_task(action, by=member.name, instead_of=body.instead_of if body else None)


@router.get("/unknown-writes")
def unknown_writes(service: TheService) -> list[Approval]:
    """Changes that the shop has not confirmed or denied."""
    return service.agent.unknown_writes()


@router.post("/unknown-writes/{id}/settlement", status_code=204)
def settle(action: AnId, body: Settling, member: AMember, service: TheService) -> None:
    service.agent.settle(action, made=body.made, by=member.name)


@router.get("/returns")
def returns(page: APage, service: TheService) -> list[OpenRequest]:
    """The returns, exchanges and intercepts whose goods are awaited. A page is counted in orders."""
    return service.agent.open_requests(limit=page.limit, offset=page.offset)


@router.post("/returns/received")
def mark_received(body: Receiving, member: AMember, service: TheService) -> Told:
    """Moves the request's money, once."""
    turn = service.agent.mark_received(body.reference, by=member.name, note=body.note, amount=body.amount)
    return Told(told=_text(turn))


@router.get("/tickets")
def tickets(page: APage, service: TheService) -> list[Ticket]:
    """The open ones, oldest first."""
    return service.services.tickets.all_open(page.limit, page.offset)


@router.post("/tickets")
def take_over(body: TakingOver, member: AMember, service: TheService) -> Ticket:
    """Takes a conversation's ticket, opening one if need be."""
    return service.agent.take_over(body.conversation, by=member.name)


@router.get("/tickets/{id}")
def ticket(ticket_id: AnId, service: TheService) -> FullTicket:
    return service.agent.ticket(ticket_id)


@router.post("/tickets/{id}/replies", status_code=204)
def reply(ticket_id: AnId, body: Replying, member: AMember, service: TheService) -> None:
    """The same words from the same person, straight after and within a minute, are a retry and are sent once."""
    services, ticket = service.services, service.services.tickets.get(ticket_id)
    for last in (entry.message for entry in services.conversations.entries(ticket.conversation, 1)) if ticket else ():
        if (last.by, last.text) == (member.name, body.text.strip()) and services.clock() - last.at < timedelta(
            minutes=1
        ):
            return
    service.agent.reply(ticket_id, body.text, by=member.name)


@router.post("/tickets/{id}/hand-back", status_code=204)
def hand_back(ticket_id: AnId, member: AMember, service: TheService) -> None:
    service.agent.hand_back(ticket_id, by=member.name)


def _text(turn: Turn | None) -> str | None:
    return turn.text if turn else None
