"""Order numbers, their last digits, tracking numbers and amounts."""

import re
from decimal import Decimal

from aftercart.domain.words import is_han
from aftercart.understanding.context import Context
from aftercart.understanding.model.examples import ORDER
from aftercart.understanding.text import Message
from aftercart.understanding.words import pattern, phrases

MAX_LOOKUPS = 12

_TOKEN = re.compile(r"(?<![a-z\d_])(?:# ?)?(?=[a-z_-]{0,12}\d)([a-z\d]+(?:[-_][a-z\d]+)*)")
_AMOUNT = r"\d{1,3}(?:,\d{3})+(?:\.\d\d)?|\d{1,9}(?:\.\d\d?)?"


def find_known_numbers(message: Message, context: Context) -> None:
    """Ids of any shape that are certainly this customer's, before a date or a product can claim their digits."""
    names = {s.tracking_number.lower(): order.id for order in context.orders.values() for s in order.shipments}
    names |= {order_id.lower(): order_id for order_id in context.orders}
    squeezed = re.sub("[-_ ]", "", message.free)
    for name in sorted((n for n in names if len(n) > 2 and re.sub("[-_ ]", "", n) in squeezed), key=len, reverse=True):
        # A long number is often typed without its dashes, or in groups.
        spelling = "[-_ ]?".join(map(re.escape, re.sub("[-_ ]", "", name))) if len(name) > 5 else re.escape(name)
        for found in re.finditer(rf"(?:(?<=order)|(?<![a-z\d$£€¥_-]))#?{spelling}(?![a-z\d]|[-_.]\d)", message.free):
            if not _is_something_else(message, *found.span()):
                message.take(*found.span(), "order", names[name], ORDER)


def find_amounts(message: Message) -> None:
    for found in pattern(
        rf"[$£€¥] ?({_AMOUNT})|(?<![\d.])({_AMOUNT}) ?<<currency>>|(?<![\d.])(\d{{1,9}}\.\d\d)(?![\d.])"
    ).finditer(message.free):
        names_order = pattern(" ?<<order_noun>>").match(message.after(found.end())) or pattern(
            r"(?:<<order_noun>>) (?:for|of|worth|that (?:was|cost)) $"
        ).search(message.before(found.start()))
        total = Decimal((found[1] or found[2] or found[3]).replace(",", ""))
        message.take(*found.span(), "described" if names_order else "ignored", {"total": total})


def find_other_numbers(message: Message, context: Context) -> None:
    """Any other number is taken as typed. It is never corrected to a near one, which could be the wrong order."""
    lookups = 0
    for found in _TOKEN.finditer(message.free):
        start, end = found.span()
        written = found[1] if found[1].isdecimal() else message.raw[slice(*found.span(1))]
        typed = re.sub("^order-?", "", written, flags=re.IGNORECASE)[:200]
        before, digits = message.before(start), sum(map(str.isdecimal, typed))
        if _is_something_else(message, start, end) or (typed in phrases("hotlines") and is_han(message.low)):
            continue
        if pattern(r"(?:<<ending>>|\.\.\.|\*|x{2}) ?$").search(before) or pattern("<<ending_after>>").match(
            message.after(end)
        ):
            message.take(start, end, "described", {"ending": typed}, ORDER)
            continue
        cued = found[0].startswith("#") or pattern("<<order_cue>> ?$").search(before)
        is_place_in_list = typed.isdecimal() and digits == 1 and typed not in context.orders
        if is_place_in_list or not (
            cued or typed in context.orders or (digits > 2 and not re.fullmatch(r"\d+[a-z]{1,3}", typed.lower()))
        ):
            continue
        if len(typed) < 3 and not cued and context.asks("quantity", "items", "item"):
            continue
        # Where the order is known already, a number that is nothing like one is a price or a door code.
        named = (context.task and context.task.order) or any(m.kind in ("order", "item") for m in message.mentions)
        alike = any(abs(len(typed) - len(order_id)) < 2 for order_id in context.orders)
        in_address = context.task and context.task.order and any(m.kind == "address" for m in message.mentions)
        if not cued and (in_address or (named and not alike and not any(i.endswith(typed) for i in context.orders))):
            continue
        lookups += 1
        own = context.own(typed) if lookups <= MAX_LOOKUPS else None
        # People quote one group of a number, or its end. One digit short of a whole number is more likely a slip.
        in_part = [i for i in context.orders if typed.lower() in _groups(i.lower())]
        is_ending = digits > 2 and any(len(i) >= len(typed) + 3 and i.endswith(typed) for i in context.orders)
        if own or len(in_part) == 1:
            message.take(start, end, "order", own.id if own else in_part[0], ORDER)
        elif is_ending:
            message.take(start, end, "described", {"ending": typed}, ORDER)
        else:
            message.take(start, end, "order", typed, ORDER)


def _groups(order_id: str) -> list[str]:
    return [*re.split("[-_]", order_id), re.sub("^[a-z]+-?", "", order_id)]


def _is_something_else(message: Message, start: int, end: int) -> bool:
    return bool(
        pattern(r"<<not_an_order_before>>[ :]*$").search(message.before(start))
        or pattern(r" ?(?:<<not_an_order_after>>|<<currency>>|%)|:\d\d").match(message.after(end))
    )
