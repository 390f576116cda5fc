"""The cases that retraining must not make worse: a shop's own, and general ones that come with aftercart."""

import csv
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from rapidfuzz import fuzz, process

from aftercart.nodes.services import Services
from aftercart.state.commands import SMALL_TALK, Remark, Start
from aftercart.state.memory import Memory
from aftercart.understanding.context import Context
from aftercart.understanding.local.reader import read
from aftercart.understanding.local.sureness import served_alike
from aftercart.understanding.model.classifier import Classifier
from aftercart.understanding.model.examples import OVERRIDE, load_examples

_NEIGHBOURS, _ALIKE = 8, 60


class Case(NamedTuple):
    text: str
    accepted: frozenset[str]

    def passes(self, classifier: Classifier, services: Services) -> bool:
        """Read as the first message of a customer with no orders, so that the result depends on the words alone."""
        context = Context(Memory(), services.day_of(services.clock()), services.capabilities, plugins=services.plugins)
        commands = read(self.text, context, classifier).commands
        found = {command.intent for command in commands if isinstance(command, Start)}
        found = found or {_intent_of(command.kind) for command in commands if isinstance(command, Remark)}
        return bool(found) and found <= {alike for intent in self.accepted for alike in served_alike(intent)}


def intents_of(services: Services) -> list[str]:
    """Those that a label can give. A withdrawal comes from calling something off."""
    return [
        *(name for name in services.capabilities if name != "withdraw_request"),
        "smalltalk",
        "out_of_scope",
        "unclear",
    ]


def _intent_of(label: str) -> str:
    return "smalltalk" if label in SMALL_TALK else label


def general_cases() -> list[Case]:
    with (files(__package__) / "regression.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [Case(row["text"], frozenset(map(_intent_of, row["intent"].split("|")))) for row in rows]


def neighbours_of(texts: Sequence[str]) -> Iterator[Case]:
    """The built-in training examples that are worded most like these. They are what a wrong label breaks first."""
    labels = {it.text: it.label for it in load_examples() if not it.situation and it.label != OVERRIDE} if texts else {}
    known = list(labels)
    for text in texts:
        for alike, _, _ in process.extract(text, known, scorer=fuzz.ratio, limit=_NEIGHBOURS, score_cutoff=_ALIKE):
            yield Case(alike, frozenset([_intent_of(labels[alike])]))
