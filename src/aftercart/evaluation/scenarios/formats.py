"""A file of scenarios."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from aftercart.domain.orders import Status
from aftercart.domain.values import Id, Keyword, Moment, Money, OrderId, Value
from aftercart.errors import InvalidInput
from aftercart.files import read_text, validate
from aftercart.state.turns import Awaiting
from aftercart.tools import identity, reads, shop_writes
from aftercart.tools.tool import Tool

MAX_CHARACTERS = 2**20
_CUT_SHORT = re.compile(r"[ \t]+#[^\s#]")

_Nothing = BeforeValidator(lambda value: None if value in ("~", "null", "Null", "NULL") else value)
_Listed = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Names = Annotated[tuple[Id, ...], _Listed, Field(max_length=50)]


def _a_tool(name: str) -> str:
    """Or a misspelt name under no_tools would always pass. A plug-in's have a dot."""
    ours = [
        it.name for module in (reads, shop_writes, identity) for it in vars(module).values() if isinstance(it, Tool)
    ]
    if name not in ours and "." not in name:
        raise ValueError(f"not one of the tools {', '.join(sorted(set(ours)))}")
    return name


_Tools = Annotated[tuple[Annotated[str, AfterValidator(_a_tool)], ...], _Listed, Field(max_length=50)]


class Step(Value):
    say: str | None = None
    staff: Annotated[Literal["approve", "reject", "receive"], Keyword] | None = None
    intent: _Names = ()
    tools: _Tools = ()
    no_tools: _Tools = ()
    awaiting: Annotated[Awaiting | None, _Nothing] = None
    has: _Names = ()
    lacks: _Names = ()

    @model_validator(mode="after")
    def _one_actor(self) -> Self:
        if (self.say is None) == (self.staff is None):
            raise ValueError("a step has either say or staff")
        return self


class Ending(Value):
    status: Status | None = None
    refunded: Money | None = None
    requests: _Names | None = None
    address: dict[str, str] = Field(default_factory=dict)
    items: dict[str, int] | None = None


class Scenario(Value):
    name: Id
    customer: Annotated[Id | None, _Nothing]
    """Required, so that a guest is never played by oversight."""
    steps: tuple[Step, ...] = Field(min_length=1, max_length=100)
    orders: dict[OrderId, Ending] = Field(default_factory=dict)
    reference: str = ""


class Suite(Value):
    snapshot: Path | None = None
    now: Moment | None = None
    scenarios: tuple[Scenario, ...] = Field(min_length=1, max_length=2000)


class _Loader(yaml.BaseLoader):
    """Every value stays text, or `say: yes` would be true and order 0123 would be 83."""

    def construct_scalar(self, node: yaml.ScalarNode) -> str:
        text, end = str(node.end_mark.buffer), node.end_mark.pointer or 0
        if _CUT_SHORT.match(text, end) and not node.style:
            problem = "put quotes around text that has a # in it, or the rest is a comment"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.end_mark)
        return super().construct_scalar(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        for key, count in Counter(str(key.value) for key, _ in node.value if key.id == "scalar").items():
            if count > 1:
                raise yaml.MarkedYAMLError(problem=f"the key {key!r} appears twice", problem_mark=node.start_mark)
        return super().construct_mapping(node, deep)


def read_suite(path: Path) -> Suite:
    if len(text := read_text(path)) > MAX_CHARACTERS:
        raise InvalidInput(f"{path} is longer than {MAX_CHARACTERS:,} characters. Split it into several files.")
    try:
        data = yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise InvalidInput(f"{path} is not valid YAML: {reason}") from error
    if not data:
        raise InvalidInput(f"{path} has no scenarios.")
    suite = validate(Suite, data if isinstance(data, dict) else {"scenarios": data}, path)
    for name, count in Counter(scenario.name for scenario in suite.scenarios).items():
        if count > 1:
            raise InvalidInput(f"{path} has {count} scenarios called {name!r}.")
    return suite.model_copy(update={"snapshot": suite.snapshot and path.parent / suite.snapshot})
