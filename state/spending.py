"""What a turn spent on models, and what about it deserves a second look."""

from typing import Literal

from aftercart.domain.values import Value

Flag = Literal[
    "override_attempt",
    "card_number",
    "llm_failed",
    "over_budget",
    "ungrounded",
    "text_withheld",
    "off_topic",
    "repeated_tool",
    "loop_limit",
    "low_confidence",
    "loop",
    "tool_failed",
]


class Usage(Value):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in self})
