"""Products named in Latin letters, matched word by word against what this customer has bought."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from aftercart.domain.words import HAN, singular, stems
from aftercart.state.slots import ItemPick
from aftercart.understanding.context import Context
from aftercart.understanding.model.examples import ITEM
from aftercart.understanding.text import Message, tidy
from aftercart.understanding.words import pattern, table

NOT_A_PRODUCT = "(?:<<not_products>>|<<negator>>|<<verbs.cancel_order>>|<<verbs.return_items>>|<<keep>>|<<withdraw>>)"
"""Taking one of these for a product would hide what the customer is asking for."""

_WORD = re.compile(rf"[^\W_{HAN}]+")
_VERBS = ("cancel", "return", "refund")
"""A slip of one of these is not a product: "canel" is no candle."""
_OPENS_A_NOUN = r"(?:<<determiner>>|<<numerals>>|both|all|of|<<verbs.cancel_order>>|<<verbs.return_items>>|\d|^) ?$"


@dataclass(frozen=True)
class _Product:
    name: str
    words: dict[str, str]
    """Stems that it answers to, each with the shop's own word for it."""
    name_stems: frozenset[str]
    head: str


@dataclass(frozen=True)
class _Run:
    """Neighbouring words that all belong to each of these products."""

    start: int
    end: int
    stems: tuple[str, ...]
    products: list[_Product]


@lru_cache(maxsize=4096)
def _product(name: str, options: tuple[str, ...]) -> _Product:
    in_name = _WORD.findall(tidy(name).lower())
    named = {singular(word): word for word in in_name} | {singular(a + b): f"{a} {b}" for a, b in pairwise(in_name)}
    in_options = _WORD.findall(tidy(" ".join(options)).lower())
    spelt_out = {singular(table("sizes")[word]): word for word in in_options if word in table("sizes")}
    words = {singular(word): word for word in in_options} | spelt_out | named
    # A Linen Sheet Set is "the sheets".
    nouns = [word for word in in_name if word not in ("set", "kit", "pack", "bundle")] or in_name
    return _Product(name, words, frozenset(named), singular(nouns[-1]) if nouns else "")


def find_products(message: Message, context: Context, common_words: frozenset[str]) -> None:
    products = [_product(*variant) for variant in context.variants]
    for run in [run for run in _runs(message, products, common_words) if _is_meant(run, message, context)]:
        name = _phrase(run)
        # "the bottles" is all of them; "the socks" may be one pair, since that is the product's name.
        plural = re.search(r"\w[^s]s$", message.low[run.start : run.end]) and not re.search("[^s]s$", name.lower())
        message.take(run.start, run.end, "item", ItemPick(name=name, quantity="all" if plural else None), ITEM)


def _runs(message: Message, products: list[_Product], common_words: frozenset[str]) -> Iterator[_Run]:
    vocabulary = sorted({stem for product in products for stem in product.words})
    run = None
    for start, end, stem in _words(message, vocabulary, common_words):
        if message.low[start:end] in ("in", "size") and stem not in vocabulary:
            continue
        joins = run is not None and message.low[run.end : start] in (" ", "-", "'", " in ", " size ", " in size ")
        if run and joins and (still := [product for product in run.products if stem in product.words]):
            run = _Run(run.start, end, (*run.stems, stem), still)
            continue
        if run:
            yield run
        meant = [product for product in products if stem in product.words]
        run = _Run(start, end, (stem,), meant) if meant else None
    if run:
        yield run


def _words(message: Message, vocabulary: list[str], common_words: frozenset[str]) -> Iterator[tuple[int, int, str]]:
    """Each word's stem, with "head phones" joined and a slip of one letter mended."""
    known, found, skip = set(vocabulary), list(_WORD.finditer(message.free)), False
    for word, following in zip(found, [*found[1:], None], strict=False):
        stem = singular(word[0])
        joined = following and singular(message.low[word.start() : following.end()].replace(" ", ""))
        if skip:
            skip = False
        elif following and joined in known:
            skip = True
            yield word.start(), following.end(), joined or ""
        elif stem in known or len(word[0]) < 5 or word[0] in common_words or not word[0].isalpha():
            yield *word.span(), stem
        else:
            choices = [*_VERBS, *vocabulary]
            near = process.extractOne(stem, choices, scorer=DamerauLevenshtein.distance, score_cutoff=1)
            yield *word.span(), near[0] if near and len(near[0]) > 3 else stem


def _is_meant(run: _Run, message: Message, context: Context) -> bool:
    before, text, after = message.before(run.start), message.low[run.start : run.end], message.after(run.end)
    in_name = [stem for stem in run.stems if stem in run.products[0].name_stems]
    if len(in_name) > 1 or (in_name and " " in run.products[0].words[in_name[0]]):
        return any(not pattern(NOT_A_PRODUCT).fullmatch(word) for word in _WORD.findall(text))
    elsewhere = pattern("<<not_a_product_before>> $").search(before) or pattern(" <<not_a_product_after>>").match(after)
    if elsewhere or after.startswith("'t") or before.endswith("'"):
        return False
    if text.isdecimal():
        past_the_list = context.asks("item") and context.question and int(text[:9]) > len(context.question.items)
        return not in_name and bool(past_the_list or before.endswith("size "))
    if not in_name:
        counted = pattern(r"(?:<<numerals>>|\d) $").search(before) and pattern(r"\W*(?:$|<<connector>>)").match(after)
        ends_with_it = before.endswith("the ") and re.match(r"\W*$", after)  # "…and cancel the yellow"
        return bool(counted or ends_with_it or re.match(r" ones?\b", after)) or context.asks("order", "item", "items")
    if len(run.stems) > 1:
        return True
    if len(text) < 3 or pattern(NOT_A_PRODUCT).fullmatch(text):
        is_its_name = any(stems(product.name) == stems(text) for product in run.products)
        return is_its_name and bool(pattern("<<determiner>> $").search(before))
    # Only part of a name, such as "espresso", may be an ordinary word, such as "water".
    return any(product.head == in_name[0] for product in run.products) or bool(pattern(_OPENS_A_NOUN).search(before))


def _phrase(run: _Run) -> str:
    """The whole name if only one product fits, or else just the words said, so that the graph asks which."""
    # A kettle is an Electric Kettle before it is a Kettle Descaler.
    products = [product for product in run.products if product.head == run.stems[-1]] or run.products
    first = products[0]
    if len({product.name for product in products}) > 1:
        return " ".join(first.words[stem] for stem in run.stems)
    return " ".join([*(first.words[stem] for stem in run.stems if stem not in first.name_stems), first.name])
