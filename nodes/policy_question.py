"""Steps of `policy_question`."""

from typing import Literal

from aftercart.nodes.services import Changes, Services
from aftercart.state.outcomes import Outcome
from aftercart.state.tasks import QuestionState


def search_knowledge(state: QuestionState, services: Services) -> Changes:
    return {"passage": services.knowledge().answer(state.words, state.language), "outcome": None}


def route_found(state: QuestionState) -> Literal["a good passage", "nothing good enough"]:
    return "a good passage" if state.passage else "nothing good enough"


def quote_passage(state: QuestionState, services: Services) -> Changes:
    assert state.passage is not None, "route_found comes first"
    facts = state.passage | {"translated": state.passage["language"] != state.language}
    return {"outcome": Outcome(status="done", code="policy_answer", facts=facts)}


def admit_not_knowing(state: QuestionState, services: Services) -> Changes:
    return {"outcome": Outcome(status="refused", code="no_answer", offers_staff=True)}
