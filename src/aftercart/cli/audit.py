"""`aftercart trace` and `aftercart report`."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from aftercart.cli.common import DEFAULT_HOME, DemoOption, HomeOption, JsonOption, open_agent, print_json, print_table
from aftercart.errors import NotFound

if TYPE_CHECKING:
    from aftercart.learning.report import Figures

_HEADINGS = ("chats", "resolved", "handed off", "turns", "flagged", "p50 ms", "p95 ms", "tokens", "USD", "helpful")


def trace(
    trace_id: str, as_json: JsonOption = False, demo: DemoOption = False, home: HomeOption = DEFAULT_HOME
) -> None:
    """Print one turn: its reply, and each step's time, decision and reason."""
    with open_agent(home, demo) as agent:
        if (turn := agent.trace(trace_id)) is None:
            raise NotFound(f"There is no trace {trace_id}.")
    if as_json:
        print_json(turn)
        return
    usage = turn.usage
    facts = {
        "trace": turn.trace_id,
        "intents": f"{', '.join(turn.intents) or '-'} ({turn.understood_by}, confidence {turn.confidence:.2f})",
        "flags": ", ".join(turn.flags) or "-",
        "cost": f"{turn.ms:.1f} ms, {usage.model_calls} model calls, {usage.tokens} tokens, ${usage.cost_usd:.6f}",
        "versions": ", ".join(f"{name} {version}" for name, version in turn.versions),
    }
    print(*(f"{name:<9} {value}" for name, value in facts.items()), f"\n{turn.text}\n", sep="\n")
    steps = [
        (
            f"{'  ' * step.is_call}{step.graph}.{step.name}{f' (attempt {step.attempt})' * (step.attempt > 1)}",
            f"{step.ms:7.1f}",
            step.decision or "",
            " ".join(filter(None, (step.result, step.reason))),
        )
        for step in turn.steps
    ]
    print_table(("step", "     ms", "decision", "reason"), steps, numbers=False)


def report(
    days: Annotated[int, typer.Option(help="How many, today included.")] = 30,
    as_json: JsonOption = False,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Sum up: resolution, hand-offs, latency, tokens, cost and feedback, by intent and by prompt version."""
    with open_agent(home, demo) as agent:
        figures = agent.report(days)
    if as_json:
        print_json(figures)
        return
    print(f"{min(figures.days)} to {max(figures.days)}\n")
    _print_figures("intent", figures.intents | {"all": figures.total})
    if len(figures.prompts) > 1:
        print()
        _print_figures("prompts", figures.prompts)


def _print_figures(heading: str, groups: Mapping[str, "Figures"]) -> None:
    def row(it: "Figures") -> Iterable[str]:
        counts = [(it.conversations, ","), (it.resolution_rate, ".0%"), (it.hand_off_rate, ".0%"), (it.turns, ",")]
        costs = [(it.flagged, ","), (it.p50_ms, ",.0f"), (it.p95_ms, ",.0f"), (it.input_tokens + it.output_tokens, ",")]
        cells = (*counts, *costs, (it.cost_usd, ",.4f"), (it.helpful_rate, ".0%"))
        return ("-" if value is None else format(value, form) for value, form in cells)

    print_table((heading, *_HEADINGS), [(name, *row(it)) for name, it in groups.items()], numbers=True)
