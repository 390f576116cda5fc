"""A message as commands, with how sure the local tier is of them."""

import re
from dataclasses import replace
from typing import cast, get_args

from aftercart.domain.words import is_han
from aftercart.state.commands import (
    MAX_COMMANDS,
    Choose,
    Command,
    Confirm,
    Decline,
    Reading,
    Remark,
    RemarkKind,
    Start,
    Update,
)
from aftercart.state.slots import Slots
from aftercart.understanding.addresses.followups import bare_name
from aftercart.understanding.context import LOOKUPS, SWAPS, WITH_ITEMS, Context
from aftercart.understanding.local.aftermath import in_the_aftermath
from aftercart.understanding.local.answerable import is_about_the_rules
from aftercart.understanding.local.answers import in_reply_to, with_yes_or_no
from aftercart.understanding.local.clauses import Clause, split
from aftercart.understanding.local.consent import could_mean_either, is_no, is_yes
from aftercart.understanding.local.descriptions import option_chosen
from aftercart.understanding.local.details import supplies_detail
from aftercart.understanding.local.evidence import asks_for_nothing, likeliest_intent, wants_fewer, wants_more
from aftercart.understanding.local.personal import find_facts, find_identity
from aftercart.understanding.local.refusals import drops, items_spared, refuses, share_mentions
from aftercart.understanding.local.requests import ORDERS, Request, find_requests, joined
from aftercart.understanding.local.scan import scan
from aftercart.understanding.local.targets import slots_of
from aftercart.understanding.model.classifier import Classifier
from aftercart.understanding.text import Message
from aftercart.understanding.words import pattern, says

UNSURE = 0.5
_NO_IDEA = 0.35
_LONG_MESSAGE = 240


def read(text: str, context: Context, classifier: Classifier) -> Reading:
    identity, rest = find_identity(text, context) if context.proofs else (None, text)
    facts, rest = find_facts(rest) if not context.asks("address", "words") else (None, rest)
    if not (personal := tuple(filter(None, (identity, facts)))):
        return _read(text, context, classifier)
    reading = _read(rest, context, classifier)
    # A yes must be the whole message, and what is left around a name or an address is not a remark of its own.
    commands = tuple(command for command in reading.commands if not isinstance(command, Confirm | Remark))
    language = (
        facts.language
        if facts and facts.language
        else reading.language or Message(text).language()
        if rest or facts
        else None
    )
    return Reading(
        commands=(*personal, *commands)[:MAX_COMMANDS],
        confidence=reading.confidence if commands else 1.0,
        language=language,
    )


def _read(text: str, context: Context, classifier: Classifier) -> Reading:
    message = Message(text)
    if plain := _plain_reply(message.low, context):
        # A short English yes or no does not change the language of a Chinese conversation.
        return Reading(commands=(plain,), language="zh" if message.language() == "zh" else None)
    scan(message, context, classifier)
    clauses = split(message, context, classifier)
    if not clauses:
        return Reading(commands=(Remark(kind="unclear"),))
    whole = clauses[0] if len(clauses) == 1 else Clause(message, 0, len(message.low), context, classifier)
    commands, confidence = _commands(clauses, whole, context)
    if is_about_the_rules(commands, whole, context):
        commands, confidence = [Start(intent="policy_question", slots=Slots(words=message.raw[:1000]))], UNSURE
    unread_number = re.search(r"\d{2}", message.free) is not None
    if says("condition", message.free) or len(text) > _LONG_MESSAGE or unread_number:
        confidence = min(confidence, UNSURE)
    return Reading(
        commands=tuple(commands[:MAX_COMMANDS]),
        confidence=confidence,
        language=message.language(),
        wondering=says("wondering", message.free),
    )


def _plain_reply(text: str, context: Context) -> Command | None:
    task = context.task
    if option := option_chosen(text, context):
        return Choose(option=option)
    aborts = task is not None and pattern(r"<<abort>>[.! ]*").fullmatch(text)
    # In Chinese chat "1" is a nod, not a quantity.
    nods = text == "1" and context.asks("confirmation") and context.memory.language == "zh"
    if (
        nods
        or could_mean_either(text, context)
        or (aborts and context.question and context.question.kind in ("cancel", "cancel_items", "withdraw"))
    ):
        return Remark(kind="agree")
    if is_no(text, context) or (aborts and task and task.intent != "cancel_order"):
        return Decline()
    return Confirm() if is_yes(text, context) else None


def _commands(clauses: list[Clause], whole: Clause, context: Context) -> tuple[list[Command], float]:
    moves_on = any(clause.label in LOOKUPS and clause.confidence >= 0.8 for clause in clauses[1:])
    if context.waiting and not context.task and clauses[0].says("forget") and whole.mentions and not moves_on:
        return drops([whole], [], context), UNSURE
    if special := in_the_aftermath(whole, context):
        return special, UNSURE
    requests, refusals = _requests(clauses, whole, context)
    if kind := _cannot_be_done(whole, requests, context):
        return [Remark(kind=kind)], UNSURE
    commands = drops(refusals, requests, context)
    task = None if commands else context.task
    for request in requests:
        if task:
            commands += in_reply_to(task, request, context)
        else:
            commands += [Start(intent=request.intent, slots=s) for s in slots_of(request, context, answering=False)]
    if task:
        commands = with_yes_or_no(task, commands, clauses, requests, context)
    if not commands:
        return _remark(whole, context)
    doubts = [request.confidence for request in requests] + [c.confidence for c in refusals if not c.calls_off]
    return commands, min(doubts, default=1.0)


def _cannot_be_done(whole: Clause, requests: list[Request], context: Context) -> RemarkKind | None:
    if any(request.intent == "change_payment" for request in requests) and says("split", whole.text):
        return "split_payment"
    return "add_items" if wants_more(whole, requests, context) else None


def _requests(clauses: list[Clause], whole: Clause, context: Context) -> tuple[list[Request], list[Clause]]:
    """What is asked for, and the clauses that call something off."""
    refusals = [clause for clause in clauses if refuses(clause)]
    rest = [clause for clause in clauses if clause not in refusals]
    requests = find_requests(rest, None if refusals else whole, context)
    if any(map(asks_for_nothing, requests)):
        rest = [clause for clause in rest if not any(map(clause.says, ("person", "packaging", "all_is_well")))]
        requests = [request for request in find_requests(rest, None, context) if not asks_for_nothing(request)]
    if refusals:
        # What is said around a refusal explains it, and must not start the same thing again.
        requests = [r for r in requests if r.outright or r.mentions or r.says("verbs.any") or _is_lookup(r, context)]
    for request in requests:
        share_mentions(refusals, request, context)
        request.intent = likeliest_intent(request, context)
    requests = joined(requests)
    # "No wait, red" sounds like a refusal and is a correction. Only a negated verb outweighs the detail.
    answer = supplies_detail([clause for clause in clauses if not clause.calls_off], context)
    if answer and not any(_is_another_matter(request, answer, context) for request in requests):
        requests, refusals = [answer], [clause for clause in refusals if clause.calls_off not in (None, "any", *SWAPS)]
    if not requests and (implied := _implied(rest, refusals, whole, context)):
        requests = [implied]
    return requests, refusals


def _is_lookup(request: Request, context: Context) -> bool:
    return not context.changes(request.intent) and request.confidence >= (0.6 if request.intent in LOOKUPS else 0.9)


def _is_another_matter(request: Request, answer: Request, context: Context) -> bool:
    """ "Do you take PayPal?" and "return the blue mug" name a method and a colour, and answer nothing."""
    if request.intent == answer.intent or {request.intent, answer.intent} <= set(SWAPS):
        return False
    if request.intent == "change_payment" and answer.intent in WITH_ITEMS and not request.names(*ORDERS):
        return False
    if context.asks("reason") and request.intent in (*WITH_ITEMS, "cancel_order") and not request.mentions:
        return False
    asks = any(clause.is_hedged for clause in request.clauses) and request.intent != "open_question"
    return request.outright or (
        request.confidence >= 0.8 and (asks or request.intent in (*LOOKUPS, "human_agent", "report_problem"))
    )


def _implied(clauses: list[Clause], refusals: list[Clause], whole: Clause, context: Context) -> Request | None:
    """No clause asks for anything, but something is named: an answer, a correction, or "and 4423?"."""
    task, last_intent = context.task, context.memory.last_intent
    points = not any(clause.is_worded for clause in clauses)
    clauses = clauses or [replace(whole, end=0)]  # all of it was a refusal
    request = Request("order_status", 1.0 if points else UNSURE, clauses, [m for c in clauses for m in c.mentions])
    for mention in items_spared(refusals, context):
        mention.excluded = True
        request.mentions.append(mention)
    if not any(clause.calls_off for clause in refusals) and wants_fewer(request, context):
        return replace(request, intent="cancel_order")
    answers = task is not None and whole.label not in ("hesitate", "decline", "goodbye")
    # A number in a message about something else, such as a flight, is no order.
    names_own = request.names("address") or any(
        mention.value in context.orders or whole.label != "out_of_scope" for mention in request.names("order")
    )
    if not request.mentions or not (points or (not refusals and (answers or names_own))):
        return None
    corrects = request.says("correction") or any(clause.is_no for clause in clauses)
    if (
        task
        and corrects
        and {mention.kind for mention in request.mentions} == {"whole"}
        and task.intent not in (*WITH_ITEMS, "cancel_order")
    ):
        return None  # "no to both"
    if request.names("address") and not (task and task.intent in context.plugins):
        request.intent = "change_address"
    elif task:
        request.intent = task.intent
    elif not request.names(*ORDERS, "item") and not (request.names("whole") and context.memory.listed):
        return None
    elif refusals and corrects and refusals[0].calls_off in context.capabilities:
        request.intent = refusals[0].calls_off or request.intent
    elif last_intent and points:
        again = (corrects or request.says("additive")) and not request.says("question")
        again = again or (context.memory.refused and request.says("what_about"))
        request.intent = last_intent if again or not context.changes(last_intent) else request.intent
    return request


def _remark(whole: Clause, context: Context) -> tuple[list[Command], float]:
    label, confidence = whole.label, whole.confidence
    vague = label in ("unclear", "remark", "agree") or label not in get_args(RemarkKind)
    wants_name = context.question is not None and "name" in context.question.missing and not says("hello", whole.text)
    if (vague or wants_name or label == "out_of_scope" or confidence < 0.8) and (
        patch := bare_name(whole.message, context)
    ):
        return [Update(slots=Slots(address=patch))], UNSURE
    kind = cast("RemarkKind", label) if label in get_args(RemarkKind) and confidence >= _NO_IDEA else "unclear"
    if whole.says("pause") and kind in ("hesitate", "agree", "remark", "unclear"):
        kind = "pause"
    elif whole.says("resume") and context.question:
        kind = "remark"
    elif kind == "out_of_scope" and (
        len(whole.text) < 6 or (not whole.classifier.words & set(whole.text.split()) and not is_han(whole.text))
    ):
        kind = "unclear"
    return [Remark(kind=kind)], min(confidence, UNSURE) if vague else confidence
