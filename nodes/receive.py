"""The router's first step: whose conversation is this, and can the message be read?"""

import re
from typing import Literal

from langchain_core.messages import HumanMessage, RemoveMessage
from langgraph.runtime import get_runtime

from aftercart.nodes.services import Changes, Services, conversation_id
from aftercart.state.memory import Memory
from aftercart.state.outcomes import Note
from aftercart.state.router import RouterContext, RouterState, Work

MAX_MESSAGE = 4000

_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffd]")
_VISIBLE = re.compile("[^\\s\u200b-\u200f\u2060\ufeff]")


def receive(state: RouterState, services: Services) -> Changes:
    conversation = conversation_id()
    head = services.conversations.head(conversation)
    # If the last reply and the checkpoint disagree, a worker died between them, and a yes could bind to a
    # proposal that is not the one the customer last saw.
    memory = state.memory if state.memory.last_turn == head.last_turn else Memory(last_turn=head.last_turn)
    # Inputs are cleared, or the checkpoint would supply them again on a later run.
    changes: Changes = {"customer": None, "message_id": None, "wake": False, "turn": None}
    changes["memory"] = memory.but(language=head.language)
    last = state.messages[-1] if state.messages else None
    if state.wake:
        owner = head.customer or next((action.customer for action in services.ledger.untold(conversation)), None)
        return changes | {"owner": owner, "work": Work()}
    context = get_runtime(RouterContext).context
    customer = (context.customer if context else None) or state.customer or None
    head.admit(customer)
    if state.message_id and (answer := services.conversations.answer_to(conversation, state.message_id)):
        repeated = [RemoveMessage(last.id)] if isinstance(last, HumanMessage) and last.id else []
        return changes | {"owner": customer, "work": Work(repeated=True), "turn": answer, "messages": repeated}
    text = last.text if isinstance(last, HumanMessage) else ""
    work = Work(text=text, message_id=state.message_id, readable=True)
    if problem := _problem(text):
        notice = Note(code=f"message_{problem}", facts={"limit": MAX_MESSAGE})
        work = work.but(text=f"[{problem.replace('_', ' ')}]", readable=False, told=(notice,))
        if isinstance(last, HumanMessage):
            changes["messages"] = [HumanMessage(work.text, id=last.id)]
    return changes | {"owner": customer, "work": work}


def _problem(text: str) -> str | None:
    if _NOT_TEXT.search(text, 0, MAX_MESSAGE):
        return "not_text"
    if len(text) > MAX_MESSAGE:
        return "too_long"
    return None if _VISIBLE.search(text) else "empty"


def route_message(state: RouterState) -> Literal["readable", "nothing to read"]:
    return "readable" if state.work.readable else "nothing to read"
