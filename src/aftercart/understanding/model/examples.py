"""The training sentences: `examples/<language>/<label>.txt`, one on each line, some after a `[situation]`."""

import hashlib
import re
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import NamedTuple

from aftercart.domain.words import is_han
from aftercart.understanding.text import fold, tidy

OWN = "aftercart.understanding"
ORDER, ITEM, ADDRESS = "{order}", "{item}", "{address}"
OVERRIDE = "override"
"""No label: these are only compared with, to notice an attempt to talk the agent out of its rules."""
SITUATIONS = ("lookup", "refund", "rule")
"""What the last reply was about: where an order is, money going back, or the shop's rules."""
_LINE = re.compile(rf"(?:\[({'|'.join(SITUATIONS)})] *)?(.*)")

# The encoder has never seen a placeholder, so each becomes an ordinary word of the sentence's language.
_STAND_INS = {ORDER: ("#12345", "12345"), ITEM: ("item", "商品"), ADDRESS: ("12 main street", "人民路1号")}


class Example(NamedTuple):
    text: str
    label: str
    situation: str | None = None


def with_stand_ins(masked: str) -> str:
    chinese = is_han(masked)
    masked = masked.replace(f"#{ORDER}", ORDER)
    for placeholder, words in _STAND_INS.items():
        masked = masked.replace(placeholder, words[chinese])
    return masked


def as_trained(example: str) -> str:
    return with_stand_ins(fold(tidy(example)))


def _files(package: str) -> list[Traversable]:
    folder = files(package) / "examples"
    languages = [language for language in folder.iterdir() if language.is_dir()] if folder.is_dir() else []
    return sorted(
        (file for language in languages for file in language.iterdir() if file.name.endswith(".txt")), key=str
    )


def labels_in(package: str) -> set[str]:
    return {file.name.removesuffix(".txt") for file in _files(package)}


def load_examples(package: str = OWN) -> list[Example]:
    """Each sentence as the classifier would be given it."""
    return [
        Example(with_stand_ins(text), file.name.removesuffix(".txt"), situation or None)
        for file in _files(package)
        for line in file.read_text(encoding="utf-8-sig").splitlines()
        for situation, text in _LINE.findall(fold(tidy(line)))[:1]
        if text
    ]


def fingerprint(packages: tuple[str, ...]) -> str:
    digest = hashlib.sha256(repr(_STAND_INS).encode())
    for file in (file for package in (OWN, *packages) for file in _files(package)):
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()
