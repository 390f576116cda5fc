"""One call to a model. Its answer is a claim to be checked, never an instruction."""

from pydantic import BaseModel, Field

from aftercart.llm.models import Meter, Models
from aftercart.llm.versions import Prompts
from aftercart.llm.wire import Prompt, opening
from aftercart.state.commands import MAX_COMMANDS, Command, Reading, Start
from aftercart.understanding.context import SWAPS, Context
from aftercart.understanding.summary import Detail, summarise
from aftercart.understanding.text import fold, tidy
from aftercart.understanding.words import says, says_a_change

_SHORT_BYTES = 160
_MAX_OUTPUT_TOKENS = 1000


class _Answer(BaseModel):
    commands: list[Command] = Field(min_length=1, max_length=MAX_COMMANDS)


def ask_llm(text: str, context: Context, local: Reading, models: Models, meter: Meter) -> list[Command] | None:
    """None if no endpoint gave valid commands in time."""
    prompt = _prompt(text, context, local, _detail(text, context, local), meter.prompts)
    return models.ask("understanding", prompt, lambda said: _Answer.model_validate(said.as_json()).commands, meter)


def _detail(text: str, context: Context, local: Reading) -> Detail:
    """A lookup does not pay for the instructions and the data that a change needs."""
    if context.proofs and not context.orders:
        return "lookup"
    intents = {command.intent for command in local.commands if isinstance(command, Start)}
    intents |= {context.task.intent} if context.task else set()
    low, is_long = fold(tidy(text)), len(text.encode()) > _SHORT_BYTES
    if is_long or intents & set(SWAPS) or says("verbs.exchange_items", low) or says("another_version", low):
        return "swap"
    return "change" if any(map(context.changes, intents)) or says_a_change(low) else "lookup"


def _prompt(
    text: str, context: Context, local: Reading, detail: Detail, prompts: Prompts, *, bare: bool = False
) -> Prompt:
    parts = {"core": True, "changes": detail != "lookup", "question": context.memory.asking, "guest": context.proofs}
    instructions = "\n".join(prompts.text(name) for name, needed in parts.items() if needed)
    summary = summarise(context, text, local, "bare" if bare else detail)
    smaller = None if bare else lambda: _prompt(text, context, local, detail, prompts, bare=True)
    return Prompt(opening(instructions, summary | {"message": text}), max_tokens=_MAX_OUTPUT_TOKENS, smaller=smaller)
