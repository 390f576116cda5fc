"""The local tier reads every message. The LLM is asked only when that is not enough, and may fail harmlessly."""

import logging
from typing import TYPE_CHECKING

from aftercart.settings import Settings, load_endpoint
from aftercart.state.commands import MAX_COMMANDS, Identify, Reading
from aftercart.understanding.context import Context
from aftercart.understanding.grounding import grounded
from aftercart.understanding.local.reader import read
from aftercart.understanding.model.classifier import Classifier, load_classifier

if TYPE_CHECKING:
    from aftercart.understanding.llm import LlmReader

log = logging.getLogger(__name__)


class Tiers:
    def __init__(self, settings: Settings, plugins: tuple[str, ...] = ()) -> None:
        """`plugins` are the packages that have examples to add."""
        self._settings, self._plugins = settings, plugins
        self._llm: LlmReader | None = None
        if settings.model:
            from aftercart.understanding import llm  # a second to import, which a shop with no LLM need not pay

            self._llm = llm.LlmReader(settings.model, settings, load_endpoint())

    def classifier(self) -> Classifier:
        """Loaded on first use, so that staff commands never wait for it."""
        return load_classifier(self._settings.encoder, self._settings.cache_dir, self._plugins)

    def read_locally(self, text: str, context: Context) -> Reading:
        return read(text, context, self.classifier())

    def wants_llm(self, local: Reading) -> bool:
        return self._llm is not None and local.confidence < self._settings.local_confidence

    def read_with_llm(self, text: str, context: Context, local: Reading) -> Reading:
        assert self._llm is not None, "wants_llm is asked first"
        commands, usage = self._llm.read(text, context)
        if commands and (commands := grounded(commands, text, context, local)) is None:
            log.warning("The LLM named something that is not this customer's, so the local tier answered.")
        if commands is None:
            return local.model_copy(update={"usage": usage})
        # Contact details and codes are copied exactly by the local tier, whatever the model made of them.
        known = [command for command in local.commands if isinstance(command, Identify) and command not in commands]
        return Reading(
            commands=(*known, *commands)[:MAX_COMMANDS],
            by="llm",
            wondering=local.wondering,
            language=local.language,
            usage=usage,
        )
