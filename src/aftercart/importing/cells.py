"""Amounts, times and ids as spreadsheets write them. What a cell leaves open, the rest of its file may settle."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import cache, cached_property, lru_cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_symbol
from dateutil import parser

from aftercart.domain.money import major_units, minor_units
from aftercart.importing.mapping import Mapping

AMOUNTS = ("total", "goods_total", "outstanding", "refunded", "shipping_fee", "price", "line_total")
TIMES = ("placed_at", "paid_at", "delivered_at", "cancelled_at")

_BLANK = frozenset(("——", "—", "-", "--", "n/a", "na", "null", "none", "nan", "\\n"))
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d{1,2}")
_AMOUNT = re.compile(r"-?((?:[^\d.,-]|(?<=[^\W\d])\.){0,6})-?(\d[\d.,' ’]*?|[.,]\d+)((?:[^\d.,]\D{0,5})?)")
_PLAIN, _CENT = re.compile(r"[0-9]{1,12}\.[0-9]{2}"), Decimal("0.01")
_GROUPED = re.compile(r"\d+|\d{1,3}(?:_\d{2,3})*_\d{3}|")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4}|\d\d)\b")
_IN_CHINESE = str.maketrans({"年": "-", "月": "-", "日": " ", "时": ":", "点": ":", "分": ":", "秒": ""})
_NUMERIC = re.compile(r"(\d{1,4})[./-](\d{1,2})[./-](\d{1,4})(?:,? +(\d{1,2}):(\d\d)(?::(\d\d))?)?")
_SERIAL = re.compile(r"[3-7]\d{4}(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001


class CellError(ValueError):
    """Says what is wrong with a value. The caller adds where it is."""


def cleaned(cell: str) -> str:
    """Without what people and exporters put around a value to stop a spreadsheet from changing it."""
    cell = cell.strip() if cell.isascii() else cell.replace("\xa0", " ").strip().strip("\ufeff\u200b")
    if len(cell) > 4 and cell[0] not in "='`":
        return cell
    if cell[:2] == '="' and cell[-1] == '"':
        cell = cell[2:-1].strip()
    elif cell[:1] in ("'", "`") and cell[1:3] not in ("s-", "s ", "t "):  # not 's-Hertogenbosch
        cell = cell[1:].strip()
    return "" if len(cell) < 5 and cell.lower() in _BLANK and cell not in ("NA", "Na", "Nan") else cell


def exact(text: str) -> str:
    if "+" in text and _ROUNDED.fullmatch(text):
        raise CellError(
            "a spreadsheet has rounded this number. Export again, and import the file without saving it there"
        )
    return text


def whole_number(text: str) -> int:
    if len(text) < 8 and text.isdecimal():
        return int(text)
    if not (found := re.fullmatch(r"(\d{1,7})(?:[.,]0{1,2})?", text)):
        raise CellError("not a whole number")
    return int(found[1])


class Cells:
    def __init__(self, mapping: Mapping, zone: tzinfo, values: Callable[[Iterable[str]], Iterable[str]]) -> None:
        """`values` goes through the whole file's cells in some fields."""
        self._mapping, self._zone, self._values = mapping, mapping.timezone or zone, values
        self.amount, self.moment = lru_cache(maxsize=4096)(self._amount), lru_cache(maxsize=64)(self._moment)

    def _amount(self, text: str, currency: str, rounded: bool = False) -> int:
        """Its size: some exports write refunds as negative."""
        if _PLAIN.fullmatch(text) and major_units(1, currency) == _CENT:
            return int(text.replace(".", ""))
        digits = _digits_of(text, currency)
        mark = _decimal_mark(digits)
        if mark is None and re.search("[.,]", digits):
            # A currency with no cents has no use for 3.000.
            mark = self._mapping.decimal or self._decimal or ("" if major_units(1, currency) == 1 else None)
            if mark is None:
                raise CellError('the mark may be for thousands or for decimals. Set decimal = "." or ","')
        whole, _, part = digits.rpartition(mark) if mark and mark in digits else (digits, "", "")
        if not _GROUPED.fullmatch(whole := re.sub(r"\D", "_", whole)) or not (part or "0").isdecimal():
            raise CellError("not an amount")
        try:
            amount = Decimal(f"{whole or 0}.{part}")
            return minor_units(amount.quantize(major_units(1, currency)) if rounded else round(amount, 6), currency)
        except (ValueError, ArithmeticError) as error:
            raise CellError(f"not an amount in {currency}") from error

    def _moment(self, text: str) -> datetime:
        try:
            found = self._parsed(text)
        except (ValueError, OverflowError) as error:
            raise error if isinstance(error, CellError) else CellError("not a date") from None
        return found if found.tzinfo else found.replace(tzinfo=self._zone)

    def _parsed(self, text: str) -> datetime:
        if text[4:5] == text[7:8] == "-" and text[-1].isdigit() and text[11:13].isdigit():
            return (
                datetime.fromisoformat(text.replace(" +", "+").replace(" -", "-")) if "M" not in text else _spelt(text)
            )
        text = unicodedata.normalize("NFKC", text).translate(_IN_CHINESE).strip(" :")
        if _SERIAL.fullmatch(text):
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        if text.isdecimal() and len(text) in (10, 13) and text[0] == "1":
            return datetime.fromtimestamp(int(text[:10]), self._zone)
        day_first = self._is_day_first(text)
        if (found := _NUMERIC.fullmatch(text)) and 4 in (len(found[1]), len(found[3])):
            a, b, c, hour, minute, second = (int(part or 0) for part in found.groups())
            year, month, day = (a, b, c) if a > 31 else (c, b, a) if day_first else (c, a, b)
            return datetime(year, month, day, hour, minute, second, tzinfo=self._zone)
        return _spelt(text, day_first=day_first)

    def _is_day_first(self, text: str) -> bool:
        if not (found := _DAY_AND_MONTH.match(text)):
            return False
        order, shown = self._mapping.dates or self._dates, _order_shown(text)
        if order is None and (int(found[1]) != int(found[3]) or len(found[4]) == 2):
            raise CellError("the day or the month may come first. Give --dates day-first or --dates month-first")
        if shown not in (None, order):
            raise CellError(f"the other dates are {str(order).replace('_', ' ')}, and this one is not")
        return order == "day_first"

    @cached_property
    def _dates(self) -> str | None:
        return next(filter(None, map(_order_shown, self._values(TIMES))), None)

    @cached_property
    def _decimal(self) -> str | None:
        amounts = (found[2] for text in self._values(AMOUNTS) if (found := _AMOUNT.fullmatch(text)))
        return next(filter(None, map(_decimal_mark, amounts)), None)


def _digits_of(text: str, currency: str) -> str:
    if not (found := _AMOUNT.fullmatch(unicodedata.normalize("NFKC", exact(text)).replace("−", "-").strip("()"))):
        raise CellError("not an amount")
    if (sign := _sign(found[1] + found[3])) and sign not in _signs_of(currency):
        raise CellError(f"not an amount in {currency}")
    return found[2].strip()


def _sign(text: str) -> str:
    return re.sub(r"[\s.]", "", unicodedata.normalize("NFKC", text)).upper()


@cache
def _signs_of(currency: str) -> frozenset[str]:
    locales = ["en", "de", "fr", "zh", "ja", "pt", "en_CA", "en_IN"]
    with suppress(UnknownLocaleError, ValueError):
        locales.append(str(Locale.parse(f"und_{currency[:2]}")))
    everyday = {"CNY": ("元", "RMB"), "JPY": ("円",), "EUR": ("EURO",)}.get(currency, ())
    return frozenset(map(_sign, (currency, *everyday, *(get_currency_symbol(currency, it) for it in locales))))


def _decimal_mark(digits: str) -> str | None:
    """None if the number does not show it, as 1200 and 1,200 do not."""
    marks = re.findall("[.,]", digits)
    if len(marks) > 1 and marks[-1] == marks[-2]:
        return "," if marks[-1] == "." else "."
    return marks[-1] if marks and not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) else None


def _order_shown(text: str) -> str | None:
    if not (found := _DAY_AND_MONTH.match(text)):
        return None
    first, second = int(found[1]), int(found[3])
    if second > 12 >= first:
        return "month_first"
    # Nobody writes the month first with full stops, and 27/03/08 may begin with its year.
    return "day_first" if found[2] == "." or (first > 12 and len(found[4]) == 4) else None


def _spelt(text: str, *, day_first: bool = False) -> datetime:
    """The parser would fill in whatever is missing, so it is asked twice, with other things to fill in."""

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if name and offset is None:
            raise CellError(
                f"the time zone {name} can mean several. Write it as an offset, or leave it out and set timezone"
            )
        return None if offset is None else timezone(timedelta(seconds=offset))

    text = re.sub(r"\b(?:GMT|UTC) ?(?=[+-]\d)", "", text)  # which the parser would read the POSIX way round
    blanks = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
    first, second = (parser.parse(text, dayfirst=day_first, default=blank, tzinfos=zone) for blank in blanks)
    if first != second:
        raise CellError("not a whole date, with a day, a month and a year")
    return first
