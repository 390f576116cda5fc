"""Choosing a product's variant from a few words. Options that the words leave out stay as they are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from aftercart.domain.options import RELATIVE, canonical, magnitude
from aftercart.domain.orders import Item
from aftercart.domain.snapshot import Product, Variant
from aftercart.domain.words import describes


@dataclass
class Wish:
    product: Product
    item: Item
    asked: dict[str, set[str]] = field(default_factory=dict)
    """For each option that was named, the values that would do."""
    avoided: set[tuple[str, str]] = field(default_factory=set)
    variant: Variant | None = None
    """Named by its id."""
    unknown: list[str] = field(default_factory=list)
    """What the latest words asked for that the product does not come in."""

    def add(self, phrases: Sequence[str]) -> None:
        """One message's words. They correct earlier ones, option by option."""
        named: dict[str, set[str]] = {}
        self.unknown = []
        for phrase in phrases:
            if phrase.startswith("not "):
                name, values = self._meaning(phrase.removeprefix("not ")) or ("", set())
                self.avoided |= {(name, value) for value in values}
                if name in self.asked and not (left := self.asked[name] - values):
                    del self.asked[name]
                elif name in self.asked:
                    self.asked[name] = left
                self.variant = None
            elif variant := self._by_id(phrase):
                self.variant, self.asked = variant, {name: {value} for name, value in variant.options.items()}
            elif found := self._meaning(phrase):
                named.setdefault(found[0], set()).update(found[1])
                self.variant = None
            else:
                self.unknown.append(phrase)
        # In "green instead of blue", the value that the item has now is only being described.
        self.asked |= {name: values - {self.item.options.get(name)} or values for name, values in named.items()}
        self.avoided -= {(name, value) for name, values in self.asked.items() for value in values}

    @property
    def matches(self) -> list[Variant]:
        """The variants that are exactly what was asked for, in stock or not."""
        if self.variant:
            return [self.variant]
        return [variant for variant in self.product.variants if self._distance(variant)[:2] == (0, 0)]

    @property
    def alternatives(self) -> list[Variant]:
        """The other variants that are in stock, nearest first."""
        others = [v for v in self.product.variants if v.available and v.id != self.item.variant]
        return sorted([v for v in others if not self.avoided & v.options.items()] or others, key=self._distance)

    def _distance(self, variant: Variant) -> tuple[int, int, int]:
        unmet = sum(variant.options.get(name) not in values for name, values in self.asked.items())
        unasked = {name: value for name, value in variant.options.items() if name not in self.asked}
        unmet += len(self.avoided & variant.options.items())
        # "Any colour but black" leaves the colour open.
        unasked = {name: value for name, value in unasked.items() if name not in dict(self.avoided)}
        changed = sum(self._now.get(name) != value for name, value in unasked.items())
        return unmet, changed, abs(variant.price - self.item.price)

    @property
    def _now(self) -> dict[str, str]:
        listed = self.product.variant(self.item.variant)
        return listed.options if listed else self.item.options

    def _by_id(self, phrase: str) -> Variant | None:
        """Unless the id could as well be an option's value, as 42 could."""
        if phrase == "cheapest":
            return min(
                (v for v in self.product.variants if v.available),
                key=lambda v: (v.price, self._distance(v)),
                default=None,
            )
        if phrase.startswith("id:"):
            return self.product.variant(phrase.removeprefix("id:"))
        return None if self._meaning(phrase) else self.product.variant(phrase)

    def _meaning(self, phrase: str) -> tuple[str, set[str]] | None:
        values: dict[str, set[str]] = {}
        for variant in self.product.variants:
            for name, value in variant.options.items():
                values.setdefault(name, set()).add(value)
        option, _, value = phrase.partition(":")
        if value and (named := {name: its for name, its in values.items() if describes(option, name)}):
            values, phrase = named, value.strip()
        if (step := re.fullmatch(rf"({'|'.join(RELATIVE)})(?: ([1-9]))?", phrase)) and phrase != "cheapest":
            return self._other_size(
                values, up=phrase.startswith("large"), steps=0 if "est" in phrase else int(step[2] or 1)
            )
        for fits in (_is_same, _is_part):
            found = [
                (name, fitting) for name, its in values.items() if (fitting := {v for v in its if fits(phrase, v)})
            ]
            if found:
                return min(found, key=lambda option: self._now.get(option[0]) in option[1])
        return None

    def _other_size(self, values: dict[str, set[str]], *, up: bool, steps: int) -> tuple[str, set[str]] | None:
        """With no steps, as far as the sizes go."""
        for name in sorted(values, key=lambda name: not re.search("size|capacity|[尺码容]", name.lower())):
            sizes = {value: size for value in values[name] if (size := magnitude(value)) is not None}
            if (now := sizes.get(self._now.get(name, ""))) is not None and len(sizes) > 1:
                beyond = [value for value, size in sizes.items() if size != now and (size > now) == up]
                # Where there are half sizes, a size up is still a whole one.
                beyond = [v for v in beyond if (sizes[v] - now).is_integer()] or beyond
                beyond.sort(key=lambda value: abs(sizes[value] - now))
                return (name, {beyond[steps - 1]}) if len(beyond) >= max(1, steps) else None
        return None


def _is_same(phrase: str, value: str) -> bool:
    return canonical(phrase) == canonical(value)


def _is_part(phrase: str, value: str) -> bool:
    """As "12" is of "12 inch" and "navy" of "navy blue". "L" is no part of "4 L", nor "10" of "10.5"."""
    if re.fullmatch(r"\d+(?:\.\d+)?", phrase):
        return re.match(rf"\D*{re.escape(phrase)}(?![\d.])", value) is not None
    return len(phrase.encode()) > 2 and describes(phrase.removesuffix("色"), value)
