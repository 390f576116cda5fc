"""Renders notes from a language's catalogue. Facts are only ever values, so no product name can become a template."""

import re
import tomllib
from collections.abc import Callable
from datetime import datetime, tzinfo
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from babel import Locale
from babel.dates import format_skeleton
from babel.lists import format_list
from babel.numbers import format_currency
from jinja2 import Environment, FunctionLoader, StrictUndefined

from aftercart.domain.money import major_units
from aftercart.domain.words import is_han
from aftercart.state.outcomes import Note

_MACRO = re.compile(r"{% macro (\w+)\(.*?{% endmacro %}", re.DOTALL)
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffd]")


@cache
def catalogue(language: str, plugins: tuple[str, ...] = ()) -> dict[str, Any]:
    """A plug-in adds entries and replaces none. Where it lacks a language, its English stands in."""
    book = _read(files(__package__) / f"{language}.toml")
    for package in plugins:
        found = [file for name in (language, "en") if (file := files(package) / "replies" / f"{name}.toml").is_file()]
        for added in map(_read, found):
            book["say"] = added.get("say", {}) | book["say"]
            for name, table in added.get("words", {}).items():
                book["words"][name] = table | book["words"].get(name, {})
    return book


def _read(file: Traversable) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8-sig"))


class Wording:
    def __init__(self, zone: tzinfo, clock: Callable[[], datetime], plugins: tuple[str, ...] = ()) -> None:
        self._zone, self._clock, self._plugins = zone, clock, plugins

    def say(self, language: str, *notes: Note, beside_cards: bool = False) -> str:
        said = (self.phrase(language, note.code, note.facts | {"beside_cards": beside_cards}) for note in notes)
        return "\n\n".join(dict.fromkeys(filter(None, said)))

    def phrase(self, language: str, code: str, facts: dict[str, Any]) -> str:
        """The facts must be JSON already."""
        template = _templates(language, self._plugins).get_template(code)
        return _CONTROL.sub(" ", template.render(facts, now=self._clock().astimezone(self._zone)).strip())


@cache
def _templates(language: str, plugins: tuple[str, ...]) -> Environment:
    book = catalogue(language, plugins)
    templates = Environment(
        loader=FunctionLoader(lambda code: _with_macros(book["say"][code], book["macros"])),
        undefined=StrictUndefined,
        autoescape=False,
        trim_blocks=True,
    )
    templates.globals["words"] = book["words"]
    templates.filters |= {
        "money": lambda amount, currency: money(amount, currency, language),
        "day": lambda moment, now: _day(moment, now, language),
        "time": lambda moment, now: f"{_day(moment, now, language)} {_local(moment, now):%H:%M}",
        "joined": lambda parts: format_list(list(parts), locale=language),
        "postal": lambda address, abroad=False: postal(address, language if abroad else None),
    }
    return templates


def _with_macros(template: str, macros: str) -> str:
    """Only those that it uses, since compiling them all would cost each new kind of reply 15 ms."""
    for macro in reversed(list(_MACRO.finditer(macros))):  # each may use the ones before it
        template = f"{macro[0]}\n{template}" if f"{macro[1]}(" in template else template
    return template


def money(amount: int, currency: str, language: str = "en") -> str:
    return format_currency(major_units(amount, currency), currency, locale=language, decimal_quantization=False)


def _local(moment: str, now: datetime) -> datetime:
    return datetime.fromisoformat(moment).astimezone(now.tzinfo)


def _day(moment: str, now: datetime, language: str) -> str:
    local = _local(moment, now)
    return format_skeleton("MMMd" if abs((now - local).days) < 180 else "yMMMd", local.date(), locale=language)


def postal(address: dict[str, str], country_in: str | None) -> str:
    """In the order that the address's own script uses, whichever language the reply is in."""
    country = Locale(country_in).territories.get(address["country"], "") if country_in else ""
    if is_han(address["line1"] + address["city"]):
        areas = dict.fromkeys([address["region"], address["city"]])
        place = "".join([*areas, address["line1"], address["line2"]])
        country = "" if address["country"] in ("HK", "MO", "TW") else country  # the region has named it
        return " ".join(filter(None, [address["name"], address["phone"], country, place, address["postal_code"]]))
    area = f"{address['region']} {address['postal_code']}".strip()
    parts = [address["name"], address["line1"], address["line2"], address["city"], area, country]
    return ", ".join(filter(None, parts)) + (f" ({address['phone']})" if address["phone"] else "")
