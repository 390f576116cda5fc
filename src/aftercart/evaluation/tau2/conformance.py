"""A task's reference actions, given to the router as typed commands. It tests the rules, and is no score."""

from collections.abc import Sequence
from typing import Any

from aftercart.agent import Agent
from aftercart.errors import InvalidInput
from aftercart.evaluation.tau2 import formats
from aftercart.evaluation.tau2.shop import Changed, RetailShop, differences
from aftercart.evaluation.tau2.translate import address
from aftercart.files import validate

_WRITES = {
    "cancel_pending_order": ("cancel_order", "cancel"),
    "modify_pending_order_address": ("change_address", "address"),
    "modify_user_address": ("change_address", "default_address"),
    "modify_pending_order_items": ("change_items", "items"),
    "modify_pending_order_payment": ("change_payment", "payment"),
    "return_delivered_order_items": ("return_items", "return"),
    "exchange_delivered_order_items": ("exchange_items", "exchange"),
    "transfer_to_human_agents": ("human_agent", None),
}
"""Each with its intent, and the kind of change that the customer says yes to."""
_READS = ("get_", "find_", "list_", "calculate", "think")


def check(shop: RetailShop, state: formats.EndState) -> list[str]:
    """What went wrong, if anything."""
    changed, problems = replay(shop, state.actions)
    return problems + differences(shop.expected(state), changed)


def replay(shop: RetailShop, actions: Sequence[formats.Action]) -> tuple[Changed, list[str]]:
    if unknown := [it.name for it in actions if it.name not in _WRITES and not it.name.startswith(_READS)]:
        raise InvalidInput(f"{unknown[0]!r} is not an action of the retail domain.")
    problems = []
    with shop.fresh() as agent:
        for action in (action for action in actions if action.name in _WRITES):
            acted = _act(agent, action, shop.database)
            if action.refused and acted:
                problems.append(f"{action.name} should have been refused")
            elif action.name == "transfer_to_human_agents" and not acted:
                problems.append("the conversation was not passed to staff")
        return shop.changed(agent), problems


def _act(agent: Agent, action: formats.Action, database: formats.Database) -> bool:
    """As a guest who gives their email, and agrees only to the very change that the action names."""

    def send(text: str, *commands: dict[str, Any]) -> tuple[set[str | None], str | None]:
        turn = agent.send(text, conversation="conformance", commands=commands)
        return {step.result for step in turn.steps}, turn.awaiting

    intent, kind = _WRITES[action.name]
    if kind is None:
        return send(action.name, {"do": "start", "intent": intent})[1] == "staff"
    try:
        user, slots = _slots(action, agent, database)
    except (KeyError, TypeError, ValueError) as error:
        raise InvalidInput(f"The reference action {action.name} does not fit db.json: {error!r}") from error
    start = {"do": "start", "intent": intent, "slots": slots}
    results, awaiting = send(action.name, {"do": "identify", "email": user.email}, start)
    if f"confirm_{kind}" in results:
        return f"done_{kind}" in send("yes", {"do": "confirm"})[0]
    if awaiting:
        send("no", {"do": "decline"})
    return False


def _slots(action: formats.Action, agent: Agent, database: formats.Database) -> tuple[formats.User, dict[str, Any]]:
    given = action.arguments
    slots: dict[str, Any] = {"method": given.get("payment_method_id"), "reason": given.get("reason")}
    if "address1" in given:
        slots["address"] = address(validate(formats.Place, given, action.name))
    if "user_id" in given:
        return database.users[given["user_id"]], slots | {"account": True}
    user = database.users[database.orders[given["order_id"]].user_id]
    order = agent.home.shop.order(given["order_id"].removeprefix("#"))
    lines, picks = list(order.items if order else ()), []
    for place, variant in enumerate(given.get("item_ids", ())):
        # It names items by variant, so the same id twice means two lines.
        line = next((line for line in lines if line.variant == variant), None)
        lines = [other for other in lines if other is not line]
        picks.append({"name": line.id if line else variant, "to": given.get("new_item_ids", ())[place : place + 1]})
    return user, slots | {"order": given["order_id"], "items": picks}
