"""The policy in words. Rendered from the same values that decide requests, so the two cannot disagree."""

import tomllib
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any

from babel.lists import format_list
from babel.numbers import format_currency, get_currency_name
from babel.units import format_unit
from jinja2 import Environment, StrictUndefined

from aftercart.knowledge.passage import Passage
from aftercart.policy.model import Policy

LANGUAGES = ("en", "zh")


@cache
def catalogue(language: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"{language}.toml").read_text(encoding="utf-8"))


def statements(policy: Policy) -> list[Passage]:
    return [passage for language in LANGUAGES for passage in _rendered(policy, language)]


def _rendered(policy: Policy, language: str) -> list[Passage]:
    book = catalogue(language)
    templates = Environment(undefined=StrictUndefined, autoescape=False, trim_blocks=True)
    templates.filters |= {
        "days": lambda count: format_unit(count, "duration-day", locale=language),
        "either": lambda parts: format_list(list(parts), "or", locale=language),
        "both": lambda parts: format_list(list(parts), locale=language),
    }
    words, limits = book["words"], policy.approval.limits
    facts = dict(policy) | {
        "limits": [_money(limit, currency, language) for currency, limit in limits.items() if limit is not None],
        "unlimited": [get_currency_name(code, 2, locale=language) for code, limit in limits.items() if limit is None],
        "always": [words["changes"][kind] for kind in policy.approval.always],
        "proofs": [words["proofs"][proof] for proof in policy.guests.identify_by],
        "differences": words["differences"][policy.refunds.differences],
    }
    return [
        Passage(templates.from_string(_one_line(template)).render(facts).strip(), language, statement=name)
        for name, template in book["statements"].items()
    ]


def _one_line(template: str) -> str:
    """Single line breaks only lay the template out. An empty line starts a paragraph."""
    return "\n\n".join(paragraph.replace("\n", "") for paragraph in template.split("\n\n"))


def _money(amount: Decimal, currency: str, language: str) -> str:
    if amount == amount.to_integral_value():
        return format_currency(amount, currency, "¤#,##0", locale=language, currency_digits=False)
    return format_currency(amount, currency, locale=language, decimal_quantization=False)
