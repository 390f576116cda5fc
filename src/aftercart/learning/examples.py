"""A customer's message as a training example: what it asks for, without what is theirs."""

import re
from contextlib import suppress
from dataclasses import replace

from aftercart.domain.cards import had_card
from aftercart.domain.orders import Order
from aftercart.nodes.context import RECENT_ORDERS
from aftercart.nodes.services import Services
from aftercart.state.memory import Memory
from aftercart.state.turns import Turn
from aftercart.store.reviews import Review
from aftercart.tools.reads import get_account, list_orders
from aftercart.tools.tool import ToolError
from aftercart.understanding.context import Context
from aftercart.understanding.local.personal import find_facts, find_identity, without_unknown_cards
from aftercart.understanding.local.scan import scan
from aftercart.understanding.model.examples import ORDER
from aftercart.understanding.text import Message

_LEFT_OVER = re.compile(r"[\w.+-]{1,64}@[\w.-]{1,255}|\+?\d(?:[ -]?\d){6,}")


def example_from(review: Review, services: Services) -> str:
    conversations = services.conversations
    said = conversations.said_in(review.conversation, review.trace_id)
    if not said or said[0].message.role != "customer":
        return ""
    turn, text = Turn.model_validate(conversations.turn(review.trace_id)), said[0].message.text
    before = [entry.turn for entry in conversations.entries(review.conversation, 1, before=said[0].id) if entry.turn]
    answering = any(it["awaiting"] in ("answer", "confirmation") and it["intents"] == turn.intents for it in before)
    if answering or not any(step.name == "understand_locally" for step in turn.steps):
        return ""
    return _masked(text, review.customer, services)


def _masked(text: str, customer: str | None, services: Services) -> str:
    orders, names = tuple[Order, ...](), [services.profiles.get(customer).name or ""]
    if customer:
        with suppress(ToolError):
            orders = services.tools.call(list_orders, customer, limit=RECENT_ORDERS).orders
            names += [order.address.name for order in orders]
            names += [account.name] if (account := services.tools.call(get_account, customer).customer) else []
    context = Context(Memory(), services.day_of(services.clock()), services.capabilities, recent=orders)
    text = without_unknown_cards(text, context) if had_card(text) else text
    _, text = find_identity(text, replace(context, proofs=("order_and_contact", "email", "name_and_postal_code")))
    text = find_facts(text)[1]
    for name in sorted({part for part in " ".join(names).split() if len(part) > 1}, key=len, reverse=True):
        text = re.sub(rf"(?i)(?<![a-z]){re.escape(name)}(?![a-z])", "", text)
    message = Message(text)
    scan(message, context, services.tiers.classifier())
    return re.sub(r"\d{4,}", ORDER, _LEFT_OVER.sub("", message.masked()))
