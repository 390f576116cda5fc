"""Money is a whole number of a currency's minor units."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

import iso4217
from pydantic import AfterValidator

# ISO's, not the number of digits that people write: forints are shown whole, but are counted in hundredths.
_DIGITS = {currency.code: currency.exponent for currency in iso4217.Currency if currency.exponent is not None}


def known_currency(code: str) -> str:
    if code.upper() not in _DIGITS:
        raise ValueError("not an ISO 4217 currency code, such as USD or CNY")
    return code.upper()


Currency = Annotated[str, AfterValidator(known_currency)]


def major_units(amount: int, currency: str) -> Decimal:
    return Decimal(amount).scaleb(-_DIGITS[currency])


def share_out(total: int, weights: Sequence[int]) -> list[int]:
    """Split `total` in proportion to `weights`. The parts add up exactly: the largest remainders round up."""
    whole = sum(weights)
    if whole == 0:
        return [0] * len(weights)
    exact = [divmod(total * weight, whole) for weight in weights]
    spare = total - sum(part for part, _ in exact)
    rounded_up = set(sorted(range(len(exact)), key=lambda index: -exact[index][1])[:spare])
    return [part + (index in rounded_up) for index, (part, _) in enumerate(exact)]


def minor_units(amount: Decimal, currency: str) -> int:
    exact = amount.scaleb(_DIGITS[currency])
    if not exact.is_finite() or exact != exact.to_integral_value():
        raise ValueError(f"{amount} is not an amount in {currency}")
    return int(exact)
