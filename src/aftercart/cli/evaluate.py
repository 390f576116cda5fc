"""`aftercart eval`: a shop's own scenarios, and outside yardsticks."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from aftercart.cli import scenarios
from aftercart.errors import InvalidInput

if TYPE_CHECKING:
    from aftercart.evaluation.tau2.shop import RetailShop


class _FilesFirst(TyperGroup):
    """`aftercart eval FILE` is short for `aftercart eval run FILE`."""

    def parse_args(self, context: Any, args: list[str]) -> list[str]:
        return super().parse_args(
            context, ["run", *args] if args and args[0] not in (*self.commands, "--help") else args
        )


app = typer.Typer(
    cls=_FilesFirst, help="Play scenarios on scratch copies: aftercart eval FILE.yaml", no_args_is_help=True
)
app.command("run")(scenarios.run)


@app.command()
def tau2(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds the retail domain's db.json and tasks.json.")],
    end_states: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check conformance with these, with no LLM.")
    ] = None,
    trials: Annotated[int, typer.Option(min=1, max=16, help="Runs of each task.")] = 1,
    task: Annotated[list[str] | None, typer.Option(help="Only this task id. May be repeated.")] = None,
    customer_model: Annotated[
        str | None, typer.Option(help="Plays the customer. AFTERCART_MODEL unless given.")
    ] = None,
) -> None:
    """tau2-bench retail, on scratch copies of its shop. Your own home is not touched."""
    from aftercart.evaluation.tau2.formats import read_database
    from aftercart.evaluation.tau2.shop import RetailShop

    database = read_database(folder)
    with TemporaryDirectory(prefix="aftercart-tau2-") as scratch:
        shop = RetailShop(database, Path(scratch))
        if end_states:
            _conform(shop, end_states, task)
        else:
            _simulate(shop, folder, task, trials, customer_model)


def _conform(shop: "RetailShop", path: Path, only: list[str] | None) -> None:
    from aftercart.evaluation.tau2.conformance import check
    from aftercart.evaluation.tau2.formats import read_end_states

    states = list(read_end_states(path))
    _check_ids(only, [state.task for state in states])
    states, failed = [state for state in states if not only or state.task in only], 0
    for state in states:
        if problems := check(shop, state):
            failed += 1
            print(f"FAIL task {state.task}: {'; '.join(problems)}", flush=True)
    print(f"{len(states) - failed} passed, {failed} failed")
    raise typer.Exit(bool(failed or not states))


def _simulate(shop: "RetailShop", folder: Path, only: list[str] | None, trials: int, model: str | None) -> None:
    from aftercart.evaluation.tau2.conformance import replay
    from aftercart.evaluation.tau2.formats import read_tasks
    from aftercart.evaluation.tau2.simulation import play, report
    from aftercart.llm.models import Models
    from aftercart.settings import Settings

    tasks, settings = read_tasks(folder), Settings()
    _check_ids(only, [task.id for task in tasks])
    if not (model := model or settings.model):
        raise InvalidInput(
            "A model must play the customer: set AFTERCART_MODEL or --customer-model. Or give --end-states."
        )
    customer, runs = Models(settings.model_copy(update={"model": model}), budget=None), []
    for task in (task for task in tasks if not only or task.id in only):
        expected, _ = replay(shop, task.evaluation_criteria.actions or [])
        runs.append([play(shop, task, expected, customer) for _ in range(trials)])
        for run in runs[-1]:
            print(f"{'FAIL' if run.problems else 'pass'} task {task.id}", *run.problems, sep="; ", flush=True)
    about = {"tasks": len(runs), "trials": trials, "agent_model": settings.model, "customer_model": model}
    print(json.dumps(about | {name: round(figure, 4) for name, figure in report(runs).items()}))


def _check_ids(wanted: list[str] | None, known: list[str]) -> None:
    if unknown := set(wanted or ()) - set(known):
        raise InvalidInput(f"There is no task {min(unknown)}.")
