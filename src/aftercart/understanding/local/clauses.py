"""A message cut into clauses, each with the things it names and the part it plays."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from aftercart.domain.words import HAN
from aftercart.understanding.context import Context
from aftercart.understanding.local.consent import is_no, is_yes
from aftercart.understanding.model.classifier import Classifier, Scores
from aftercart.understanding.text import TAKEN, Mention, Message
from aftercart.understanding.words import pattern, says, table

MAX_CLAUSES = 16
_ABOUT_AN_ORDER = 0.05
_NOTHING_TO_DECLINE = 0.25

_BREAK = (
    rf"[,;!?\n]+|\.+(?= |$)| - |(?<=[{HAN}]) (?=[{HAN}])"
    r"|(?<!go ahead )(?=<<connector>>(?! (?:much|far|long|many)))"
)


@dataclass(eq=False)
class Clause:
    message: Message
    start: int
    end: int
    context: Context
    classifier: Classifier
    mentions: list[Mention] = field(init=False)

    def __post_init__(self) -> None:
        self.mentions = [m for m in self.message.within(self.start, self.end) if m.kind != "ignored"]

    @cached_property
    def words(self) -> str:
        """Without the things it names."""
        return self.message.free[self.start : self.end].strip()

    @cached_property
    def text(self) -> str:
        return self.message.low[self.start : self.end].strip()

    @cached_property
    def scores(self) -> Scores:
        masked = self.message.masked(self.start, self.end)
        scores = self.classifier.scores(pattern(r"^(?:<<connector>> ?)+(?=..)").sub("", masked).strip(" ,;"))
        # A message about one of the customer's orders is about the shop, whatever else it resembles.
        names_order = any(mention.kind == "order" and mention.value in self.context.orders for mention in self.mentions)
        if names_order or (self.context.in_hand and self.says("pronoun") and len(self.text) < 40):
            scores["out_of_scope"] *= _ABOUT_AN_ORDER
        if not (self.context.task or self.says("keep")):
            scores["decline"] *= _NOTHING_TO_DECLINE
        total = sum(scores.values())
        return {label: score / total for label, score in scores.items()}

    @cached_property
    def label(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def confidence(self) -> float:
        return self.scores[self.label]

    @cached_property
    def is_worded(self) -> bool:
        """False for a yes, a no, and a clause that only points: "the one with the tote", "sorry, I meant 1001"."""
        has_content = re.search(r"[^\W_]", pattern("<<filler>>").sub("", self.words)) is not None
        return has_content and not self.is_yes and not self.is_no

    @cached_property
    def is_yes(self) -> bool:
        return is_yes(self.text, self.context)

    @cached_property
    def is_no(self) -> bool:
        return is_no(self.text)

    def says(self, key: str) -> bool:
        return says(key, self.words)

    @cached_property
    def calls_off(self) -> str | None:
        """The intent whose verb is negated, or "any". "Why didn't you cancel" and 能不能取消 negate nothing."""
        gap = rf"(?:[ {TAKEN}]|<<before_verb>>){{0,80}}+"
        for intent in table("verbs"):
            for found in pattern(rf"(<<negator>>){gap}<<verbs.{intent}>>").finditer(self.words):
                asks_why = pattern(r"<<not_a_refusal>> ?$").search(self.words[: found.start()])
                if not asks_why and not re.search("(?:吗|么|行吗)\\W*$", self.words):
                    return intent
        if found_word := pattern("<<withdraw>>").search(self.words):
            rest = self.words[found_word.start() + 2 :]
            return next((i for i in reversed(table("verbs")) if i != "any" and says(f"verbs.{i}", rest)), "any")
        return None


def split(message: Message, context: Context, classifier: Classifier) -> list[Clause]:
    cuts = [0, *(found.end() for found in pattern(_BREAK).finditer(message.free)), len(message.free)]
    spans: list[tuple[int, int]] = []
    start = 0
    for end in cuts[1:]:
        # A connector by itself belongs to what follows it.
        if re.search(rf"[^\W_]|{TAKEN}", pattern("<<connector>>").sub("", message.free[start:end])):
            spans.append((start, end))
            start = end
    if len(spans) > MAX_CLAUSES:
        spans[MAX_CLAUSES - 1 :] = [(spans[MAX_CLAUSES - 1][0], spans[-1][1])]
    return [Clause(message, start, end, context, classifier) for start, end in spans]
