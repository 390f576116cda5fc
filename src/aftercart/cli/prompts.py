"""`aftercart prompts`: versions of what the LLM is told."""

from typing import Annotated

import typer

from aftercart.cli.common import DEFAULT_HOME, ByOption, DemoOption, HomeOption, open_agent, staff_name, where

app = typer.Typer(help="List the prompt versions, write one, release it to some customers, or roll it back.")


@app.callback(invoke_without_command=True)
def list_versions(context: typer.Context, demo: DemoOption = False, home: HomeOption = DEFAULT_HOME) -> None:
    context.obj = (home, demo)
    if context.invoked_subcommand:
        return
    with open_agent(home, demo) as agent:
        *ours, builtin = agent.prompts.versions()
    for version in ours:
        state = f"{version.percent}%" if version.percent else "rolled back" if version.released else "draft"
        print(f"{version.name}  {state}  {version.model or ''}".strip())
    print(f"{builtin.name}  everybody{' else' * bool(ours)}  {builtin.model or 'no model is set'}")


@app.command()
def new(
    context: typer.Context,
    name: str,
    model: Annotated[str | None, typer.Option(help="The model that it is for. Today's unless given.")] = None,
    like: Annotated[str, typer.Option(help="The released version to begin from.")] = "builtin",
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Make a folder of prompt files to edit."""
    with open_agent(*where(context, home, demo)) as agent:
        folder = agent.prompts.new(name, model=model, like=like)
    print(f"Edit the files in {folder}, then: aftercart prompts release {name} --percent 10")


@app.command()
def release(
    context: typer.Context,
    name: str,
    percent: Annotated[int, typer.Option(min=1, max=100, help="Of customers, always the same ones.")],
    by: ByOption = None,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Give a version to a share of new conversations, or change its share."""
    with open_agent(*where(context, home, demo)) as agent:
        agent.prompts.release(name, percent, by=staff_name(by))
    print(f"New conversations of {percent}% of customers now get {name}.")


@app.command()
def rollback(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="The newest in use unless given.")] = None,
    by: ByOption = None,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Give a version to no new conversation."""
    with open_agent(*where(context, home, demo)) as agent:
        print(f"No new conversation gets {agent.prompts.roll_back(name, by=staff_name(by))}.")
