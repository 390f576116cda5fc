"""`aftercart approvals`: what waits for staff."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from aftercart.cli.common import DEFAULT_HOME, ByOption, DemoOption, HomeOption, open_agent, staff_name

app = typer.Typer(help="List the open approvals, or decide one.")

IdArgument = Annotated[str, typer.Argument(metavar="ID", help="As the list shows it.")]
NoteOption = Annotated[str | None, typer.Option(help="A note that the customer will read.")]


@app.callback(invoke_without_command=True)
def list_open(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="Print the open approvals as JSON.")] = False,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    context.obj = (home, demo)
    if context.invoked_subcommand:
        return
    with open_agent(home, demo) as agent:
        waiting, unknown = agent.approvals(), agent.unknown_writes()
    if as_json:
        print(json.dumps([approval.model_dump(mode="json") for approval in waiting], indent=1))
        return
    for approval in waiting:
        print(f"{approval.id}  {approval.customer}, expires {approval.expires_at:%Y-%m-%d %H:%M} UTC")
        print(f"  {approval.description}\n")
    print("Decide with: aftercart approvals approve|reject ID [--note TEXT]" if waiting else "No approvals are open.")
    for write in unknown:
        print(f"\nResult unknown: {write.description}")
        print(f"  Check the shop, then: aftercart approvals settle {write.id} --made|--not-made")


@app.command("approve", help="Approve. The order is checked again first.")
@app.command("reject", help="Reject, leaving the order as it is.")
def decide(
    context: typer.Context,
    approval: IdArgument,
    note: NoteOption = None,
    by: ByOption = None,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    decision: Literal["approve", "reject"] = "approve" if context.info_name == "approve" else "reject"
    with open_agent(*_where(context, home, demo)) as agent:
        turn = agent.decide(approval, decision, by=staff_name(by), note=note)
    print(f"The customer was told:\n{turn.text}" if turn else "Recorded. It will be done once the shop can be reached.")


@app.command()
def settle(
    context: typer.Context,
    action: IdArgument,
    made: Annotated[bool, typer.Option("--made/--not-made", help="Whether the shop shows the change.")],
    by: ByOption = None,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Say what became of a change whose result is unknown."""
    with open_agent(*_where(context, home, demo)) as agent:
        agent.settle(action, made=made, by=staff_name(by))
    print("Settled. The customer has been told.")


def _where(context: typer.Context, home: Path, demo: bool) -> tuple[Path, bool]:
    """--home and --demo count on either side of the subcommand."""
    outer_home, outer_demo = context.obj
    source = context.get_parameter_source("home")
    return home if source and source.name == "COMMANDLINE" else outer_home, demo or outer_demo
