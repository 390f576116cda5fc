"""A change asked for goods that match nothing the customer bought, which must not fall to the order in hand.

Its place in the sentence shows that a phrase is what the request is about, and the encoder that it is goods.
"""

from collections.abc import Iterator

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from aftercart.domain.orders import Order
from aftercart.domain.words import HAN, is_han
from aftercart.understanding.context import WITH_ITEMS, Context
from aftercart.understanding.local.clauses import Clause
from aftercart.understanding.local.details import find_problem
from aftercart.understanding.local.requests import ORDERS, Request
from aftercart.understanding.model.classifier import Classifier
from aftercart.understanding.text import TAKEN
from aftercart.understanding.words import pattern, phrases

_LEAD, _LEAD_IF_BARE = -0.05, 0.03
"""How much nearer to goods than to other words a phrase must be. A bare Chinese one may not even be a noun."""
_ANOTHER_NAME = 0.6
_MOST_PHRASES = 4

_WORD = r"(?!<<filler>>|<<connector>>|<<negator>>|<<determiner>>|<<goods.ends>>|<<goods.order>>)[a-z][a-z-]+(?![a-z'])"
_EN = rf"({_WORD}(?: (?!<<problems.damaged>>){_WORD}){{0,2}})"
_THE = rf"(?:<<determiner>>|{TAKEN}) "
_ZH = rf"(?:[那这一两]<<measure>>|[那这])?+((?:(?!<<goods.ends>>)[{HAN}]){{2,7}}?)"
_ZH_SUBJECT = rf"(?:^|[把的我]){_ZH}(?:<<goods.between>>){{0,4}}"

_AS_AN_ORDER = (
    rf"(?:{_THE}|<<goods.verb>> ){_EN} <<goods.order>>",
    rf"(?:<<goods.order>>|<<goods.verb>> the one) <<goods.holding>> {_THE}{_EN}",
    rf"{_THE}{_EN} (?:that )?i (?:just )?ordered",
    rf"(?:^|[把的我有买]|<<goods.verb>>){_ZH}的?(?:[那这]一?[个笔]?)?<<goods.order>>",
)
_UNWANTED = (rf"<<goods.unwanted>> {_THE}{_EN}", rf"^i (?:\w+ly )?ordered {_THE}{_EN}(?!.* instead)")
_AS_AN_OBJECT = (
    rf"<<goods.verb>> {_THE}{_EN}",
    rf"<<goods.detail>> (?:for|on|of) (?:the|my|this|these) {_EN}",
    rf"^{_THE}{_EN}\W*$",
    rf"(?:<<goods.verb>>(?<![换改到回])|<<goods.unwanted>>|^(?=[那这])){_ZH}[了吧]?\W*$",
    rf"{_ZH_SUBJECT}(?:<<goods.verb>>|<<goods.unwanted>>|<<goods.detail>>)",
)
_AS_A_SUBJECT = (
    rf"(?:^|<<goods.received>> ){_THE}{_EN}(?!.*\bit\b)",
    rf"{_ZH_SUBJECT}(?:<<a_reason>>|<<problems.damaged>>|<<problems.wrong>>|<<problems.missing>>)",
)
_ORDER_IN_HAND = r"<<goods.verb>> (?:it|them|this|that|<<determiner>> order)(?: back| please)?\W*$|[这那]一?[个单]\W*$"


def unknown_product(request: Request, context: Context) -> str | None:
    """The words for it, if they are all that tells which order is meant."""
    order = context.in_hand
    if order is None or not context.changes(request.intent) or request.names(*ORDERS, "item"):
        return None
    message, classifier = request.clauses[0].message, request.clauses[0].classifier
    for phrase in list(dict.fromkeys(_phrases(request)))[:_MOST_PHRASES]:
        if _is_goods(phrase, message.free, classifier) and not _may_be_in(order, phrase, context, classifier):
            return phrase
    return None


def _phrases(request: Request) -> Iterator[str]:
    """Beside "cancel it", and after the request, a noun is part of the story."""
    points = any(pattern(_ORDER_IN_HAND).search(clause.words) for clause in request.clauses)
    asked = False
    for clause in sorted(request.clauses, key=lambda clause: clause.start):
        places = [*_AS_AN_ORDER]
        places += () if points else _AS_AN_OBJECT
        places += () if asked else _UNWANTED
        places += _AS_A_SUBJECT if request.intent in WITH_ITEMS and not asked and _finds_fault(clause) else ()
        words = pattern("^<<connector>> ?").sub("", clause.words)
        yield from (found[1] for place in places for found in pattern(place).finditer(words))
        asked = asked or clause.says("goods.verb") or _finds_fault(clause)


def _finds_fault(clause: Clause) -> bool:
    return clause.says("a_reason") or find_problem(clause.words) is not None


def _is_goods(phrase: str, text: str, classifier: Classifier) -> bool:
    head = phrase.split()[-1]
    if pattern("(?:<<not_products>>|<<goods.part>>|<<goods.general>>|<<goods.detail>>|<<card>>)$").search(phrase):
        return False
    others = phrases("goods.unlike")
    slip = 0 if is_han(head) or len(head) < 6 else 1  # "purchse" is a slip, and "mouse" no house
    if process.extractOne(head, others, scorer=DamerauLevenshtein.distance, score_cutoff=slip):
        return False
    like, unlike = (max(classifier.similarities(phrase, words)) for words in (phrases("goods.like"), others))
    # Without the encoder, only an English word that the examples lack is taken for goods.
    if not like:
        return not is_han(head) and head not in classifier.words
    return like - unlike > (_LEAD_IF_BARE if is_han(head) and not _is_marked(phrase, text) else _LEAD)


def _is_marked(phrase: str, text: str) -> bool:
    """As a noun, by 那个 before it or 的订单 after it."""
    before, _, after = text.partition(phrase)
    return bool(pattern("[那这]<<measure>>$").search(before) or pattern("的?[那这]?个?<<goods.order>>").match(after))


def _may_be_in(order: Order, phrase: str, context: Context, classifier: Classifier) -> bool:
    """As "the coat" may be a Rain Jacket, unless they have bought something that is more like it."""
    if order.items_called(phrase):
        return True
    names = list(dict.fromkeys(name for name, _ in context.variants))
    likenesses = classifier.similarities(phrase, [name.lower() for name in names])
    likeness, name = max(zip(likenesses, names, strict=True), default=(0.0, ""))
    return likeness >= _ANOTHER_NAME and any(item.name == name for item in order.items)
