"""Options and helpers that the commands share. Nothing slow is imported until a command runs."""

import getpass
import json
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aftercart.errors import InvalidInput

if TYPE_CHECKING:
    from aftercart.agent import Agent
    from aftercart.state.turns import Turn

DEFAULT_HOME = Path(".aftercart")

IdArgument = Annotated[str, typer.Argument(metavar="ID", help="As the list shows it.")]
HomeOption = Annotated[
    Path, typer.Option("--home", envvar="AFTERCART_HOME", help="The folder with the policy and data.")
]
DemoOption = Annotated[bool, typer.Option("--demo", help="Use the demo shop even if you have imported orders.")]
ByOption = Annotated[str | None, typer.Option("--by", help="Who is deciding. Your login name unless given.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print as JSON.")]
NoteOption = Annotated[str | None, typer.Option(help="A note that the customer will read.")]
AmountOption = Annotated[str | None, typer.Option(help="Move only this much money, written as 12.50.")]


def open_agent(home: Path, demo: bool) -> "Agent":
    from aftercart.agent import Agent
    from aftercart.home import open_for_trying

    return Agent(open_for_trying(home, demo=demo))


def staff_name(by: str | None) -> str:
    return by or getpass.getuser()


def where(context: typer.Context, home: Path, demo: bool) -> tuple[Path, bool]:
    """--home and --demo count on either side of the subcommand."""
    outer_home, outer_demo = context.obj
    source = context.get_parameter_source("home")
    return home if source and source.name == "COMMANDLINE" else outer_home, demo or outer_demo


def in_minor_units(amount: str, name: str, currencies: Mapping[str, str | None]) -> int:
    """`currencies` holds everything that is open, by its name."""
    from aftercart.domain.money import minor_units

    if not (currency := currencies.get(name)):
        raise InvalidInput(f"{name} is not open, or moves no money, so it takes no --amount.")
    try:
        return minor_units(Decimal(amount), currency)
    except (ArithmeticError, ValueError) as error:
        raise InvalidInput(f"--amount must be a sum in {currency}, such as 12.50, with no separators.") from error


def print_json(value: Any) -> None:
    from pydantic_core import to_jsonable_python

    print(json.dumps(to_jsonable_python(value), ensure_ascii=False, indent=1))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]], *, numbers: bool) -> None:
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    for row in (headings, *rows):
        cells = (f"{cell:{'>' if numbers and n else '<'}{widths[n]}}" for n, cell in enumerate(row))
        print("  ".join(cells).rstrip())


def print_told(turn: "Turn | None") -> None:
    print(f"The customer was told:\n{turn.text}" if turn else "Recorded. It will be done once the shop can be reached.")
