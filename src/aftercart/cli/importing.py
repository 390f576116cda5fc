"""`aftercart import`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from aftercart.cli.common import DEFAULT_HOME, HomeOption

_LINE_EVERY = 20_000


def import_orders(
    file: Annotated[Path, typer.Argument(help="An order export as CSV or xlsx, or a snapshot in JSON.")],
    mapping: Annotated[Path | None, typer.Option(help="A TOML file that says which column holds what.")] = None,
    dates: Annotated[str | None, typer.Option(help="day-first or month-first, if the file does not show.")] = None,
    currency: Annotated[str | None, typer.Option(help="Such as USD, if the file has no column for it.")] = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Add or update orders: from Shopify, WooCommerce, Taobao, Youzan, any other table, or a snapshot."""
    from aftercart.agent import Agent
    from aftercart.domain.values import filled
    from aftercart.files import read_toml

    given = (read_toml(mapping) if mapping else {}) | filled({"dates": dates, "currency": currency})
    with Agent.open(home) as agent, showing_progress() as progress:
        count = agent.import_orders(file, mapping=given, progress=progress)
    print(f"Imported {count:,} order{'s' * (count != 1)} into {home}.")


@contextmanager
def showing_progress() -> Iterator[Callable[[str, int, int | None], None]]:
    """A bar in a terminal, and a line now and then in a log."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=(console := Console(stderr=True)), transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)

        def show(stage: str, done: int, total: int | None) -> None:
            bar.update(task, description=f"{stage}: {done:,}", completed=done, total=total)
            if done and done % _LINE_EVERY == 0 and not console.is_terminal:
                typer.echo(f"{stage}: {done:,}{f' of {total:,}' if total else ''}", err=True)

        yield show
