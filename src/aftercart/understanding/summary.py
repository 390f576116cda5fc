"""The state as the LLM sees it. It does not grow with the conversation or with the number of orders."""

from typing import Any

from aftercart.domain.orders import Order
from aftercart.understanding.context import Context

ORDERS_SHOWN = 8
ITEMS_SHOWN = 6
NAME_LENGTH = 60
EVENTS_SHOWN, MESSAGES_SHOWN, QUOTED = 4, 2, 160


def summarise(context: Context) -> dict[str, Any]:
    memory, task, question = context.memory, context.memory.asking, context.memory.question
    first = [order_id for order_id in (task and task.order, memory.focus, *memory.listed) if order_id in context.orders]
    shown = list(dict.fromkeys([*first, *context.orders]))[:ORDERS_SHOWN]
    summary: dict[str, Any] = {
        "today": context.today.isoformat(),
        "orders": [_line(context.orders[order_id]) for order_id in shown if order_id],
        "last_discussed": memory.focus,
        "last_list": memory.listed,
        "last_intent": memory.last_intent,
        "earlier": [" ".join(filter(None, (e.intent, e.order, e.result))) for e in memory.summary[-EVENTS_SHOWN:]],
        "said_before": [text[:QUOTED] for text in context.said_before[-MESSAGES_SHOWN:]],
        "preferences": [text[:QUOTED] for text in context.profile.preferences[-EVENTS_SHOWN:]],
        "guest": bool(context.proofs),
        "cancel_reasons": context.reasons,
        "more_intents": dict(context.plugins),
    }
    if task and question:
        asked: dict[str, Any] = {
            "intent": task.intent,
            "order": task.order,
            "about": question.about,
            "missing": question.missing,
            "options": [option.name[:NAME_LENGTH] for option in question.options],
        }
        asked |= {"items": [choice.name[:NAME_LENGTH] for choice in question.items[:20]], "so_far": task.slots.given()}
        summary["open_question"] = {key: value for key, value in asked.items() if value}
    return {key: value for key, value in summary.items() if value}


def _line(order: Order) -> str:
    items = "; ".join(f"{item.quantity}x {item.description[:NAME_LENGTH]}" for item in order.items[:ITEMS_SHOWN])
    return f"{order.id} {order.stage} {order.placed_at.date()}: {items}{'; ...' * (len(order.items) > ITEMS_SHOWN)}"
