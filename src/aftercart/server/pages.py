"""Rendering a page. Templates escape everything, and the browser is told to run no script but the served files."""

from datetime import datetime, tzinfo
from typing import Any
from urllib.parse import urlencode

from babel.dates import format_timedelta
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from aftercart.domain.money import major_units
from aftercart.replies.wording import catalogue, money, postal


@pass_context
def _when(context: Context, moment: datetime) -> str:
    zone: tzinfo = context["zone"]
    local = moment.astimezone(zone)
    return f"{local:%b} {local.day}{f', {local.year}' * (local.year != context['now'].year)}, {local:%H:%M}"


@pass_context
def _age(context: Context, moment: datetime) -> str:
    """No finer than a minute, or a live part of the page would be redrawn at every look."""
    passed = context["now"] - moment
    return (
        "under a minute" if abs(passed.total_seconds()) < 60 else format_timedelta(passed, threshold=1.5, locale="en")
    )


def _milliseconds(ms: float | None) -> str:
    return "–" if ms is None else f"{ms / 1000:.1f} s" if ms >= 1000 else f"{ms:.0f} ms" if ms >= 10 else f"{ms:.1f} ms"


_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.filters |= {
    "when": _when,
    "age": _age,
    "ms": _milliseconds,
    "money": money,
    "major": major_units,
    "postal": lambda address: postal(dict(address), "en"),
    "percent": lambda share: "–" if share is None else f"{share:.0%}",
    "number": lambda count: f"{count:,.0f}",
    "usd": lambda cost: f"${cost:,.2f}" if cost >= 1 or not cost else f"${cost:.4f}",
    "words": lambda code: code.replace("_", " "),
}
_templates.globals |= {
    "words": catalogue("en")["words"],
    "link": lambda path, **query: f"/console{path}?{urlencode({k: v for k, v in query.items() if v})}".rstrip("?"),
}


def page(name: str, status: int = 200, /, **facts: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{name}.html").render(facts), status)
