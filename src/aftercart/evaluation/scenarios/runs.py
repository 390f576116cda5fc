"""Every scenario under one configuration, summed up and held to thresholds."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from pydantic import BaseModel, computed_field

from aftercart.evaluation.scenarios.formats import Suite
from aftercart.evaluation.scenarios.playing import QUALITIES, Played, play
from aftercart.evaluation.scenarios.scratch import Configuration, Scratch
from aftercart.home import Home
from aftercart.llm.models import Models
from aftercart.state.spending import Usage


class Run(BaseModel):
    configuration: str
    scenarios: list[Played]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def figures(self) -> dict[str, float]:
        usage, grades = (
            sum((it.usage for it in self.scenarios), Usage()),
            [it.grades for it in self.scenarios if it.grades],
        )
        found = {
            "pass_rate": fmean(not played.problems for played in self.scenarios),
            "ms_a_turn": round(sum(it.ms for it in self.scenarios) / (sum(it.turns for it in self.scenarios) or 1), 1),
        }
        return found | dict(usage) | {name: fmean(getattr(it, name) for it in grades) for name in QUALITIES if grades}

    def shortfalls(self, min_pass: float, min_grade: float) -> list[str]:
        figures, least = self.figures, {"pass_rate": min_pass} | dict.fromkeys(QUALITIES, min_grade)
        return [
            f"{name} is {figures[name]:.3g}, under {at:g}" for name, at in least.items() if figures.get(name, at) < at
        ]


def play_all(
    suites: Mapping[Path, Suite], home: Home, configuration: Configuration, judge: Models | None
) -> Iterator[Played]:
    for path, suite in suites.items():
        with TemporaryDirectory(prefix="aftercart-eval-") as folder:
            scratch = Scratch(Path(folder), home, suite, configuration)
            for scenario in suite.scenarios:
                with scratch.agent() as (agent, inbox):
                    agent.home.services.tiers.classifier()  # or the first configuration would look the slower
                    played = play(scenario, agent, inbox, judge)
                yield played.model_copy(update={"name": f"{path}: {played.name}"}) if len(suites) > 1 else played
