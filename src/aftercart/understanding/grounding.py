"""Checks what the LLM claims against the message and the customer's own orders."""

from aftercart.domain.words import describes
from aftercart.state.commands import Command, Confirm, Drop, Identify, Reading, Remark, Remember, Start, Update
from aftercart.understanding.context import Context
from aftercart.understanding.text import fold, tidy


def grounded(commands: list[Command], text: str, context: Context, local: Reading) -> list[Command] | None:
    """None if any command names an intent, order or item that neither the customer nor their orders did."""
    typed = fold(tidy(text))
    mistyped = any(order not in context.orders for order in _orders(list(local.commands)))
    for order in _orders(commands):
        # A number that is not theirs goes on, as typed, to be refused. It is never swapped for one that is.
        if order.lower() not in typed and (mistyped or context.own(order) is None):
            return None
        context.own(order)
    for command in commands:
        if isinstance(command, Start | Drop) and command.intent not in (None, *context.intents):
            return None
        if isinstance(command, Start | Update):
            for name in (*(pick.name for pick in command.slots.items), *command.slots.except_items):
                if not describes(name, text) and not context.holding(name):
                    return None
        if isinstance(command, Identify | Remember) and not all(fold(tidy(v)) in typed for v in _quoted(command)):
            return None
    commands = [_in_their_words(command, text, context) for command in commands]
    # The model may withhold a yes, but only the customer's own words can give one.
    said_yes = Confirm() in local.commands
    return [Remark(kind="agree") if isinstance(c, Confirm) and not said_yes else c for c in commands]


def _quoted(command: Identify | Remember) -> list[str]:
    return [value for name, value in command if isinstance(value, str) and name not in ("do", "language")]


def _in_their_words(command: Command, text: str, context: Context) -> Command:
    """Staff, the knowledge search and plug-ins get what the customer wrote, not the model's version of it."""
    if not isinstance(command, Start | Update):
        return command
    intent = command.intent if isinstance(command, Start) else context.task and context.task.intent
    wanted = intent in ("policy_question", *context.plugins) or (
        intent == "report_problem" and isinstance(command, Start)
    )
    quoted = command.slots.words if command.slots.words and command.slots.words in text else text[:1000]
    return command.model_copy(update={"slots": command.slots.model_copy(update={"words": quoted if wanted else ""})})


def _orders(commands: list[Command]) -> list[str]:
    named = [
        c.order if isinstance(c, Drop) else c.slots.order for c in commands if isinstance(c, Start | Update | Drop)
    ]
    return [order for order in named if order]
