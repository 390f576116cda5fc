"""Single parts of an address, each known by the words around it: "flat 4B", "zip is 98101", "电话改成…"."""

import re

import phonenumbers

from aftercart.domain.words import HAN
from aftercart.understanding.addresses.gazetteer import POSTAL_CODE
from aftercart.understanding.text import TAKEN, Message
from aftercart.understanding.words import pattern, says

# "the phone on order 1001 to": what may stand between a cue and its value.
_LINK = r"(?:[ :#.]*|[^;?!\n]{0,40}?(?:<<address.becomes>>+|:)[ :#]*)"
_NOT_THE_OLD = r"(?:,? ?(?:not|instead of|rather than|不是) ?(?:<<address.unit>> )?\d+[a-z]?室?)?"
_UNIT_ID = r"(?:[a-z]?\d{1,5}[a-z]?|[b-hj-z]|a(?![ ]\w))(?![a-z\d])"
_WORD = r"(?!<<address.stop>>)[a-zà-ÿ][a-zà-ÿ'-]+"
_CHINESE_UNIT = rf"(?:[a-z\d]{{1,5}}(?=[{HAN}])<<address.unit>>)++(?:\d{{3,4}})?"
_NAMED_PARTS = [
    ("postal_code", f"<<address.postal>>{_LINK}", POSTAL_CODE),
    ("house_number", f"<<address.house>>{_LINK}", r"\d{1,5}[a-z号]?"),
    ("line2", f"<<address.room>>{_LINK}", r"[a-z]?\d{1,5}室?"),
    ("line2", r"(?<![a-z\d])", f"{_CHINESE_UNIT}(?!改|换)"),
    ("name", f"<<address.recipient>>{_LINK}", rf"<<address.surnames>>(?:(?!<<address.stop>>)[{HAN}]){{1,2}}(?=\D|$|1)"),
    ("name", r"<<address.recipient>>(?:: ?|[^;?!\n]{0,40}?<<address.becomes>>:? )", f"{_WORD}(?: {_WORD}){{0,3}}"),
    ("city", r"<<address.city>>(?:: ?| (?:is|should be|to) )", f"{_WORD}(?: {_WORD}){{0,2}}"),
]


def find_phone(message: Message, country: str, known: set[str], *, expected: bool) -> None:
    for found in re.finditer(r"(?<![a-z\d#])\+?\(?\d[\d ().-]{5,18}\d(?![a-z\d])", message.free):
        start, end = found.span()
        mobile = re.search(r"(?<!\d)(?:\+?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?!\d)", found[0])
        formatted = re.search(r"(?:\+\d{1,3}[ .-]?)?(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b", found[0])
        if exact := formatted or (mobile if country == "CN" or re.search(f"[{HAN}]", message.low) else None):
            start, end = start + exact.start(), start + exact.end()
        typed, before = message.free[start:end], message.before(start)
        cued = pattern(rf"<<address.phone>>(?: number)?{_LINK}$").search(before)
        ordered = pattern(r"<<order_cue>>[ #]*$").search(before) and not cued
        if (
            known & set(typed.split())
            or ordered
            or not (cued or exact or typed[0] == "+" or (expected and _e164(typed, country)))
        ):
            continue
        old = pattern(r"<<address.old>>\W*$").search(before)
        number = _e164(typed, "CN" if exact and exact is mobile else country)
        message.take(start, end, "ignored" if old else "address", {"phone": number}, "5550100")


def _e164(typed: str, country: str) -> str:
    """Empty when it cannot be a phone number, which makes the graph ask for it again."""
    try:
        number = phonenumbers.parse(typed, country or None)
    except phonenumbers.NumberParseException:
        return ""
    whole = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) if whole else ""


def find_unit(message: Message, known: set[str]) -> None:
    for found in pattern("<<address.no_unit>>").finditer(message.free):
        if not pattern(f"[ #]*{_UNIT_ID}").match(message.free, found.end()):
            message.take(*found.span(), "address", {"line2": ""})
    word = r"(?=[a-z])(?P<word><<address.unit>>)(?: (?:number|no|num))?"
    for form in (rf"{word}[ .:#]*(?P<id>{_UNIT_ID})", rf"{word}{_LINK}(?P<id>{_UNIT_ID})"):
        for found in pattern(form + _NOT_THE_OLD).finditer(message.free):
            spaced = found.start("id") > found.end("word") + 6
            if spaced and (found["id"] in known or not re.search(r"\d", found["id"])):
                continue
            old = pattern(r"<<address.old>>\W*$").search(message.before(found.start()))
            unit = f"{message.raw[slice(*found.span('word'))].capitalize()} {found['id'].upper()}"
            message.take(
                found.start("id") if spaced else found.start(),
                found.end(),
                "ignored" if old else "address",
                {"line2": unit},
            )
    for found in pattern(r"(?:(?<=[a-z] )|(?<=[a-z.], ))#(\d{1,4}[a-z]?)\b").finditer(message.free):
        if pattern(r"<<address.street>>[., ]*$").search(message.before(found.start())):
            message.take(*found.span(), "address", {"line2": f"#{found[1].upper()}"})


def find_named_parts(message: Message, known: set[str]) -> None:
    """Run after whole addresses have been taken, so that "88号" in one is not read as a new house number."""
    for found in pattern(f"(?<=不是){_CHINESE_UNIT}").finditer(message.free):
        message.take(*found.span(), "ignored")
    for part, cue, form in _NAMED_PARTS:
        for found in pattern(f"{cue}(?P<value>{form})(?![a-z\\d]){_NOT_THE_OLD}").finditer(message.free):
            value = message.raw[slice(*found.span("value"))]
            if value.lower() in known or (part in ("name", "city") and not _is_a_name(value)):
                continue
            if part in ("postal_code", "house_number"):
                value = value.upper().rstrip("号號")
            elif part == "line2" and value[-1].isdecimal():
                value += "室"
            message.take(
                found.start("value"), found.end(), "address", {part: value.title() if value.islower() else value}
            )
    for found in pattern("<<address.same_area>>").finditer(message.free):
        message.take(*found.span(), "address", {"same_area": True})


def _is_a_name(value: str) -> bool:
    return TAKEN not in value and not says("address.not_a_name", value.lower())
