"""Every sign of an address in a message, and the patch that they add up to."""

import re
from collections.abc import Iterable

from pydantic import ValidationError

from aftercart.domain.addresses import Address, AddressPatch
from aftercart.domain.words import HAN, is_han
from aftercart.understanding.addresses.chinese import find_chinese, find_chinese_name
from aftercart.understanding.addresses.parts import CHINESE_NAME, find_named_parts, find_units
from aftercart.understanding.addresses.phones import e164, find_phones
from aftercart.understanding.addresses.western import find_western, read_place
from aftercart.understanding.context import Context
from aftercart.understanding.model.examples import ADDRESS
from aftercart.understanding.text import Mention, Message
from aftercart.understanding.words import pattern, says

_TOKEN = rf"[a-z]?\d+[a-z]?|[{HAN}]{{2,6}}?"
_CORRECTIONS = [
    rf"(?:not|不是) ?(?P<old>{_TOKEN})[号室]?[, ]*(?:but|it'?s|it is|(?:而|应该)?是) ?(?P<new>{_TOKEN})[号室]?",
    rf"(?:^|是|(?<=[ ,]))(?P<new>{_TOKEN})[号室]?[, ]*(?:not|不是) ?(?P<old>{_TOKEN})[号室]?",
    r"(?P<old>\d+[a-z]?)[号室]? ?(?:改[成为]|to|should be) ?(?P<new>\d+[a-z]?)[号室]?",
]


def find_addresses(message: Message, context: Context) -> None:
    task = context.task
    expected = task is not None and task.intent == "change_address" and not context.asks("order")
    home, known = context.address, {order_id.lower() for order_id in context.orders}
    current = task.slots.address.applied_to(home) if task and task.slots.address else home
    if expected or says("address.word", message.low):
        _find_correction(message, [current, *(order.address for order in context.orders.values() if not expected)])
    find_phones(message, current.country, known, expected=expected)
    find_units(message)
    if expected or re.search(r"\d", message.low):
        find_western(message, home.country, expected=expected)
        if is_han(message.low):
            find_chinese(message, home, expected=expected)
    find_named_parts(message, known)
    find_chinese_name(message)
    if expected and not message.mentions:
        _find_place(message, context, current.country or home.country, known)
        if found := pattern(r"(?:<<filler>>|[ ,])*(\d{1,3}[a-z]?)[.!]?").fullmatch(message.free):
            message.take(*found.span(1), "address", {"house_number": found[1].upper()})
    found_parts = [mention.value for mention in message.mentions if mention.kind == "address"]
    country = next((parts["country"] for parts in found_parts if parts.get("country")), current.country or home.country)
    for parts in (parts for parts in found_parts if "phone" in parts):
        parts["phone"] = e164(parts["phone"], country) or e164(parts["phone"], home.country)


def _find_correction(message: Message, addresses: list[Address]) -> None:
    """ "452, not 450" and 不是朝阳区是海淀区, where the old piece is in the address."""
    for form in _CORRECTIONS:
        for found in re.finditer(form + r"(?=$|[ ,.;!吧啊哦呀])(?! [a-z]+ (?:st|ave|r[od]|dr|lane))", message.free):
            old, new = (message.raw[slice(*found.span(name))] for name in ("old", "new"))
            patch = {"swaps": ((old, new.upper()),)}
            if any(AddressPatch(**patch).applied_to(address) != address for address in addresses):
                message.take(*found.span(), "address", patch)


def asks_for_part(text: str) -> AddressPatch | None:
    """ "Change the phone number" with no number: an empty part makes the graph ask for just that."""
    parts = {part: "" for part, cue in (("phone", "phone"), ("name", "recipient")) if says(f"address.{cue}", text)}
    return AddressPatch.model_validate(parts) if parts and not says("address.word", text) else None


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
    name = r"[^\W\d]+(?:[ .'·-]+[^\W\d]+){0,2}" if "name" in missing else r"[A-Z][a-z'-]+(?: [A-Z][a-z'-]+){1,2}"
    if (re.fullmatch(name, text) and not is_han(text)) or pattern(CHINESE_NAME).fullmatch(message.low):
        return AddressPatch(name=text.title() if text.islower() else text)
    return None


def patch_of(mentions: Iterable[Mention]) -> AddressPatch | None:
    """None if there is nothing usable, so that the address is asked for."""
    parts: dict[str, object] = {}
    for mention in (mention for mention in mentions if mention.kind == "address"):
        found = dict(mention.value)
        if parts.get("line2") and found.get("line2"):
            found["line2"] = f"{parts['line2']}, {found['line2']}"
        if is_han(str(parts.get("line1", ""))) and found.get("line1") and "city" not in found:
            found["line1"] = f"{parts['line1']}{found['line1']}"  # a marketplace's form has the area on its own line
        parts |= found
    try:
        return AddressPatch.model_validate(parts) if parts else None
    except ValidationError:
        return None
