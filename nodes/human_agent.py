"""Steps of `human_agent`."""

from itertools import dropwhile
from typing import Literal

from aftercart.nodes.services import Changes, Services, conversation_id
from aftercart.state.outcomes import Ask, Note, Outcome
from aftercart.state.tasks import HandoffState

_BLANK_BRIEF: dict[str, object] = {
    "about": None,
    "guest": None,
    "profile": None,
    "open": [],
    "summary": [],
    "recent": [],
}


def route_wish(state: HandoffState) -> Literal["not sure they want it", "staff are needed"]:
    return "not sure they want it" if state.offer else "staff are needed"


def offer_staff(state: HandoffState, services: Services) -> Changes:
    return {"outcome": Outcome(status="ask", code="offer_staff", ask=Ask(about="offer"))}


def open_ticket(state: HandoffState, services: Services) -> Changes:
    facts = _BLANK_BRIEF | state.brief | {"why": state.why, "customer": state.customer}
    summary = services.wording.say("en", Note(code="ticket_summary", facts=facts))
    ticket = services.tickets.open(conversation_id(), state.customer, state.why, summary, services.clock())
    return {"ticket": ticket.id}


def announce_transfer(state: HandoffState, services: Services) -> Changes:
    facts = {
        "ticket": state.ticket,
        "why": state.why,
        "dropped": any(task["changes"] for task in state.brief.get("open", ())),
    }
    return {"outcome": Outcome(status="handed_off", code="handed_off", facts=facts)}


def close_if_settled(services: Services) -> bool:
    """A ticket for an unknown write closes once the result is known, unless anybody has written on it since."""
    ticket = services.tickets.holding(conversation_id())
    if ticket is None or ticket.reason != "unknown_write":
        return False
    unsettled = any(action.conversation == ticket.conversation for action in services.ledger.with_status("unknown"))
    since = dropwhile(
        lambda message: ticket.id not in message.text, services.conversations.transcript(ticket.conversation)
    )
    in_use = unsettled or ticket.taken_by or any(message.role == "customer" for message in since)
    return not in_use and services.tickets.close(ticket, services.clock(), "the agent")
