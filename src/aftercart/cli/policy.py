"""`aftercart policy check`."""

from pathlib import Path
from typing import Annotated

import typer

from aftercart.cli.common import DEFAULT_HOME, DemoOption, HomeOption, JsonOption, open_agent, print_json, print_table
from aftercart.cli.importing import showing_progress

app = typer.Typer(help="See what the policy would do.", no_args_is_help=True)


@app.callback()
def _group() -> None:
    """Keeps `check` a subcommand while it is the only one."""


@app.command()
def check(
    edited: Annotated[Path | None, typer.Argument(help="Another policy file, to see what it would change.")] = None,
    as_json: JsonOption = False,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Ask for each kind of change on every order, as of now, and count the answers. Nothing is changed."""
    from aftercart.desk.policy_check import check_policy

    with open_agent(home, demo) as agent, showing_progress() as progress:
        found, shop = check_policy(agent.home, edited, progress), "the demo shop" if agent.home.is_demo else str(home)
    if as_json:
        print_json(found)
        return
    print(f"{found.orders:,} orders in {shop}. Each was asked for every change that its stage leaves open.\n")
    rows = [(it.request, it.verdict, f"{it.orders:,}", ", ".join(it.examples)) for it in found.verdicts]
    print_table(("request", "the policy would", "orders", "such as"), rows, numbers=False)
    if found.exported:
        print(f"\n{found.exported:,} are from exports, so even what is allowed on them becomes a task for staff.")
    if found.changes:
        print(f"\nWith {edited}:\n")
        changes = [
            (it.request, it.before or "", it.verdict, f"{it.orders:,}", ", ".join(it.examples)) for it in found.changes
        ]
        print_table(("request", "now", "then", "orders", "such as"), changes, numbers=False)
    elif edited:
        print(f"\n{edited} would change none of these.")
