"""Products named in Chinese, which has no spaces: the longest piece of a name wins, as 耳机 does for 蓝牙耳机."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from aftercart.domain.words import is_han
from aftercart.state.slots import ItemPick
from aftercart.understanding.context import Context
from aftercart.understanding.local.products import NOT_A_PRODUCT
from aftercart.understanding.model.examples import ITEM
from aftercart.understanding.text import TAKEN, Message, fold, tidy
from aftercart.understanding.words import pattern

Span = tuple[int, int]

_PIECES_TRIED = 2
"""The longest may belong to another product: in 手机壳挺好，支架退了, 手机支架 is named by 支架."""


def find_chinese_products(message: Message, context: Context) -> None:
    variants = [(name, options) for name, options in context.variants if is_han(name)]
    # 不 may begin a name, as in 不锈钢, and the 包 of 两包 counts things.
    other_words = pattern(rf"(?=..){NOT_A_PRODUCT}(?<!不)|(?:<<numerals>>|\d)包")
    text = other_words.sub(lambda found: " " * len(found[0]), message.free)
    meanings: dict[Span, dict[str, str]] = defaultdict(dict)
    for name in dict.fromkeys(name for name, _ in variants):
        for span, piece in _pieces(name, message.free, text):
            meanings[span][name] = piece
    for (start, end), pieces in sorted(meanings.items(), key=lambda entry: entry[0][0] - entry[0][1]):
        if TAKEN not in message.free[start:end]:
            options = {option for name, its in variants if name in pieces for option in its}
            name = next(iter(pieces if len(pieces) == 1 else pieces.values()))
            _take(message, start, end + message.free.startswith("子", end), name, options)
    alone = "的?" if context.asks("item", "items") else "的?(?=[那这退留]|不退)|的$"
    for option in sorted({option for _, options in variants for option in options if option}):
        if found := re.search(f"{_spoken(option)}(?:{alone})", message.free):
            message.take(*found.span(), "item", ItemPick(name=option), ITEM)


@lru_cache(maxsize=4096)
def _folded(name: str) -> tuple[str, str]:
    return tidy(name), fold(tidy(name))


def _pieces(name: str, whole_text: str, text: str) -> Iterator[tuple[Span, str]]:
    written, folded = _folded(name)
    yield from ((found.span(), written) for found in re.finditer(re.escape(folded), whole_text))
    rest = text
    for _ in range(_PIECES_TRIED):
        at, start, size = SequenceMatcher(None, folded, rest, autojunk=False).find_longest_match()
        if size < 2 or not is_han(folded[at : at + size]) or " " in folded[at : at + size]:
            break
        yield (start, start + size), written[at : at + size]
        rest = rest[:start] + TAKEN * size + rest[start + size :]
    for noun in list(pattern("<<head_nouns>>").finditer(folded))[-1:]:
        if found := re.search(f"{noun[0]}[子包]?", text):
            yield found.span(), written[noun.start()]


def _spoken(option: str) -> str:
    """白色 is also 白, and a size is also L码 or 42号."""
    folded = fold(tidy(option))
    if is_han(folded):
        return re.escape(folded.removesuffix("色")) + "色?"
    return rf"(?<![a-z\d]){re.escape(folded)}(?:[码号]|(?![a-z\d]))"


def _take(message: Message, start: int, end: int, name: str, options: set[str]) -> None:
    """With any of its options that stand right before or after it."""
    said = []
    for option in sorted(filter(None, options)) * 2:
        if found := re.search(f"{_spoken(option)}的?(?:[那这].)?$", message.before(start)):
            start -= len(found[0])
        elif found := re.match(f"{_spoken(option)}的?", message.after(end)):
            end += len(found[0])
        said += [option] * bool(found)
    message.take(start, end, "item", ItemPick(name=" ".join([*said, name])), ITEM)
