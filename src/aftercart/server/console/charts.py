"""The dashboard's daily charts, as shapes in a square of 100 that the page stretches."""

import math
from typing import NamedTuple

from aftercart.learning.report import Report


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    series: int
    title: str


class Chart(NamedTuple):
    title: str
    legend: tuple[str, ...]
    ticks: tuple[str, ...]
    """From the top."""
    bars: list[Bar]


def charts_of(report: Report) -> dict[str, Chart]:
    def chart(title: str, unit: str, *, stacked: bool = True, **series: list[float]) -> Chart:
        days = list(zip(*series.values(), strict=True))
        top, step = _round_above(max(sum(day) if stacked else max(day) for day in days)), 100 / len(days)
        legend, bars = tuple(name.replace("_", " ") for name in series), []
        for column, (day, values) in enumerate(zip(report.days, days, strict=True)):
            for index, value in ((index, value) for index, value in enumerate(values) if value):
                y = 100 - 100 * (value + stacked * sum(values[:index])) / top
                about = f"{day:%b} {day.day}, {legend[index]}: {value:,.0f}{unit}"
                bars.append(Bar((column + 0.15) * step, y, 0.7 * step, 100 * value / top, index, about))
        return Chart(title, legend, tuple(f"{top * share:,.0f}{unit}" for share in (1, 0.5, 0)), bars)

    def daily(name: str) -> list[float]:
        return [getattr(figures, name) or 0 for figures in report.days.values()]

    unresolved: list[float] = [it.conversations - it.resolved - it.handed_off for it in report.days.values()]
    return {
        "outcomes": chart(
            "Conversations", "", resolved=daily("resolved"), handed_off=daily("handed_off"), open=unresolved
        ),
        "latency": chart("Time to answer", " ms", stacked=False, p95=daily("p95_ms"), median=daily("p50_ms")),
        "tokens": chart("Tokens", "", input=daily("input_tokens"), output=daily("output_tokens")),
        "feedback": chart("Feedback", "", helpful=daily("helpful"), not_helpful=daily("unhelpful")),
    }


def _round_above(value: float) -> float:
    """A top for the axis whose half is a whole number too."""
    scale = 10 ** math.floor(math.log10(max(value, 2)))
    return float(next(scale * n for n in (1, 2, 4, 6, 8, 10) if scale * n >= max(value, 2)))
