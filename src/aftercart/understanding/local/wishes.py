"""The options that a customer wants instead: "same but large", "green, not blue", 换大一码."""

import re
from itertools import pairwise

from aftercart.domain.orders import Item
from aftercart.domain.words import is_han, stems
from aftercart.state.slots import ItemPick
from aftercart.understanding.context import Context
from aftercart.understanding.local.clauses import Clause
from aftercart.understanding.local.option_words import Wanted, find_option_words
from aftercart.understanding.local.requests import Request
from aftercart.understanding.text import Mention, fold, tidy
from aftercart.understanding.words import pattern

_MOST_ITEMS = 30


def find_wishes(request: Request, context: Context) -> list[Wanted]:
    """In the order said. What somebody else has or wears counts only if nothing more is said."""
    items = {item.variant: item for item in _items_in_play(request, context)}.values()
    products = filter(None, map(context.product_of, items))
    options = {option for product in products for variant in product.variants for option in variant.options.items()}
    own = [clause for clause in request.clauses if not clause.says("wish.somebody_else")]
    for clauses in (own, request.clauses)[len(own) == len(request.clauses) :]:
        if clauses and (found := find_option_words(_text_of(clauses), options, clauses[0].classifier.words)):
            return found
    return []


def one_each(request: Request, context: Context) -> tuple[ItemPick, list[tuple[str, ...]]] | None:
    """ "One in black and one in green": an item, and what is wanted for each unit."""
    items, low = request.names("item"), request.clauses[0].message.low
    starts = [found.start() for found in pattern("<<wish.one>>").finditer(low)]
    if len({mention.value.name for mention in items}) != 1 or len(starts) < 2:
        return None
    wishes = [wish for wish in find_wishes(request, context) if not _overlapped(items[0], [wish])]
    groups = [tuple(w.phrase for w in wishes if start <= w.start < end) for start, end in pairwise([*starts, len(low)])]
    return (items[0].value, groups) if all(groups) else None


def attach(wishes: list[Wanted], request: Request, context: Context) -> tuple[str, ...]:
    """Give each wish to the item named before it. Returns those that no item takes."""
    message = request.clauses[0].message
    if context.asks("item") and not request.says("wish.target"):
        return ()  # "the black one" says which, not what for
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
        elif is_target and items and all(_overlapped(mention, [wish]) for wish in wishes):
            request.mentions.remove(mention)  # another product altogether, which the graph will say cannot be
            wishes = [Wanted(mention.start, mention.end, product)]
        else:
            items.append(mention)
    outside = [wish for wish in wishes if not any(_holds(item, wish) for item in items)]
    for item, following in zip(items, [*items[1:], None], strict=False):
        own = [
            w
            for w in outside
            if (item is items[0] or w.start >= item.end) and (not following or w.start < following.start)
        ]
        inside = [wish for wish in wishes if _holds(item, wish)]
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


def _holds(mention: Mention, wish: Wanted) -> bool:
    return mention.start <= wish.start and wish.end <= mention.end


def _overlapped(mention: Mention, wishes: list[Wanted]) -> bool:
    return any(wish.start < mention.end and mention.start < wish.end for wish in wishes)


def _product_of(mention: Mention, context: Context) -> str:
    items = (item for order in context.orders.values() for item in order.items_called(mention.value.name))
    return next((item.name for item in items), mention.value.name)


def _text_of(clauses: list[Clause]) -> str:
    """The clauses at their own offsets, without order numbers, amounts, counts and products' names."""
    message, orders = clauses[0].message, clauses[0].context.orders
    text = [" "] * len(message.low)
    for clause in clauses:
        text[clause.start : clause.end] = message.low[clause.start : clause.end]
    for mention in message.mentions:
        if (mention.kind == "order" and mention.value in orders) or mention.kind == "ignored":
            text[mention.start : mention.end] = " " * (mention.end - mention.start)
    own = "".join(text)
    for name in {fold(tidy(item.name)) for order in orders.values() for item in order.items}:
        if name in own:
            own = re.sub(re.escape(name) + "(?:e?s)?", lambda found: " " * len(found[0]), own)
    return own


def _items_in_play(request: Request, context: Context) -> list[Item]:
    orders = [order for mention in request.names("order") if (order := context.own(mention.value))]
    names = [mention.value.name for mention in request.names("item")]
    orders = orders or [context.orders[order_id] for order_id in context.holding(*names)]
    orders += [context.in_hand] if context.in_hand else []
    items = (item for order in orders or context.orders.values() for item in order.items if item.options)
    return list(items)[:_MOST_ITEMS]
