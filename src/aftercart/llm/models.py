"""Asking the model for a role: a bounded retry, a breaker, the fallback endpoint, and then no answer."""

import logging
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from aftercart.llm.budget import Budget
from aftercart.llm.endpoint import Endpoint
from aftercart.llm.faults import MISCONFIGURED, Fault
from aftercart.llm.versions import Prompts
from aftercart.llm.wire import Completion, Prompt, Said, Tokens, tokens_in
from aftercart.settings import Price, Settings, load_connections
from aftercart.state.spending import Flag, Usage
from aftercart.state.trace import timed

log = logging.getLogger(__name__)

Role = Literal["understanding", "answering", "judging"]
T = TypeVar("T")

ATTEMPTS = 2
_WORTH_TRYING = 0.05
_FAIR_SHARE = 0.5
_LONGEST_WAIT = 5.0
_BACKOFF = (0.1, 0.4)
_ANSWERED = ("overflow", "cut_off", "malformed", "rejected")
"""The endpoint itself is well. One message can be rejected for what it says, and must not stop it for everybody."""
_AGAIN = "That answer was not in the required form. Answer again, briefly, in exactly that form."


@dataclass
class Meter:
    """What one step may spend, and what it has."""

    conversation: str
    deadline: float
    """In seconds since 1970, since it travels in the graph's state."""
    usage: Usage = field(default_factory=Usage)
    flags: tuple[Flag, ...] = ()
    prompts: Prompts = field(default_factory=Prompts)

    @property
    def left(self) -> float:
        return self.deadline - time.time()

    def flag(self, flag: Flag) -> None:
        self.flags = tuple(dict.fromkeys((*self.flags, flag)))


class Models:
    def __init__(self, settings: Settings, budget: Budget | None) -> None:
        self._settings, self._budget = settings, budget
        self._endpoints = [Endpoint(connection) for connection in load_connections(settings)]
        self._names: dict[Role, str | None] = {
            "understanding": settings.model,
            "answering": settings.answer_model or settings.model,
            "judging": settings.judge_model,
        }

    def deadline(self) -> float:
        """For a turn that starts now."""
        return time.time() + self._settings.turn_seconds

    def has(self, role: Role) -> bool:
        return self._names[role] is not None

    def is_up(self, role: Role, prompts: Prompts) -> bool:
        return any(not endpoint.breakers[model].is_resting for endpoint, model in self._routes(role, prompts))

    def ask(self, role: Role, prompt: Prompt, read: Callable[[Said], T], meter: Meter) -> T | None:
        """What `read` makes of the answer, or None. It raises ValueError for an answer that is not in form."""
        for endpoint, model in self._routes(role, meter.prompts):
            sending: Prompt | None = prompt
            for attempt in range(1, ATTEMPTS + 1):
                if sending is None or not self._may_spend(meter) or not endpoint.breakers[model].allows():
                    break
                try:
                    return self._attempt(role, endpoint, model, sending, read, meter, attempt)
                except Fault as fault:
                    self._report(fault, endpoint, model)
                    sending = self._next_try(fault, sending, meter) if attempt < ATTEMPTS else None
                    if sending is None and fault.retry_after:
                        endpoint.breakers[model].rest(fault.retry_after)
        if self.has(role) and "over_budget" not in meter.flags:
            meter.flag("llm_failed")
        return None

    def close(self) -> None:
        for endpoint in self._endpoints:
            endpoint.close()

    def _routes(self, role: Role, prompts: Prompts) -> list[tuple[Endpoint, str]]:
        tied = {"understanding": prompts.model, "answering": prompts.answer_model or prompts.model}
        name = tied.get(role) or self._names[role]
        return [(endpoint, endpoint.connection.model or name) for endpoint in self._endpoints] if name else []

    def _may_spend(self, meter: Meter) -> bool:
        if meter.left < _WORTH_TRYING:
            return False
        if not (allowed := self._budget is None or self._budget.allows(meter.conversation)):
            meter.flag("over_budget")
        return allowed

    def _attempt(
        self,
        role: Role,
        endpoint: Endpoint,
        model: str,
        prompt: Prompt,
        read: Callable[[Said], T],
        meter: Meter,
        attempt: int,
    ) -> T:
        breaker, completion = endpoint.breakers[model], None
        seconds = min(self._settings.llm_timeout_seconds, meter.left)
        had_its_time = seconds >= _FAIR_SHARE * min(self._settings.llm_timeout_seconds, self._settings.turn_seconds)
        with timed("llm", f"{role}: {model}", attempt) as step:
            try:
                completion = endpoint.complete(model, prompt, seconds)
                return _read(completion, read)
            except Fault as fault:
                step.result = fault.kind
                raise
            finally:
                if had_its_time or step.result != "timeout":
                    breaker.record(healthy=step.result in (None, *_ANSWERED))
                usage = self._usage(model, prompt, completion)
                meter.usage += usage
                step.decision = f"{usage.input_tokens} tokens in, {usage.output_tokens} out" if completion else None
                if self._budget:
                    self._budget.spend(meter.conversation, usage)

    def _next_try(self, fault: Fault, prompt: Prompt, meter: Meter) -> Prompt | None:
        if fault.kind == "overflow":
            return prompt.smaller() if prompt.smaller else None
        if fault.kind == "cut_off":
            return replace(prompt, max_tokens=prompt.max_tokens * 2)
        if fault.kind == "malformed":
            return replace(prompt, messages=[*prompt.messages, {"role": "user", "content": _AGAIN}])
        wait = fault.retry_after or random.uniform(*_BACKOFF)
        # An endpoint that has hung once is likely to use up the rest of the turn.
        if fault.kind in (*MISCONFIGURED, "timeout") or wait > min(_LONGEST_WAIT, meter.left / 2):
            return None
        time.sleep(wait)
        return prompt

    def _report(self, fault: Fault, endpoint: Endpoint, model: str) -> None:
        connection, code = endpoint.connection, {"code": f"llm_{fault.kind}"}
        if (advice := MISCONFIGURED.get(fault.kind)) is None:
            log.warning("The call to %s at %s failed: %s.", model, connection.host, fault.kind, extra=code)
            return
        if fault.kind in ("bad_key", "no_credit", "not_found"):
            endpoint.breakers[model].rest()
        log.error(
            "The model %s at %s cannot be used. %s",
            model,
            connection.host,
            advice.format_map(connection.names),
            extra=code,
        )

    def _usage(self, model: str, prompt: Prompt, completion: Completion | None) -> Usage:
        if completion is None:
            return Usage(model_calls=1)
        counted = completion.usage or Tokens()
        sent = counted.prompt_tokens or tokens_in([prompt.messages, prompt.tools])
        received = counted.completion_tokens or tokens_in(completion.choices[0].message.model_dump(exclude_none=True))
        usual = Price(input=self._settings.input_price, output=self._settings.output_price)
        price = self._settings.prices.get(model, usual)
        saved = 0 if price.cached is None else min(sent, counted.cached) * (price.input - price.cached)
        cost = (sent * price.input - saved + received * price.output) / 1e6
        return Usage(model_calls=1, input_tokens=sent, output_tokens=received, cost_usd=cost)


def _read(completion: Completion, read: Callable[[Said], T]) -> T:
    choice = completion.choices[0]
    if choice.finish_reason == "length":
        raise Fault("cut_off")
    if choice.finish_reason in ("insufficient_system_resource", "abort", "aborted", "error"):
        raise Fault("server_error")
    try:
        return read(choice.message)
    except (ValueError, RecursionError) as error:
        raise Fault("malformed") from error
