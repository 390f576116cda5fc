"""The training sentences: `examples/<language>/<label>.txt`, one on each line."""

import hashlib
from importlib.resources import files
from importlib.resources.abc import Traversable

from aftercart.domain.words import is_han
from aftercart.understanding.text import fold, tidy

ORDER, ITEM, ADDRESS = "{order}", "{item}", "{address}"

# The encoder has never seen a placeholder, so each becomes an ordinary word of the sentence's language.
_STAND_INS = {ORDER: ("#12345", "12345"), ITEM: ("item", "商品"), ADDRESS: ("12 main street", "人民路1号")}


def with_stand_ins(masked: str) -> str:
    chinese = is_han(masked)
    masked = masked.replace(f"#{ORDER}", ORDER)
    for placeholder, words in _STAND_INS.items():
        masked = masked.replace(placeholder, words[chinese])
    return masked


def _files() -> list[Traversable]:
    languages = (files("aftercart.understanding") / "examples").iterdir()
    return sorted((file for language in languages for file in language.iterdir()), key=str)


def load_examples() -> list[tuple[str, str]]:
    """Each sentence, as the classifier would be given it, with its label."""
    return [
        (with_stand_ins(fold(tidy(line))), file.name.removesuffix(".txt"))
        for file in _files()
        for line in file.read_text(encoding="utf-8").splitlines()
        if line.strip()
    ]


def fingerprint() -> str:
    digest = hashlib.sha256(repr(_STAND_INS).encode())
    for file in _files():
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()
