"""The order's own state as evidence of what is being asked, where the words leave it open."""

from aftercart.domain.orders import Order
from aftercart.understanding.context import Context
from aftercart.understanding.local.requests import MONEY_BACK, ORDERS, Request
from aftercart.understanding.local.targets import orders_named


def likeliest_intent(request: Request, context: Context) -> str:
    intent = request.intent
    gives_street = any("line1" in m.value for m in request.names("address")) and not request.clauses[0].is_hedged
    if request.names("address") and (
        intent not in (*context.capabilities, "human_agent") or (context.looks_up(intent) and gives_street)
    ):
        return "change_address"
    if intent not in (*MONEY_BACK, "refund_status", "exchange_items") or (intent in MONEY_BACK and request.outright):
        return intent
    if intent == "return_items" and request.says("verbs.cancel_order"):
        return "cancel_order"
    orders = _orders(request, context)
    if intent not in MONEY_BACK:
        # "Rice cooker, refund" asks for one when there is no refund to ask after.
        nothing_under_way = not any(order.refunded or order.requests for order in orders)
        asks_after = any(clause.is_hedged or clause.says("awaited") for clause in request.clauses)
        if (
            not (request.says("refund") and (request.names(*ORDERS, "item") or context.in_hand) and nothing_under_way)
            or asks_after
        ):
            return intent
    # "I want my money back" and 退 are a cancellation before delivery and a return after it.
    delivered = {order.stage == "delivered" for order in orders if order.stage != "cancelled"}
    if len(delivered) == 1:
        return MONEY_BACK[delivered.pop()]
    return context.task.intent if context.task and context.task.intent in MONEY_BACK else intent


def _orders(request: Request, context: Context) -> list[Order]:
    named = orders_named(request.names(*ORDERS, "item"), context) or ([context.in_hand.id] if context.in_hand else [])
    return [order for order_id in named or list(context.orders) if (order := context.own(order_id))]
