"""How many of an item."""

import re
from typing import Literal

from aftercart.understanding.context import Context
from aftercart.understanding.text import Mention, Message
from aftercart.understanding.words import number, pattern

_COUNT = r"(?<![\d第这那])([1-9]\d{0,2}|<<numerals>>)(?!\d)"
_BEFORE = (
    rf"(?:{_COUNT}(?: ?x| <<of_them>>| ?<<measure>>)?|(<<few>>)|\bboth|\ball)"
    r"(?: of)?(?: <<determiner>>)?(?: (?:two|\d+))? ?$"
)
_AFTER = rf" ?(?:[x×*] ?{_COUNT}|[我只就先要想退掉其中]{{0,5}}{_COUNT}<<measure>>(?!订单))"


def find_quantities(message: Message, context: Context) -> None:
    for mention in [mention for mention in message.mentions if mention.kind == "item"]:
        before = message.before(mention.start)
        if (found := pattern(_BEFORE).search(before)) and not re.search(r"\bthe $", before[: found.start()]):
            _set(mention, number(found[1]) if found[1] else 1 if found[2] else "all")
            message.widen(mention, mention.start - len(found[0]))
        elif found := pattern(_AFTER).match(message.after(mention.end)):
            _set(mention, number(found[1] or found[2]))
            message.take(mention.end + found.start(1 if found[1] else 2), mention.end + found.end(), "ignored")
    loose = [
        rf"<<only>> {_COUNT}(?! (?:order|question|thing|more|moment|sec))",
        rf"{_COUNT} <<of_them>>",
        rf"(?:[只就退成是]|其中|^){_COUNT}<<measure>>(?!订单|问题|都|月|星期|多)",
    ]
    if context.asks("quantity"):
        loose.append(rf"{_COUNT}<<measure>>?")
    for form in loose:
        for found in pattern(form).finditer(message.free):
            message.take(found.start(1), found.end(), "quantity", number(found[1]))


def _set(mention: Mention, quantity: int | Literal["all"]) -> None:
    mention.value = mention.value.model_copy(update={"quantity": quantity})
