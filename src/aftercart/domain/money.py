"""Money is a whole number of a currency's minor units."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from babel.numbers import get_currency_precision, is_currency
from pydantic import AfterValidator


def _known(code: str) -> str:
    if not is_currency(code.upper()):
        raise ValueError("not an ISO 4217 currency code, such as USD or CNY")
    return code.upper()


Currency = Annotated[str, AfterValidator(_known)]


def major_units(amount: int, currency: str) -> Decimal:
    return Decimal(amount).scaleb(-get_currency_precision(currency))


def minor_units(amount: Decimal, currency: str) -> int:
    return int(amount.scaleb(get_currency_precision(currency)))


def share_out(total: int, weights: Sequence[int]) -> list[int]:
    """Split `total` in proportion to `weights`. The parts add up exactly: the largest remainders round up."""
    whole = sum(weights)
    if whole == 0:
        return [0] * len(weights)
    exact = [divmod(total * weight, whole) for weight in weights]
    spare = total - sum(part for part, _ in exact)
    rounded_up = set(sorted(range(len(exact)), key=lambda index: -exact[index][1])[:spare])
    return [part + (index in rounded_up) for index, (part, _) in enumerate(exact)]
