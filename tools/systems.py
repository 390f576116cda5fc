"""A plug-in's own system of records, behind the same runtime and write path as the shop."""

from dataclasses import dataclass
from typing import Protocol

from aftercart.connectors.shop import ShopRefused
from aftercart.domain.changes import Custom
from aftercart.domain.terms import Receipt, Refusal, Terms
from aftercart.domain.values import Value
from aftercart.tools.shop_writes import Apply, Key, ReadBack, Sent
from aftercart.tools.tool import Arguments, Scope, Tool


class System(Protocol):
    deduplicates: bool
    """Whether a second `apply` with the same key is certain to do nothing."""
    needs_approval: bool
    """Whatever the amount. The policy's limits apply either way."""

    def terms(self, customer: str, change: Custom) -> Terms | Refusal:
        """From the record as it is now. Asked for the read-back, and again just before `apply`."""

    def apply(self, key: str, terms: Terms) -> None: ...

    def receipt(self, key: str) -> Receipt | None:
        """Read back the change made under this key, if there is one."""


class Asked(Arguments):
    change: Custom


class Verdict(Value):
    verdict: Terms | Refusal


@dataclass(frozen=True)
class SystemTools:
    name: str
    system: System
    read_only: bool = False

    @property
    def terms(self) -> Tool[Asked, Verdict]:
        def run(scope: Scope, asked: Asked) -> Verdict:
            return Verdict(verdict=self.system.terms(scope.customer, asked.change))

        return Tool(f"{self.name}.terms", "The terms of a change, or why it is refused.", Asked, Verdict, run)

    @property
    def apply(self) -> Tool[Apply, Sent]:
        def run(_: Scope, arguments: Apply) -> Sent:
            if self.read_only:
                raise ShopRefused("A scratch copy changes nothing outside itself.")
            self.system.apply(arguments.key, arguments.terms)
            return Sent()

        return Tool(f"{self.name}.apply", "Makes the change.", Apply, Sent, run, timeout_seconds=20, attempts=1)

    @property
    def receipt(self) -> Tool[Key, ReadBack]:
        def run(_: Scope, arguments: Key) -> ReadBack:
            return ReadBack(receipt=self.system.receipt(arguments.key))

        return Tool(f"{self.name}.receipt", "What was recorded under a key.", Key, ReadBack, run)
