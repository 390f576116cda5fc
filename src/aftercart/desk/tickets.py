"""Staff's side of a hand-off."""

from aftercart.domain.cards import without_cards
from aftercart.errors import AlreadyDecided, InvalidInput, NotFound
from aftercart.home import Home
from aftercart.nodes.receive import MAX_MESSAGE, unreadable
from aftercart.nodes.services import Services
from aftercart.state.outcomes import Note
from aftercart.state.turns import Turn
from aftercart.store.conversations import Message
from aftercart.store.tickets import Ticket


class FullTicket(Ticket):
    transcript: list[Message]
    traces: list[Turn]


def in_full(services: Services, ticket_id: str) -> FullTicket:
    ticket = _find(services, ticket_id)
    return FullTicket(
        **dict(ticket),
        transcript=services.conversations.transcript(ticket.conversation),
        traces=[Turn.model_validate(turn) for turn in services.conversations.turns(ticket.conversation)],
    )


def take_over(home: Home, conversation: str, by: str) -> Ticket:
    services = home.services
    with home.locks.hold("conversation", conversation):
        if (head := services.conversations.head(conversation)).last_at is None:
            raise NotFound(f"There is no conversation {conversation}.")
        now, summary = services.clock(), f"Taken over by {by}."
        ticket = services.tickets.holding(conversation)
        ticket = ticket or services.tickets.open(conversation, head.customer, "taken_over", summary, now)
        if ticket.taken_by not in (None, by):
            raise AlreadyDecided(f"Ticket {ticket.id} was already taken by {ticket.taken_by}.")
        if ticket.taken_by is None:
            # A new last turn voids any open question, so a yes said after the hand-back confirms nothing.
            services.conversations.save(head, head._replace(standing="handed_off", last_turn=ticket.id))
            text = services.wording.say(head.language, Note(code="joined_by_staff"))
            services.tickets.take(ticket, Message(role="agent", text=text, at=now), by)
        return ticket.model_copy(update={"taken_by": by})


def reply(home: Home, ticket_id: str, text: str, by: str) -> None:
    services = home.services
    if not isinstance(text, str) or unreadable(text):
        raise InvalidInput(f"A reply must be plain text of 1 to {MAX_MESSAGE:,} characters.")
    ticket = _find(services, ticket_id)
    if not ticket.conversation:
        raise InvalidInput(f"Ticket {ticket.id} is about the review queue, and has no customer to write to.")
    with home.locks.hold("conversation", ticket.conversation):
        message = Message(role="staff", text=without_cards(text), at=services.clock(), by=by)
        if not services.tickets.take(ticket, message, by):
            raise _closed(services, ticket)


def hand_back(home: Home, ticket_id: str, by: str) -> None:
    services = home.services
    ticket = _find(services, ticket_id)
    with home.locks.hold("conversation", ticket.conversation):
        text = services.wording.say(services.conversations.head(ticket.conversation).language, Note(code="handed_back"))
        now = services.clock()
        notice = Message(role="agent", text=text, at=now) if ticket.conversation else None
        if not services.tickets.close(ticket, now, by, notice):
            raise _closed(services, ticket)


def _find(services: Services, ticket_id: str) -> Ticket:
    if (ticket := services.tickets.get(str(ticket_id).strip())) is None:
        raise NotFound(f"There is no ticket {ticket_id}.")
    return ticket


def _closed(services: Services, ticket: Ticket) -> AlreadyDecided:
    return AlreadyDecided(f"Ticket {ticket.id} was closed by {_find(services, ticket.id).closed_by}.")
