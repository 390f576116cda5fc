"""How the agent is doing: by day, by intent and by prompt version."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, timedelta
from itertools import accumulate
from typing import Any, Literal, Self

from aftercart.domain.values import Value
from aftercart.errors import InvalidInput
from aftercart.nodes.services import Services
from aftercart.store.figures import LATENCY_BOUNDS, totals

MAX_DAYS = 366
_COUNTS = "resolved handed_off turns flagged model_calls input_tokens output_tokens helpful unhelpful".split()  # noqa: SIM905


class Figures(Value):
    conversations: int
    resolved: int
    """Their last request was answered, carried out or refused by the policy, and staff never took over."""
    handed_off: int
    resolution_rate: float | None
    hand_off_rate: float | None
    turns: int
    flagged: int
    mean_ms: float | None
    p50_ms: float | None
    p95_ms: float | None
    model_calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float
    helpful: int
    unhelpful: int
    helpful_rate: float | None

    @classmethod
    def of(cls, sums: Mapping[str, float]) -> Self:
        sums = defaultdict(float, sums)
        conversations = sums["open"] + sums["resolved"] + sums["handed_off"]
        return cls(
            **{name: round(sums[name]) for name in _COUNTS},
            conversations=round(conversations),
            resolution_rate=_ratio(sums["resolved"], conversations),
            hand_off_rate=_ratio(sums["handed_off"], conversations),
            mean_ms=_ratio(sums["ms"], sums["turns"]),
            p50_ms=_percentile(sums, 0.5),
            p95_ms=_percentile(sums, 0.95),
            cost_usd=round(sums["cost_usd"], 6),
            helpful_rate=_ratio(sums["helpful"], sums["helpful"] + sums["unhelpful"]),
        )


class Report(Value):
    total: Figures
    days: dict[date, Figures]
    intents: dict[str, Figures]
    """Busiest first."""
    prompts: dict[str, Figures]


def report(services: Services, days: int) -> Report:
    if not 1 <= days <= MAX_DAYS:
        raise InvalidInput(f"A report covers 1 to {MAX_DAYS} days.")
    first = services.day_of(services.clock()) - timedelta(days - 1)

    def grouped(by: Literal["day", "prompts", "intent"]) -> dict[Any, dict[str, float]]:
        groups = defaultdict[Any, dict[str, float]](dict)
        for group, measure, value in totals(services.database, by, first):
            groups[group][measure] = value
        return groups

    daily, versions, total = grouped("day"), grouped("prompts"), defaultdict[str, float](float)
    for measure, value in (pair for sums in versions.values() for pair in sums.items()):
        total[measure] += value
    intents = sorted(grouped("intent").items(), key=lambda pair: -pair[1].get("turns", 0))
    return Report(
        total=Figures.of(total),
        days={day: Figures.of(daily[day]) for day in (first + timedelta(n) for n in range(days))},
        intents={name: Figures.of(sums) for name, sums in intents},
        prompts={name: Figures.of(sums) for name, sums in versions.items()},
    )


def _ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None


def _percentile(sums: Mapping[str, float], share: float) -> float | None:
    """Interpolated within a bucket, as Prometheus does. Past the last bound, it is that bound."""
    counts, rank = [sums[f"within_{bound}"] for bound in LATENCY_BOUNDS], share * sums["turns"]
    if not rank:
        return None
    for low, high, count, reached in zip(
        (0, *LATENCY_BOUNDS), LATENCY_BOUNDS, counts, accumulate(counts), strict=False
    ):
        if reached >= rank:
            return round(high - (high - low) * (reached - rank) / count, 1)
    return LATENCY_BOUNDS[-1]
