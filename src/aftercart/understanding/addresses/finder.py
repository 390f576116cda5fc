"""Every sign of an address in a message, and the patch that they add up to."""

import re
from collections.abc import Iterable

from pydantic import ValidationError

from aftercart.domain.addresses import AddressPatch
from aftercart.domain.words import is_han
from aftercart.understanding.addresses.chinese import NAME, find_chinese, find_chinese_name
from aftercart.understanding.addresses.parts import find_named_parts, find_phone, find_unit
from aftercart.understanding.addresses.western import find_western, read_place
from aftercart.understanding.context import Context
from aftercart.understanding.model.examples import ADDRESS
from aftercart.understanding.text import Mention, Message
from aftercart.understanding.words import pattern, says


def find_addresses(message: Message, context: Context) -> None:
    expected = context.task is not None and context.task.intent == "change_address" and not context.asks("order")
    home, known = context.address, {order_id.lower() for order_id in context.orders}
    patch = context.task.slots.address if context.task else None
    country = (patch and patch.country) or home.country
    if expected or re.search(r"\d", message.low):
        find_phone(message, country, known, expected=expected)
        find_unit(message, known)
        find_western(message, home.country, expected=expected)
        if is_han(message.low):
            find_chinese(message, home, expected=expected)
    find_named_parts(message, known)
    find_chinese_name(message)
    if expected and not message.mentions:
        _find_correction(message, (patch and patch.line1) or home.line1)
        _find_place(message, context, country, known)


def _find_correction(message: Message, line1: str) -> None:
    """ "452, not 450", where 450 is the house number."""
    for form in (
        r"(?P<new>\d+[a-z]?)号?,? ?(?:not|不是) ?(?P<old>\d+)",
        r"(?:not|不是) ?(?P<old>\d+)\D{1,10}(?P<new>\d+[a-z]?)",
    ):
        if (found := re.search(form, message.free)) and found["old"] in re.findall(r"\d+", line1)[:1]:
            message.take(*found.span(), "address", {"house_number": found["new"].upper()})


def _find_place(message: Message, context: Context, country: str, known: set[str]) -> None:
    """The rest of an address whose street was given before: "Seattle, WA 98101", or only the postal code."""
    lead = pattern(r"(?:<<filler>>(?! \d{5})|<<address.region>>|<<address.country>>|[ ,:])*").match(message.free)
    for start in dict.fromkeys([lead.end() if lead else 0, 0]):
        parts, end = read_place(message, start, country)
        missing = set(context.question.missing) if context.question else set()
        sure = len(parts.keys() - {"country"}) > 1 and "postal_code" in parts
        answers = missing & parts.keys() & {"region", "postal_code", "country"} and not message.free[end:].strip(" .!")
        if (sure or answers) and parts.get("postal_code", "").lower() not in known:
            message.take(start, end, "address", parts, ADDRESS)
            return


def bare_answer(message: Message, context: Context) -> AddressPatch | None:
    """A city or a person's name by itself, when that is what was asked for and it means nothing else."""
    text, missing = message.raw.strip(" .!"), context.question.missing if context.question else ()
    if not context.asks("address") or says("address.stop", message.low) or says("address.not_a_name", message.low):
        return None
    if "city" in missing and re.fullmatch(r"[^\W\d]+(?:[ .'-]+[^\W\d]+){0,2}", text) and not is_han(text):
        return AddressPatch(city=text.title() if text.islower() else text)
    if re.fullmatch(r"[A-Z][a-z'-]+(?: [A-Z][a-z'-]+){1,2}", text) or pattern(NAME).fullmatch(message.low):
        return AddressPatch(name=text)
    return None


def patch_of(mentions: Iterable[Mention]) -> AddressPatch | None:
    """None if there is nothing usable, so that the address is asked for."""
    parts: dict[str, object] = {}
    for mention in (mention for mention in mentions if mention.kind == "address"):
        found = dict(mention.value)
        if parts.get("line2") and found.get("line2"):
            found["line2"] = f"{parts['line2']}, {found['line2']}"
        parts |= found
    try:
        return AddressPatch.model_validate(parts) if parts else None
    except ValidationError:
        return None
