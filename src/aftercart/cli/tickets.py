"""`aftercart tickets`: conversations that staff hold."""

from textwrap import indent

import typer

from aftercart.cli.common import (
    DEFAULT_HOME,
    ByOption,
    DemoOption,
    HomeOption,
    IdArgument,
    JsonOption,
    open_agent,
    print_json,
    staff_name,
    where,
)

app = typer.Typer(help="List the open tickets, read one, reply, or hand it back.")


@app.callback(invoke_without_command=True)
def list_open(
    context: typer.Context, as_json: JsonOption = False, demo: DemoOption = False, home: HomeOption = DEFAULT_HOME
) -> None:
    context.obj = (home, demo)
    if context.invoked_subcommand:
        return
    with open_agent(home, demo) as agent:
        tickets = agent.tickets()
    if as_json:
        print_json(tickets)
        return
    for ticket in tickets:
        taken = f", with {ticket.taken_by}" if ticket.taken_by else ""
        print(f"{ticket.id}  opened {ticket.opened_at:%Y-%m-%d %H:%M} UTC{taken}\n{indent(ticket.summary, '  ')}\n")
    print("Next: aftercart tickets show|reply|hand-back ID" if tickets else "No tickets are open.")


@app.command()
def show(
    context: typer.Context,
    ticket: IdArgument,
    as_json: JsonOption = False,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Print the summary, the transcript and the path of each turn."""
    with open_agent(*where(context, home, demo)) as agent:
        full = agent.ticket(ticket)
    if as_json:
        print_json(full)
        return
    print(f"{full.id}, conversation {full.conversation}{', closed' if full.closed_at else ''}")
    print(indent(full.summary, "  "), end="\n\n")
    for message in full.transcript:
        # Indented, so that a customer's own line cannot pass for one of staff's.
        print(f"{message.at:%Y-%m-%d %H:%M} {message.role}:\n{indent(message.text, '  ')}")
    print("\nTraces (aftercart trace ID):")
    for turn in full.traces:
        print(f"  {turn.trace_id}  {', '.join(step.result for step in turn.steps if step.result) or '-'}")


@app.command()
def reply(
    context: typer.Context,
    ticket: IdArgument,
    text: str,
    by: ByOption = None,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Write to the customer."""
    with open_agent(*where(context, home, demo)) as agent:
        agent.reply(ticket, text, by=staff_name(by))
    print("Sent.")


@app.command("hand-back")
def hand_back(
    context: typer.Context,
    ticket: IdArgument,
    by: ByOption = None,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Close the ticket, so that the agent answers again."""
    with open_agent(*where(context, home, demo)) as agent:
        agent.hand_back(ticket, by=staff_name(by))
    print("Closed. The agent has the conversation again.")
