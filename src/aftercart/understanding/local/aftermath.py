"""Messages that only make sense beside a request already made or read back, which a classifier cannot know of."""

from aftercart.state.commands import Command, Drop, Remark, Start
from aftercart.state.slots import Slots
from aftercart.understanding.context import Context
from aftercart.understanding.local.clauses import Clause
from aftercart.understanding.local.details import find_problem
from aftercart.understanding.words import pattern, says


def in_the_aftermath(whole: Clause, context: Context) -> Command | None:
    task, order = context.task, context.in_hand
    if task:
        # "Too small", to "shall I set up the return?", is its reason. It is neither a no nor an exchange.
        gives_reason = pattern(r"(?:<<a_reason>>|<<filler>>|<<reason_glue>>|[\W\x01])+").fullmatch(whole.words)
        wanted = task.intent in ("return_items", "cancel_order") and context.asks("confirmation")
        return Remark(kind="remark") if wanted and gives_reason and whole.says("a_reason") else None
    if order is None or any(
        mention.kind == "order" and mention.value in context.orders.keys() - {order.id} for mention in whole.mentions
    ):
        return None
    if order.id in context.with_staff and whole.says("turned_up"):
        return Drop(intent="report_problem", order=order.id, tentative=True)
    rejected = any(event.result == "rejected" and event.order == order.id for event in context.memory.summary[-2:])
    under_way = order.id in context.waiting or order.requests or order.refunded or rejected
    asks_after = says("after_request", whole.text) and not find_problem(whole.text)
    return Start(intent="refund_status", slots=Slots(order=order.id)) if under_way and asks_after else None
