"""An order described by its stage, its age, or its place in the list just shown."""

import re

from aftercart.domain.words import words
from aftercart.state.slots import ItemPick
from aftercart.understanding.context import Context
from aftercart.understanding.model.examples import ITEM
from aftercart.understanding.text import Message
from aftercart.understanding.words import number, pattern, says, table

_OPTION = (
    r"(?:<<filler>>|[ ,#]){0,8}?(?:(<<ordinals>>)|(<<last_listed>>)|(?:option |第)?(\d|<<numerals>>))"
    r"(?:<<filler>>|option|[ .,!种项])*+"
)
_PLACE = (
    r"(?:\bthe |(?<=and )|^)(<<ordinals>>)(?! <<not_a_position>>)(?!,)(?: <<order_noun>>| item)?"
    r"|第(\d|<<numerals>>)[个单笔件条项]?(?![次天])"
    r"|(?:\b(?:number|option|item|order|no\.?) |#)(\d|<<numerals>>)(?![\d.])"
)


def option_chosen(text: str, context: Context) -> int | None:
    """A message that is only a place in the list of options. "8" is a shoe size before it is the eighth."""
    options = context.question.options if context.question else ()
    found = pattern(_OPTION).fullmatch(text) if options and len(text) < 60 else None
    if not found:
        return None
    if found[3] and not found[3].isdecimal() and "第" not in text and text.strip(" .") != found[3]:
        return None  # the "one" of "not that one"
    if says("negator", text):
        return None
    if found[3] and any(found[3] in words(option.name) for option in options) and not re.search("option|第", text):
        return None
    place = table("ordinals")[found[1]] if found[1] else len(options) if found[2] else number(found[3])
    return place if 0 < place <= len(options) else None


def find_descriptions(message: Message, context: Context) -> None:
    for found in pattern("<<every_order>>").finditer(message.free):
        _find_stages(message)  # "all my pending orders" holds one
        message.take(*found.span(), "every")
    _find_stages(message)
    for key, only in (("newest", "newest"), ("oldest", "oldest")):
        for found in pattern(
            f"<<{key}>>(?! (?:update|status|news|info|on|scan|track))(?!物流|状态|进度|消息)"
        ).finditer(message.free):
            message.take(*found.span(), "described", {"only": only})
    in_hand = context.in_hand
    for found in pattern("<<another>>").finditer(message.free):
        message.take(*found.span(), "described", {"other_than": (in_hand.id,) if in_hand else ()})
    for found in pattern("<<whole>>").finditer(message.free):
        message.take(*found.span(), "whole")


def _find_stages(message: Message) -> None:
    for stage in table("stages"):
        for found in pattern(f"<<stages.{stage}>>").finditer(message.free):
            message.take(
                *found.span(), "described", {"statuses": ("pending", "processing") if stage == "pending" else (stage,)}
            )


def find_positions(message: Message, context: Context) -> None:
    items = context.question.items if context.question and context.asks("items", "item") else ()
    listed = context.memory.listed
    if context.asks("quantity", "variant", "method", "reason", "request"):
        return
    places = [
        (found, table("ordinals")[found[1]] if found[1] else number(found[2] or found[3]))
        for found in pattern(_PLACE).finditer(message.free)
    ]
    # "2", "1 and 3", "cancel 2": a lone digit is a place only while a list is waiting for an answer.
    if items or context.asks("order") or (listed and context.question is None and len(message.low) < 16):
        lone = pattern(r"(?<![a-z\d#.])(?<!only )(?<!just )(\d)(?![a-z\d.]| of\b| ?x\b)|^(<<numerals>>)$")
        taken = [found.span() for found, _ in places]
        places += [
            (f, number(f[0])) for f in lone.finditer(message.free) if not any(a <= f.start() < b for a, b in taken)
        ]
    places += [(found, len(items or listed)) for found in pattern("<<last_listed>>").finditer(message.free)]
    for found, place in places:
        if message.before(found.start()).endswith("倒数") or re.match(
            "[ -](?:to|from)?[ -]?(?:the )?(?:last|bottom)", message.after(found.end())
        ):
            place = len(items or listed) + 1 - place
        if items and 0 < place <= len(items):
            message.take(*found.span(), "item", ItemPick(name=items[place - 1].id), ITEM)
        elif not items and 0 < place <= len(listed):
            message.take(*found.span(), "order", listed[place - 1])
        elif not items and not listed and place < 2 and not found[0][-1].isdecimal():
            message.take(*found.span(), "described", {"only": "oldest" if place else "newest"})
