"""Phone numbers, told apart from order numbers by their shape and the words before them."""

import re

import phonenumbers

from aftercart.domain.words import is_han
from aftercart.understanding.addresses.parts import LINK, is_old
from aftercart.understanding.text import Message
from aftercart.understanding.words import pattern

_DIGITS = re.compile(r"(?<![a-z\d#])\+?\(?\d[\d ().-]{5,18}\d(?![a-z\d])")
_CHINESE_MOBILE = re.compile(r"(?<!\d)(?:\+?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?!\d)")
_FORMATTED = re.compile(r"(?:\+\d{1,3}[ .-]?)?(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b")


def find_phones(message: Message, country: str, known: set[str], *, expected: bool) -> None:
    """The number is left as typed, since its country may be that of an address that is yet to be found."""
    for found in _DIGITS.finditer(message.free):
        start, end = found.span()
        mobile = _CHINESE_MOBILE.search(found[0]) if country == "CN" or is_han(message.low) else None
        if exact := _FORMATTED.search(found[0]) or mobile:
            start, end = start + exact.start(), start + exact.end()
        typed, before = message.free[start:end], message.before(start)
        cued = pattern(rf"<<address.phone>>(?: number)?{LINK}$").search(before)
        is_order = known & set(typed.split()) or (pattern(r"<<order_cue>>[ #]*$").search(before) and not cued)
        plausible = expected and (e164(typed, country) or re.fullmatch(r"\d{8,11}", typed))
        if not is_order and (cued or exact or typed[0] == "+" or plausible):
            typed = f"+86{re.sub(r'[^0-9]', '', typed)[-11:]}" if mobile else typed
            message.take(start, end, "ignored" if is_old(message, start) else "address", {"phone": typed}, "5550100")


def e164(typed: str, country: str) -> str:
    """Empty when it cannot be a phone number, which makes the graph ask for it again."""
    try:
        number = phonenumbers.parse(typed, country or None)
    except phonenumbers.NumberParseException:
        return ""
    whole = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    # China's numbers have so many lengths that a mobile with a digit missing is still "possible".
    usable = phonenumbers.is_valid_number(number) if number.country_code == 86 else whole
    short_mobile = number.country_code == 86 and re.fullmatch(r"1[3-9]\d{0,8}", str(number.national_number))
    return (
        phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) if usable and not short_mobile else ""
    )
