"""One call to an OpenAI-compatible endpoint. Its answer is a claim to be checked, never an instruction."""

import json
import logging
from importlib.resources import files
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.utils.json import parse_json_markdown
from langchain_openai import ChatOpenAI
from openai import OpenAIError
from pydantic import BaseModel, Field, SecretStr

from aftercart.breaker import Breaker
from aftercart.settings import Endpoint, Settings
from aftercart.state.commands import MAX_COMMANDS, Command, Usage
from aftercart.understanding.context import Context
from aftercart.understanding.summary import summarise

log = logging.getLogger(__name__)

MAX_OUTPUT_TOKENS = 800


class _Answer(BaseModel):
    commands: list[Command] = Field(min_length=1, max_length=MAX_COMMANDS)


def chat_model(model: str, settings: Settings, endpoint: Endpoint, retries: int = 0, **options: Any) -> ChatOpenAI:
    return ChatOpenAI(
        model=model,
        api_key=endpoint.api_key or SecretStr("none"),
        base_url=endpoint.base_url and str(endpoint.base_url),
        temperature=0,
        timeout=settings.llm_timeout_seconds,
        max_retries=retries,
        max_completion_tokens=MAX_OUTPUT_TOKENS,
        use_responses_api=False,
        disable_streaming=True,
        # Keeps the model's JSON out of Studio's chat.
        tags=["nostream"],
        **options,
    )


class LlmReader:
    def __init__(self, model: str, settings: Settings, endpoint: Endpoint) -> None:
        self._settings, self._breaker = settings, Breaker(failures=3)
        self._prompt = SystemMessage((files(__package__) / "prompt.md").read_text(encoding="utf-8"))
        # JSON mode with our own validation: some endpoints reject a schema, and others ignore a forced tool.
        self._model = chat_model(model, settings, endpoint, extra_body={"response_format": {"type": "json_object"}})

    def read(self, text: str, context: Context) -> tuple[list[Command] | None, Usage]:
        """No commands if the endpoint failed or its answer was not valid."""
        if not self._breaker.allows():
            return None, Usage()
        data = json.dumps(summarise(context) | {"message": text}, ensure_ascii=False, separators=(",", ":"))
        try:
            answer = self._model.invoke([self._prompt, HumanMessage(data)])
        # A 200 that is not a completion, such as a proxy's page, surfaces as one of the built-in errors.
        except (OpenAIError, ValueError, TypeError, KeyError, IndexError, AttributeError) as error:
            self._breaker.record(healthy=False)
            status = getattr(error, "status_code", None)
            log.warning(
                "The LLM call failed (%s%s), so the local tier answered.",
                type(error).__name__,
                f", HTTP {status}" if status else "",
            )
            return None, Usage(model_calls=1)
        self._breaker.record(healthy=True)
        usage = self._usage(dict(answer.usage_metadata or {}))
        try:
            # The strict parser, since the default would complete a cut-off answer into a different one.
            return _Answer.model_validate(
                _without_nulls(parse_json_markdown(answer.text, parser=json.loads))
            ).commands, usage
        except (ValueError, RecursionError):
            log.warning("The LLM's answer was not valid commands, so the local tier answered.")
            return None, usage

    def _usage(self, tokens: dict[str, Any]) -> Usage:
        sent, received = tokens.get("input_tokens", 0), tokens.get("output_tokens", 0)
        cost = (sent * self._settings.input_price + received * self._settings.output_price) / 1e6
        return Usage(model_calls=1, input_tokens=sent, output_tokens=received, cost_usd=cost)


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [_without_nulls(inner) for inner in value] if isinstance(value, list) else value
