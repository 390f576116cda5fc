"""An answer in the customer's language, where quoting a passage would not do."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from aftercart.answering.checks import objection, plain
from aftercart.answering.evidence import Evidence
from aftercart.answering.vetting import Relatedness, passes_review
from aftercart.llm.models import Meter, Models
from aftercart.llm.wire import Prompt, opening


class _Written(BaseModel):
    answer: str = ""
    passage: int = 0


def write_answer(
    question: str, language: str, passages: Sequence[dict[str, Any]], related: Relatedness, models: Models, meter: Meter
) -> dict[str, Any] | None:
    """The passage that was used, with the checked answer as its text."""

    def prompt(shown: int) -> Prompt:
        numbered = {number: passage["text"] for number, passage in enumerate(passages[:shown], 1)}
        data = {"passages": numbered, "language": language, "question": question}
        smaller = (lambda: prompt(1)) if shown > 1 else None
        return Prompt(opening(meter.prompts.text("policy_question"), data), max_tokens=400, smaller=smaller)

    written = models.ask(
        "answering", prompt(len(passages)), lambda said: _Written.model_validate(said.as_json()), meter
    )
    if written is None or not written.answer.strip():
        return None
    text, cited = plain(written.answer), passages[written.passage - 1 : written.passage] if written.passage > 0 else []
    data = [{"passage": passage["text"]} for passage in cited]
    if not cited or objection(text, Evidence(data)):
        meter.flag("text_withheld")
        return None
    return (
        cited[0] | {"text": text, "language": language}
        if passes_review(question, text, data, related, models, meter)
        else None
    )
