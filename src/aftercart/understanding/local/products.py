"""Products named in a message, matched against what this customer has bought."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import DamerauLevenshtein

from aftercart.domain.words import HAN, is_han, singular, stems
from aftercart.state.slots import ItemPick
from aftercart.understanding.context import Context
from aftercart.understanding.model.classifier import Classifier
from aftercart.understanding.model.examples import ITEM
from aftercart.understanding.text import Message, fold, tidy
from aftercart.understanding.words import pattern, says

_LATIN_WORD = re.compile(rf"[^\W_{HAN}]+")
NOT_A_PRODUCT = "(?:<<not_products>>|<<negator>>|<<verbs.cancel_order>>|<<verbs.return_items>>|<<keep>>|<<withdraw>>)"
"""Taking one of these for a product would hide what the customer is asking for."""


@dataclass(frozen=True)
class _Product:
    name: str
    options: tuple[str, ...]
    words: dict[str, str]
    """Stems that it answers to, each with the shop's own word for it."""
    name_stems: frozenset[str]
    head: str


@lru_cache(maxsize=4096)
def _product(name: str, options: tuple[str, ...]) -> _Product:
    in_name = _LATIN_WORD.findall(tidy(name).lower())
    named = {stems(word)[0]: word for word in in_name} | {singular(a + b): f"{a} {b}" for a, b in pairwise(in_name)}
    others = {stems(word)[0]: word for word in _LATIN_WORD.findall(tidy(" ".join(options)).lower())}
    return _Product(name, options, others | named, frozenset(named), stems(in_name[-1])[0] if in_name else "")


def _bought(context: Context) -> list[_Product]:
    distinct = {(item.name, tuple(item.options.values())) for order in context.orders.values() for item in order.items}
    return [_product(*key) for key in sorted(distinct)]


def find_products(message: Message, context: Context, classifier: Classifier) -> None:
    products = _bought(context)
    for start, end, name in list(_latin_mentions(message, products, classifier.words, context)):
        # "the bottles" is all of them; "the socks" may be one pair, since that is the product's name.
        plural = message.low[start:end].endswith("s") and not name.lower().endswith("s")
        message.take(start, end, "item", ItemPick(name=name, quantity="all" if plural else None), ITEM)
    if is_han(message.free):
        _find_chinese(message, [product for product in products if is_han(product.name)])


def _latin_mentions(
    message: Message, products: list[_Product], common: frozenset[str], context: Context
) -> Iterator[tuple[int, int, str]]:
    vocabulary = {stem for product in products for stem in product.words}
    tokens = [(found.span(), _stem_of(found[0], vocabulary, common)) for found in _LATIN_WORD.finditer(message.free)]
    index = 0
    while index < len(tokens):
        (start, end), stem = tokens[index]
        index += 1
        if (
            index < len(tokens)
            and (joined := singular(message.low[start : tokens[index][0][1]].replace(" ", ""))) in vocabulary
        ):
            stem, end, index = joined, tokens[index][0][1], index + 1
        run, meant = [stem], [product for product in products if stem in product.words]
        while meant and index < len(tokens) and message.low[end : tokens[index][0][0]] in (" ", "-", "'"):
            if not (still := [product for product in meant if tokens[index][1] in product.words]):
                break
            run, meant, end, index = [*run, tokens[index][1]], still, tokens[index][0][1], index + 1
        if meant and _names_a_product(message, start, end, run, meant, context):
            yield start, end, _phrase(run, meant)


def _stem_of(word: str, vocabulary: set[str], common: frozenset[str]) -> str:
    stem = stems(word)[0] if stems(word) else word
    if stem in vocabulary or len(word) < 5 or word in common:
        return stem
    return next(
        (
            known
            for known in sorted(vocabulary)
            if len(known) > 3 and DamerauLevenshtein.distance(stem, known, score_cutoff=1) <= 1
        ),
        stem,
    )


def _names_a_product(
    message: Message, start: int, end: int, run: list[str], meant: list[_Product], context: Context
) -> bool:
    before, after = message.before(start), message.after(end)
    text = message.low[start:end]
    in_name = [stem for stem in run if stem in meant[0].name_stems]
    if len(in_name) > 1 or (in_name and " " in meant[0].words[in_name[0]]):
        return any(not pattern(NOT_A_PRODUCT).fullmatch(word) for word in _LATIN_WORD.findall(text))
    if pattern("<<not_a_product_before>> $").search(before) or pattern(" <<not_a_product_after>>").match(after):
        return False
    if after.startswith("'t"):
        return False
    if not in_name:
        return bool(re.match(r" ones?\b", after) and len(text) > 1) or context.asks("item")
    if len(text) < 3 or pattern(NOT_A_PRODUCT).fullmatch(text):
        return any(product.name.lower() == text for product in meant) and bool(
            pattern("<<determiner>> $").search(before)
        )
    if any(product.head == in_name[0] for product in meant) or len(run) > 1:
        return True
    # Only part of a name, such as "espresso", and so perhaps an ordinary word, such as "water".
    return bool(
        pattern(r"(?:<<determiner>>|<<numerals>>|<<verbs.cancel_order>>|<<verbs.return_items>>|\d|^) ?$").search(before)
    )


def _phrase(run: list[str], meant: list[_Product]) -> str:
    """The whole name if only one product fits, or else just the words said, so that the graph asks which."""
    product = meant[0]
    if len({found.name for found in meant}) > 1:
        return " ".join(product.words[stem] for stem in run)
    return " ".join([*(product.words[stem] for stem in run if stem not in product.name_stems), product.name])


def _find_chinese(message: Message, products: list[_Product]) -> None:
    """The longest piece of a name wins: 耳机 for 蓝牙耳机, or 鞋 alone, since it ends 运动鞋."""
    text = pattern(NOT_A_PRODUCT).sub(lambda found: " " * len(found[0]), message.free)
    spans: dict[tuple[int, int], list[tuple[_Product, str]]] = {}
    for product in products:
        name = tidy(product.name)
        folded = fold(name)
        for found in re.finditer(re.escape(folded), message.free):
            spans.setdefault(found.span(), []).append((product, name))
        at, start, size = SequenceMatcher(None, folded, text, autojunk=False).find_longest_match()
        if size > 1 and is_han(folded[at : at + size]) and " " not in folded[at : at + size]:
            spans.setdefault((start, start + size), []).append((product, name[at : at + size]))
        elif (
            (head := folded.removesuffix("子")[-1:])
            and says("head_nouns", head)
            and (alone := re.search(f"{head}[子包]?", text))
        ):
            spans.setdefault(alone.span(), []).append((product, name[folded.rindex(head)]))
    for (start, end), meant in sorted(spans.items(), key=lambda entry: entry[0][0] - entry[0][1]):
        if message.free[start:end] != message.low[start:end]:
            continue
        near = message.before(start)[-8:]
        options = {
            option
            for product, _ in meant
            for option in product.options
            if option and fold(option).removesuffix("色") in near
        }
        name = meant[0][0].name if len({product.name for product, _ in meant}) == 1 else meant[0][1]
        message.take(
            start,
            end + message.free.startswith("子", end),
            "item",
            ItemPick(name=" ".join([*sorted(options)[:1], name])),
            ITEM,
        )
    for product in products:
        for option in (option for option in product.options if is_han(option)):
            if found_alone := re.search(f"{re.escape(fold(option))}(?=的(?:那|这|$)|$)", message.free):
                message.take(*found_alone.span(), "item", ItemPick(name=option), ITEM)
