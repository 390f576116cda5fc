"""An order described by when it was placed."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache

from babel.dates import get_day_names, get_month_names

from aftercart.understanding.context import Context
from aftercart.understanding.text import TAKEN, Message
from aftercart.understanding.words import number, pattern, table

Span = tuple[date, date]


def find_dates(message: Message, context: Context) -> None:
    """A date describes an order only beside a word for buying: "cancel it today" says nothing about which."""
    for found, spans in _dates(message, context.today):
        before, after = message.before(found.start()), message.after(found.end())
        describes = (
            pattern(r"<<bought>>(?:(?!arriv|deliver|receiv|came|but|need)[^,;.?!]){0,30}$").search(before)
            or pattern(rf"'?s? <<order_noun>>|(?:[上下]午|[早晚]上)?<<bought_after>>|的{TAKEN}").match(after)
            or (context.asks("order") and len(message.low) < len(found[0]) + 12)
        )
        # 3/4 may be March or April. The reading on which this customer has an order is the one meant.
        placed = [order.placed_at.date() for order in context.orders.values()]
        first, last = next((span for span in spans if any(span[0] <= day <= span[1] for day in placed)), spans[0])
        message.take(*found.span(), "described" if describes else "ignored", {"placed_from": first, "placed_to": last})


def _dates(message: Message, today: date) -> Iterator[tuple[re.Match[str], list[Span]]]:
    def ago(most: int, least: int) -> list[Span]:
        return [(today - timedelta(most), today - timedelta(least))]

    month, day = f"(?P<month>{'|'.join(_months())})", r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
    for form in (
        r"(?<![\w-])(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?![\d-])",
        r"(?:(?P<year>20\d\d)年)?(?P<month>\d\d?)月(?P<day>\d\d?)[日号]?",
        rf"\b{month}\.? (?:the )?{day}\b(?:,? (?P<year>20\d\d)\b)?",
        rf"\b{day} (?:of )?{month}\b(?:,? (?P<year>20\d\d)\b)?",
        r"(?<![\d/])(?P<month>\d\d?)(?P<either>/)(?P<day>\d\d?)(?:/(?P<year>20\d\d))?(?![\d/])",
    ):
        for found in re.finditer(form, message.free):
            if spans := _calendar_dates(found.groupdict(), today):
                yield found, spans
    for found in re.finditer(
        r"(?<![\d月])(\d\d?)[号日](?=[下买拍订那的])|(?<=the )(\d\d)(?:st|nd|rd|th)\b", message.free
    ):
        days = (today - timedelta(back) for back in range(62))
        if latest := next((each for each in days if each.day == int(found[1] or found[2])), None):
            yield found, [(latest, latest)]
    for found in pattern(r"(?<!\d)(\d{1,3}|<<numerals>>) ?(?:(days?|天)|weeks?|周|个?星期) ?(?:ago|前)").finditer(
        message.free
    ):
        count = number(found[1])
        yield found, ago(count, count) if found[2] else ago(count * 7 + 4, max(0, count * 7 - 4))
    for found in re.finditer("|".join(_weekdays()), message.free):
        back = (today.weekday() - _weekdays()[found[0]]) % 7
        yield found, ago(back, back) + ago(back + 7, back + 7)
    for found in pattern("<<days_ago>>").finditer(message.free):
        yield found, ago(*table("days_ago")[found[0]])


def _calendar_dates(parts: dict[str, str | None], today: date) -> list[Span]:
    month, day = _months().get(parts["month"] or "") or int(parts["month"] or 0), int(parts["day"] or 0)
    spans = []
    for in_month, on_day in [(month, day), (day, month)] if parts.get("either") else [(month, day)]:
        year = int(parts["year"] or today.year - ((in_month, on_day) > (today.month, today.day)))
        try:
            spans.append((date(year, in_month, on_day),) * 2)
        except ValueError:
            continue
    return spans


@cache
def _months() -> dict[str, int]:
    return {
        name.lower(): n for width in ("wide", "abbreviated") for n, name in get_month_names(width, locale="en").items()
    }


@cache
def _weekdays() -> dict[str, int]:
    calendars = get_day_names(locale="en"), get_day_names(locale="zh"), get_day_names("abbreviated", locale="zh")
    return {name.lower(): day for names in calendars for day, name in names.items()}
