"""Options and helpers that the commands share. Nothing slow is imported until a command runs."""

import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from aftercart.agent import Agent

DEFAULT_HOME = Path(".aftercart")

HomeOption = Annotated[
    Path, typer.Option("--home", envvar="AFTERCART_HOME", help="The folder with the policy and data.")
]
DemoOption = Annotated[bool, typer.Option("--demo", help="Use the demo shop even if you have imported orders.")]
ByOption = Annotated[str | None, typer.Option("--by", help="Who is deciding. Your login name unless given.")]


def open_agent(home: Path, demo: bool) -> "Agent":
    from aftercart.agent import Agent
    from aftercart.home import open_for_trying

    return Agent(open_for_trying(home, demo=demo))


def staff_name(by: str | None) -> str:
    return by or getpass.getuser()
