"""`aftercart customer`: everything that is held on one person."""

from typing import Annotated

import typer

from aftercart.cli.common import DEFAULT_HOME, DemoOption, HomeOption, open_agent, print_json

app = typer.Typer(help="Export or erase everything that is held on a customer.", no_args_is_help=True)

IdArgument = Annotated[str, typer.Argument(metavar="ID", help="The customer's id.")]


@app.command()
def export(customer: IdArgument, demo: DemoOption = False, home: HomeOption = DEFAULT_HOME) -> None:
    """Print their account, orders, notes, conversations, tickets and checkpoints as JSON."""
    with open_agent(home, demo) as agent:
        print_json(agent.export_customer(customer))


@app.command()
def erase(
    customer: IdArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Even if an approval or a return of theirs is open.")] = False,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Delete all of that. It cannot be undone."""
    if not yes:
        typer.confirm(f"Erase everything held on {customer}, orders included?", abort=True)
    with open_agent(home, demo) as agent:
        erased = agent.erase_customer(customer, force=force)
    print(f"Erased {customer}. Orders: {erased.orders:,}. Conversations: {erased.conversations:,}.")
