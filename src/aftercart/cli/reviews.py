"""`aftercart reviews`: the review queue, and learning from it."""

import json
from typing import Annotated, Any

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

app = typer.Typer(help="List the turns that wait for review, label one, retrain, or export the labels.")

_LISTED = 50
_CAUSES = "misunderstood, missing_knowledge, policy, wording, shop_or_model_fault or nothing_wrong."


@app.callback(invoke_without_command=True)
def list_waiting(
    context: typer.Context, as_json: JsonOption = False, demo: DemoOption = False, home: HomeOption = DEFAULT_HOME
) -> None:
    context.obj = (home, demo)
    if context.invoked_subcommand:
        return
    with open_agent(home, demo) as agent:
        waiting = agent.reviews.waiting(None if as_json else _LISTED)
        if as_json:
            print_json(waiting)
            return
        for review in waiting:
            print(f"{review.trace_id}  {review.intent}: {', '.join(review.reasons)}")
            for entry in agent.home.services.conversations.said_in(review.conversation, review.trace_id):
                print(f"  {entry.message.role}: {' '.join(entry.message.text.split())[:200]}")
    print("\nNext: aftercart reviews label ID INTENT --cause CAUSE" if waiting else "Nothing waits for review.")


@app.command()
def label(
    context: typer.Context,
    trace: IdArgument,
    intent: Annotated[str, typer.Argument(help="What the customer was asking for.")],
    cause: Annotated[str, typer.Option(help=_CAUSES)] = "misunderstood",
    example: Annotated[str | None, typer.Option(help='In place of the message\'s own words. "" for none.')] = None,
    by: ByOption = None,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Give a turn its right intent and the cause."""
    given: Any = cause
    with open_agent(*where(context, home, demo)) as agent:
        review = agent.reviews.label(trace, intent, given, by=staff_name(by), example=example)
    print(f"Saved, with the example: {review.example}" if review.example else "Saved, with no training example.")


@app.command()
def retrain(context: typer.Context, demo: DemoOption = False, home: HomeOption = DEFAULT_HOME) -> None:
    """Learn from the labels. Fails, and changes nothing, if the regression set would get worse."""
    with open_agent(*where(context, home, demo)) as agent:
        result = agent.reviews.retrain()
    print(result.summary)
    raise typer.Exit(not result.kept)


@app.command()
def export(context: typer.Context, demo: DemoOption = False, home: HomeOption = DEFAULT_HOME) -> None:
    """Print the labelled examples as JSON Lines."""
    with open_agent(*where(context, home, demo)) as agent:
        for example in agent.reviews.export():
            print(json.dumps(example, ensure_ascii=False))
