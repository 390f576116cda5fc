"""Policy values quoted in a document, such as {{ returns.window_days }}. Substituted, never evaluated."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pydantic import BaseModel

from aftercart.errors import InvalidInput
from aftercart.knowledge.passage import Passage
from aftercart.policy.model import Policy

_PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")


class Placeholders:
    def __init__(self, policy: Policy) -> None:
        self._values = {key.lower(): value for key, value in _flattened(policy, "")}

    def filled(self, passage: Passage) -> Passage:
        source = self._fill(passage.source or "")
        return replace(passage, text=self._fill(passage.text), heading=self._fill(passage.heading), source=source)

    def _fill(self, text: str) -> str:
        if "{%" in text:
            raise InvalidInput("it holds a {% ... %} tag, and documents are not run as templates.")
        return _PLACEHOLDER.sub(self._value, text)

    def _value(self, found: re.Match[str]) -> str:
        key = found[1].strip().lower()
        if key not in self._values:
            raise InvalidInput(f"{found[0][:80]} is not a key of the policy.")
        value = self._values[key]
        # "Within unlimited days" and "send it to ." would both reach the customer as they are.
        if value is None or isinstance(value, bool) or value in ("", ()):
            raise InvalidInput(f"{found[0]} is empty, unlimited or a switch in the policy, so it cannot be quoted.")
        return ", ".join(value) if isinstance(value, tuple) else str(value)


def _flattened(value: object, key: str) -> Iterator[tuple[str, object]]:
    if isinstance(value, BaseModel | dict):
        for name, inner in dict(value).items():
            yield from _flattened(inner, f"{key}.{name}" if key else name)
    else:
        yield key, value
