"""The words that the checks look for, in both languages."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def _book() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "phrases.toml").read_text(encoding="utf-8"))


def table(name: str) -> dict[str, Any]:
    found: dict[str, Any] = _book()[name]
    return found


def phrases(name: str) -> str:
    """An entry's patterns as one alternation."""
    return either(_book()[name])


def either(patterns: list[str]) -> str:
    return f"(?:{'|'.join(patterns)})"
