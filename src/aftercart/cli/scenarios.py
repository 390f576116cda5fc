"""`aftercart eval FILE`."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aftercart.cli.common import DEFAULT_HOME, DemoOption, HomeOption, JsonOption, print_json, print_table

if TYPE_CHECKING:
    from aftercart.evaluation.scenarios.runs import Run


def run(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Scenarios in YAML.")],
    against: Annotated[
        str | None, typer.Option(help="Also play them with this prompt version, or this folder of changed files.")
    ] = None,
    judge: Annotated[str | None, typer.Option(metavar="MODEL", help="Grades each conversation from 1 to 5.")] = None,
    min_pass: Annotated[float, typer.Option(min=0, max=1, help="Fail if a smaller share passes.")] = 1.0,
    min_grade: Annotated[float, typer.Option(min=1, max=5, help="Fail if one of the judge's means is lower.")] = 4.0,
    as_json: JsonOption = False,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Play your own scenarios, each on a scratch copy of the home. With --against, the thresholds are for that."""
    from aftercart.evaluation.scenarios.formats import read_suite
    from aftercart.evaluation.scenarios.runs import Run, play_all
    from aftercart.evaluation.scenarios.scratch import Configuration
    from aftercart.home import Home, open_for_trying
    from aftercart.llm.models import Models

    suites, runs = {path: read_suite(path) for path in files}, list[Run]()
    brings_orders = any(suite.snapshot for suite in suites.values()) and not demo
    with ExitStack() as opened:
        source = opened.enter_context(closing(Home(home) if brings_orders else open_for_trying(home, demo=demo)))
        current, judging = Configuration.of(source), {"model": judge, "judge_model": judge, "llm_timeout_seconds": 30}
        grader = (
            opened.enter_context(closing(Models(source.settings.model_copy(update=judging), None))) if judge else None
        )
        for configuration in (current, *([current.but(against, source)] if against else ())):
            runs.append(Run(configuration=configuration.name, scenarios=[]))
            for played in play_all(suites, source, configuration, grader):
                runs[-1].scenarios.append(played)
                title = (
                    f"{'FAIL' if played.problems else 'pass'} {f'[{configuration.name}] ' * bool(against)}{played.name}"
                )
                remarks = [*played.problems, *([f"judge: {played.grades.reason}"] if played.grades else ())]
                typer.echo("\n  ".join([title, *remarks]), err=as_json)
    shortfalls = runs[-1].shortfalls(min_pass, min_grade)
    if as_json:
        print_json({"passed": not shortfalls, "shortfalls": shortfalls, "runs": runs})
    else:
        _sum_up(runs, shortfalls)
    raise typer.Exit(bool(shortfalls))


def _sum_up(runs: list["Run"], shortfalls: list[str]) -> None:
    figures = [run.figures for run in runs]
    rows = [(name, *(f"{round(it[name], 4):,.10g}" if name in it else "-" for it in figures)) for name in figures[-1]]
    print()
    print_table(("", *(run.configuration for run in runs)), rows, numbers=True)
    for before, after in zip(runs[0].scenarios, runs[-1].scenarios, strict=True):
        if bool(before.problems) != bool(after.problems):
            print(f"{runs[-1].configuration} {'breaks' if after.problems else 'mends'}: {after.name}")
    print(f"Failed: {'; '.join(shortfalls)}." if shortfalls else "Passed.")
