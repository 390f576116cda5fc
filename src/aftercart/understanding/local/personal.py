"""What a message says of the writer and not of an order: who a guest is, and what to remember about a customer."""

import re

import phonenumbers

from aftercart.domain.cards import STAND_IN
from aftercart.domain.words import HAN
from aftercart.state.commands import Claims, Identify, Remember
from aftercart.understanding.context import Context
from aftercart.understanding.text import fold, tidy
from aftercart.understanding.words import pattern, says, table

_EMAIL = re.compile(r"(?<![a-z\d._%+-])[a-z\d._%+-]{1,64}@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}")
_DIGITS = re.compile(r"(?<![a-z\d#-])\+?\(?\d(?:[ ().-]{0,2}\d){6,14}(?![a-z\d])")
_LEAD_IN = r"(?:<<guest.lead_in>>[ :,]*)+$"
_NAME = r"[^\W\d_][^\W\d_]*(?:['-][^\W\d_]+)?"
_CALLED = (
    rf"<<memory.name>> ?(?!<<memory.not_a_name>>)([{HAN}]{{1,4}}?|{_NAME}(?: {_NAME})??)"
    r"(?:<<memory.after_name>>)*(?:$|[,.;!])"
)


def wants_assistant(text: str) -> bool:
    return (
        pattern(r"\W*(?:<<before_wants_assistant>>\W*){0,3}<<wants_assistant>>\W*").fullmatch(fold(tidy(text)))
        is not None
    )


class _Rest:
    """The message, less the pieces that have been read."""

    def __init__(self, text: str) -> None:
        self.raw = tidy(text)

    @property
    def low(self) -> str:
        return fold(self.raw)

    def cut(self, start: int, end: int) -> str:
        """Takes the words that introduce the piece with it."""
        piece, lead = self.raw[start:end], pattern(_LEAD_IN).search(self.low[max(0, start - 60) : start])
        self.raw = f"{self.raw[: start - len(lead[0] if lead else '')]}, {self.raw[end:]}".strip(" ,.;")
        return piece


def find_identity(text: str, context: Context) -> tuple[Identify | None, str]:
    """A guest's details, and the rest of their message."""
    rest, found = _Rest(text), {}
    if context.asks("code"):
        if code := re.search(r"(?<![a-z\d#])\d{3}[ -]?\d{3}(?![a-z\d])", rest.low):
            if code[0] not in context.orders:
                return Identify(code=re.sub(r"\D", "", code[0])), ""
        elif says("guest.resend", rest.low):
            return Identify(resend=True), ""
    if email := _EMAIL.search(rest.low):
        found["email"] = rest.cut(*email.span())
    # Once they are known, a phone number or a name is more likely part of a new address.
    if (known := context.memory.claims.phone) and (at := rest.raw.find(known)) >= 0 and not context.asks("address"):
        found["phone"] = rest.cut(at, at + len(known))
    elif not context.orders or context.asks("customer"):
        if not email and (phone := _phone(rest.low, context)):
            found["phone"] = rest.cut(*phone)
        if "name_and_postal_code" in context.proofs:
            found |= _name_and_postal_code(rest, context)
    return (Identify.model_validate(found), rest.raw) if found else (None, text)


def _phone(low: str, context: Context) -> tuple[int, int] | None:
    """An order number can look like one, so the words before it, and what was asked for, decide."""
    has_order = context.task is not None and context.task.slots.order is not None
    for found in _DIGITS.finditer(low):
        start, before = found.start(), low[max(0, found.start() - 40) : found.start()]
        # "4410 202 555 0100" is an order number and then a phone number.
        for piece in (found[0], found[0].partition(" ")[2]):
            start = found.end() - len(piece)
            if any(_is_phone(piece, region) for region in ("US", "CN", "GB")):
                break
        else:
            start, piece = found.start(), ""
        cued = pattern(r"<<address.phone>>.{0,16}$").search(before)
        if not cued and start == found.start() and pattern("<<order_cue>> ?$").search(before):
            continue
        written_so = re.search(r"^\+|\d[ ().-]+\d.*[ .-]\d", found[0]) and (piece or found[0][0] == "+")
        others = re.search(r"\d{3}", low[:start] + low[found.end() :]) or has_order
        if cued or written_so or (piece and (others or re.fullmatch(r"1[3-9]\d{9}", piece))):
            return start, found.end()
    return None


def _is_phone(digits: str, region: str) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(digits, region))
    except phonenumbers.NumberParseException:
        return False


def _name_and_postal_code(rest: _Rest, context: Context) -> dict[str, str]:
    found = {}
    cued = pattern(r"(?:<<address.postal>>)(?: is)?[ :是]*([a-z]{0,2}\d[\da-z]{1,5}(?: \d[a-z]{2})?)").search(rest.low)
    if code := cued or (re.search(r"(?<![\w#])(\d{5,6})(?!\w)", rest.low) if context.asks("customer") else None):
        found["postal_code"] = rest.raw[slice(*code.span(1))]
        rest.cut(*code.span())
    names = list(pattern(rf"<<guest.name>> ?({_NAME} {_NAME}|[{HAN}]{{2,4}})").finditer(rest.low))
    alone = re.finditer(rf"(?:^|(?<=[,.;!:] ))({_NAME} {_NAME}|[{HAN}]{{2,4}})(?=$|[,.;]| here)", rest.low)
    names += list(alone) if found else []
    written_so = [name for name in names if rest.raw[slice(*name.span(1))].istitle()]
    if name := next(iter(written_so or (names if found or context.asks("customer") else ())), None):
        found["name"] = rest.raw[slice(*name.span(1))]
        rest.cut(*name.span())
    return found


def without_claims(text: str, claims: Claims) -> str:
    """A guest's first words, less the details that identified them, which would now read as a new address."""
    rest = _Rest(text)
    for cue, detail in (("<<address.postal>>", claims.postal_code), ("<<guest.name>>", claims.name)):
        if detail and (
            found := pattern(rf"(?:{cue}(?: is)?[ :是]*)?\x00").search(rest.low.replace(fold(detail), "\x00", 1))
        ):
            rest.cut(found.start(), found.end() - 1 + len(detail))
    return rest.raw


def without_unknown_cards(text: str, context: Context) -> str:
    """What stands for a card number says nothing, unless the card is one that they have saved."""

    def kept(found: re.Match[str]) -> str:
        return found[0] if any(method.label.endswith(found[1]) for method in context.methods()) else ", "

    return pattern(rf"(?i)(?:<<card_lead_in>>[ :#]*)?{STAND_IN}").sub(kept, text).strip(" ,")


def find_facts(text: str) -> tuple[Remember | None, str]:
    """What the customer asks to be remembered, and the rest of their message."""
    rest = _Rest(text)
    for wish in ("recall", "forget"):
        if says(f"memory.{wish}", rest.low):
            return Remember.model_validate({wish: True}), ""
    found: dict[str, str] = {}
    if spoken := pattern(r"(?:^|(?<=[,.;!] )|(?<=[,.;!]))<<memory.language>>[^,.;!?]{0,20}[,.;!?]?").search(rest.low):
        found["language"] = next(code for code in table("languages") if says(f"languages.{code}", spoken[0]))
        rest.cut(*spoken.span())
    if (name := pattern(_CALLED).search(rest.low)) and len(name[1]) <= 40:
        written = rest.raw[slice(*name.span(1))]
        found["name"] = written.title() if written.islower() else written
        rest.cut(*name.span())
    stated = r"(?:^|(?<=[,.;!] )|(?<=[,.;!]))<<memory.preference>>[ ,:]*([^.;!?]{3,200})(?:$|[.;!])"
    # "Remember to cancel 4410" is a request like any other.
    if (said := pattern(stated).search(rest.low)) and not says("memory.not_a_preference", said[1]):
        found["preference"] = rest.raw[slice(*said.span(1))]
        rest.cut(*said.span())
    return (Remember.model_validate(found), rest.raw) if found else (None, text)
