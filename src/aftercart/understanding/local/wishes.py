"""The options that a customer wants instead: "same but large", "green, not blue", 换大一码."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from aftercart.domain.options import COLOURS, LARGER, SIZES, SMALLER, canonical
from aftercart.domain.orders import Item
from aftercart.domain.words import is_han, stems, words
from aftercart.state.slots import ItemPick
from aftercart.understanding.context import Context
from aftercart.understanding.local.products import NOT_A_PRODUCT
from aftercart.understanding.local.requests import Request
from aftercart.understanding.text import Mention, Message, fold, tidy
from aftercart.understanding.words import pattern

_MOST_ITEMS = 30
_SWITCHES = ("yes", "no", "none", "true", "false")


@dataclass(frozen=True)
class Wanted:
    start: int
    end: int
    phrase: str


def find_wishes(request: Request, context: Context) -> list[Wanted]:
    """In the order said. A complaint ("too small") and what is ruled out ("not red") are no wishes."""
    message = request.clauses[0].message
    text = _own_text(request, message)
    text = pattern("<<wish.complaint>>").sub(lambda found: " " * len(found[0]), text)
    found: list[Wanted] = []
    for form, phrase in _vocabulary(_items_in_play(request, context), context):
        for match in re.finditer(form, text):
            ruled_out = pattern(r"<<wish.not>>(?: ?(?:<<determiner>>|in|size))* ?$").search(text[: match.start()][-40:])
            ruled_out = ruled_out or pattern(r"的?<<wish.not_after>>").match(text[match.end() :])
            said = phrase or match[1]
            if said.endswith(": yes") or not ruled_out:
                found.append(Wanted(*match.span(), said.replace(": yes", ": no") if ruled_out else said))
            text = text[: match.start()] + " " * len(match[0]) + text[match.end() :]
    # "Bigger, an XL" names the size, so the step does not count.
    sized = any(canonical(wish.phrase) in SIZES or wish.phrase[0].isdecimal() for wish in found)
    return sorted((w for w in found if not (sized and w.phrase in (LARGER, SMALLER))), key=lambda wish: wish.start)


def attach(wishes: list[Wanted], request: Request, context: Context) -> tuple[str, ...]:
    """Give each wish to the item named before it. Returns those that no item takes."""
    message = request.clauses[0].message
    request.mentions = [m for m in request.mentions if m.kind == "item" or not _overlapped(m, wishes)]
    items: list[Mention] = []
    for mention in sorted(request.names("item"), key=lambda mention: mention.start):
        product = _product_of(mention, context)
        said = set(stems(message.low[mention.start : mention.end]))
        names_it = said & set(stems(product)) or (
            is_han(product) and set(product) & set(message.low[mention.start : mention.end])
        )
        is_target = pattern(r"<<wish.target>>(?: ?(?:<<determiner>>|<<numerals>>|size))* ?$").search(
            message.low[max(0, mention.start - 40) : mention.start]
        )
        bare_option = not names_it and _overlapped(mention, wishes)
        if (bare_option and (items or is_target or context.task or len(wishes) == 1)) or (
            is_target and any(_product_of(earlier, context) == product for earlier in items)
        ):
            request.mentions.remove(mention)
        elif is_target and items and not wishes:
            request.mentions.remove(mention)  # another product altogether, which the graph will say cannot be
            wishes = [Wanted(mention.start, mention.end, product)]
        else:
            items.append(mention)
    outside = [wish for wish in wishes if not any(_overlapped(item, [wish]) for item in items)]
    for item, following in zip(items, [*items[1:], None], strict=False):
        own = [
            w
            for w in outside
            if (item is items[0] or w.start >= item.end) and (not following or w.start < following.start)
        ]
        inside = [wish for wish in wishes if _overlapped(item, [wish])]
        name = item.value.name
        if not own and inside and len(items) == 1 and inside[-1].end >= item.end and inside[-1].start > item.start:
            own, name = inside[-1:], _product_of(item, context)  # in "make the mugs green", green is not their colour
        item.value = item.value.model_copy(update={"name": name, "to": tuple(wish.phrase for wish in own)[:20]})
    # "The mug and the plate in green."
    for item, following in reversed(list(pairwise(items))):
        item.value = item.value.model_copy(update={"to": item.value.to or following.value.to})
    return () if items else tuple(wish.phrase for wish in wishes)[:20]


def for_item_in_hand(to: tuple[str, ...], picks: list[ItemPick], context: Context) -> list[ItemPick]:
    """An answer or a correction with no item in it is about the one that was asked about."""
    asked = context.question.items if context.question and context.asks("variant", "quantity", "confirmation") else ()
    if not to or len(asked) != 1:
        return picks
    return [pick.model_copy(update={"to": to}) for pick in picks or [ItemPick(name=asked[0].id)]]


def _overlapped(mention: Mention, wishes: list[Wanted]) -> bool:
    return any(wish.start < mention.end and mention.start < wish.end for wish in wishes)


def _product_of(mention: Mention, context: Context) -> str:
    items = (item for order in context.orders.values() for item in order.items_called(mention.value.name))
    return next((item.name for item in items), mention.value.name)


def _own_text(request: Request, message: Message) -> str:
    """The request's clauses at their own offsets, without order numbers, amounts, counts and products' names."""
    text = [" "] * len(message.low)
    for clause in request.clauses:
        text[clause.start : clause.end] = message.low[clause.start : clause.end]
    orders = request.clauses[0].context.orders
    for mention in message.mentions:
        if (mention.kind == "order" and mention.value in orders) or mention.kind == "ignored":
            text[mention.start : mention.end] = " " * (mention.end - mention.start)
    own = "".join(text)
    for name in {fold(tidy(item.name)) for order in orders.values() for item in order.items}:
        own = own.replace(name, " " * len(name))
    return own


def _items_in_play(request: Request, context: Context) -> list[Item]:
    orders = [order for mention in request.names("order") if (order := context.own(mention.value))]
    names = [mention.value.name for mention in request.names("item")]
    orders = orders or [context.orders[order_id] for order_id in context.holding(*names)]
    orders += [context.in_hand] if context.in_hand else []
    items = (item for order in orders or context.orders.values() for item in order.items if item.options)
    return list(items)[:_MOST_ITEMS]


def _vocabulary(items: list[Item], context: Context) -> Iterator[tuple[str, str | None]]:
    """A pattern and the phrase that it stands for, surest first. None stands for what the pattern caught."""
    products = filter(None, (context.product_of(item) for item in {item.variant: item for item in items}.values()))
    options = {option for product in products for variant in product.variants for option in variant.options.items()}
    values = sorted({value for _, value in options if value.lower() not in _SWITCHES}, key=lambda v: (-len(v), v))
    yield pattern("<<wish.larger>>").pattern, LARGER
    yield pattern("<<wish.smaller>>").pattern, SMALLER
    spellings = {spelling: name for name, others in (SIZES | COLOURS).items() for spelling in (name, *others)}
    known = [(value, value) for value in values] + list(spellings.items())
    for spelling, phrase in sorted(known, key=lambda entry: -len(entry[0].removesuffix("色"))):
        yield _form(spelling, is_own=spelling in values), phrase
    for name in sorted({name for name, value in options if value.lower() in _SWITCHES}):
        yield _form(name, is_own=True), f"{name}: yes"
    parts = {word for value in values for word in words(value) if len(word) > 3 and word.isalpha() and not is_han(word)}
    for word in sorted(word for word in parts if not pattern(f"{NOT_A_PRODUCT}|<<filler>>").fullmatch(word)):
        yield _form(word, is_own=True), word
    yield r"(?<![\d.])(\d{1,4}(?:\.\d)? ?(?:ml|l|gb|tb|cm|mm|kg|oz|inch|寸|升))(?![a-z])", None
    yield r"(?:(?<=size )|(?<=尺码))(\d{1,3}(?:\.5)?)(?![\d.])", None
    yield r"(?<![\d.])(\d{1,3}(?:\.5)?)[码号]", None
    for number in sorted({found for value in values for found in re.findall(r"^\d{2,4}(?=\D)", value)}):
        yield rf"(?<![\d.]){number}(?![\d.])", number


def _form(spelling: str, *, is_own: bool) -> str:
    folded = fold(tidy(spelling))
    if is_han(folded):
        # 金 and 米 are colours only with 色 after them, unless the shop has them.
        lone = len(folded.removesuffix("色")) == 1 and not is_own
        return re.escape(folded.removesuffix("色")) + ("(?:色|(?=的))" if lone else "色?")
    loose = "[ -]?".join(map(re.escape, re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", folded) or [folded]))
    counts = r"(?! (?:of|days?|weeks?)\b|[个件只双条天])" if folded.isdecimal() else ""
    return rf"(?<![a-z\d.']){loose}{'s?' * (len(folded) > 3)}(?![a-z\d']|\.\d){counts}"
