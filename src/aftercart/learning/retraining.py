"""Fit the shop's labels, try the result on the regression set, and keep it only if that is no worse."""

from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz

from aftercart.domain.values import Value
from aftercart.learning.regression import Case, general_cases, intents_of, neighbours_of
from aftercart.nodes.services import Services
from aftercart.store.reviews import Review
from aftercart.understanding.model.classifier import Classifier
from aftercart.understanding.model.examples import as_trained
from aftercart.understanding.model.lessons import Lesson

MAX_EXAMPLES = 2000
_ROUNDS = 5
_SHOWN = 10


class Score(Value):
    cases: int
    before: int
    after: int


class Retraining(Value):
    kept: bool
    own: Score
    general: Score
    left_out: dict[str, str]
    """Each example that did harm, with a general case that it broke."""
    still_wrong: tuple[str, ...]
    """The examples that are misread even so. Rules outweigh the classifier on these."""

    @property
    def summary(self) -> str:
        if not self.own.cases:
            return "There are no labelled examples to learn from."
        scores = (("your cases", self.own), ("general cases", self.general))
        figures = ", ".join(f"{name} {it.before} → {it.after} of {it.cases}" for name, it in scores)
        lines = [f"Kept: {figures}." if self.kept else f"Not kept, so nothing has changed: {figures}."]
        lines += [f'Left out "{text}": it would break "{case}".' for text, case in self.left_out.items()][:_SHOWN]
        lines += [f'Still misread, so try a shorter example: "{text}"' for text in self.still_wrong[:_SHOWN]]
        return "\n".join(lines)


def retrain(services: Services) -> Retraining:
    """One bad label must not hold up the good ones, so whichever breaks a general case is left out."""
    reviews, shared = _examples(services), services.tiers.shared_classifier().remembering()
    labels = {text: (review.label or "").replace("smalltalk", "remark") for text, review in reviews.items()}
    own = [Case(text, frozenset([review.label or ""])) for text, review in reviews.items()]
    lessons = shared.lessons_from(labels)
    general = list({*general_cases(), *neighbours_of([it.text for it in lessons if it.weights])}) if labels else []

    def passing(these: Sequence[Lesson]) -> set[Case]:
        classifier = shared.taught([lesson for lesson in these if lesson.weights])
        return {case for case in (*own, *general) if case.passes(classifier, services)}

    before, after, left_out = passing(services.tiers.lessons()), passing(lessons), dict[str, str]()
    for _ in range(_ROUNDS):
        if not (blamed := _to_blame(sorted(before.intersection(general) - after), lessons, shared)):
            break
        left_out |= blamed
        after = passing(lessons := shared.lessons_from({it: labels[it] for it in labels if it not in left_out}))
    own_score, general_score = (
        Score(cases=len(cases), before=len(before.intersection(cases)), after=len(after.intersection(cases)))
        for cases in (own, general)
    )
    if kept := all(score.after >= score.before for score in (own_score, general_score)):
        services.reviews.learn({reviews[lesson.text]: lesson.weights for lesson in lessons}, services.clock())
    wrong = tuple(case.text for case in own if case not in after and case.text not in left_out)
    return Retraining(kept=kept, own=own_score, general=general_score, left_out=left_out, still_wrong=wrong)


def _examples(services: Services) -> Mapping[str, Review]:
    """The newest label of each sentence."""
    newest: dict[str, Review] = {}
    for review in services.reviews.labelled():
        if review.example and review.label in intents_of(services) and len(newest) < MAX_EXAMPLES:
            newest.setdefault(as_trained(review.example), review)
    return newest


def _to_blame(broken: Sequence[Case], lessons: Sequence[Lesson], shared: Classifier) -> dict[str, str]:
    """For each case, the likest lesson that pulls it towards another label."""
    blamed: dict[str, str] = {}
    for case in broken:
        text, suspects = as_trained(case.text), [it.text for it in lessons if it.weights.keys() - case.accepted]
        meanings = dict(zip(suspects, shared.similarities(text, suspects), strict=True))
        likeness = {suspect: meaning + fuzz.ratio(text, suspect) / 100 for suspect, meaning in meanings.items()}
        if likeness:
            blamed.setdefault(max(likeness, key=likeness.__getitem__), case.text)
    return blamed
