"""The two shop calls behind the write path. Nothing else may use them, and no model is ever offered them."""

from aftercart.domain.orders import Order
from aftercart.domain.snapshot import Customer
from aftercart.domain.terms import Receipt, Terms
from aftercart.domain.values import Value
from aftercart.tools.tool import Arguments, Scope, Tool


class Key(Arguments):
    key: str


class Apply(Key):
    terms: Terms
    checked: Order | Customer | None = None


class Sent(Value):
    pass


class ReadBack(Value):
    receipt: Receipt | None


def _apply(scope: Scope, arguments: Apply) -> Sent:
    assert arguments.checked is not None, "the shop is given the record that was checked"
    scope.shop.apply(arguments.key, arguments.terms, arguments.checked, scope.now)
    return Sent()


apply_change = Tool(
    "apply_change",
    "Makes a confirmed and rechecked change in the shop. Never retried without reading the shop back first.",
    Apply,
    Sent,
    _apply,
    timeout_seconds=20,
    attempts=1,
)
read_receipt = Tool(
    "read_receipt",
    "What the shop recorded under an idempotency key, if anything. Use it after every write, failed or not.",
    Key,
    ReadBack,
    lambda scope, arguments: ReadBack(receipt=scope.shop.receipt(arguments.key)),
)
