"""Which clauses are requests, and which only lend them an order, an item or a reason."""

from dataclasses import dataclass, field
from itertools import pairwise

from aftercart.understanding.context import Context
from aftercart.understanding.local.clauses import Clause
from aftercart.understanding.text import Kind, Mention

_A_GUESS = 0.3
_A_REQUEST = 0.5
_A_SECOND_REQUEST = 0.7

ORDERS: tuple[Kind, ...] = ("order", "described", "every")


@dataclass
class Request:
    intent: str
    confidence: float
    clauses: list[Clause]
    mentions: list[Mention] = field(default_factory=list)

    def says(self, key: str) -> bool:
        return any(clause.says(key) for clause in self.clauses)

    def names(self, *kinds: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind in kinds and not mention.excluded]

    @property
    def outright(self) -> bool:
        """Whether it uses the change's own verb, which outweighs the story told around it."""
        return self.says(f"verbs.{self.intent}")


def find_requests(clauses: list[Clause], whole: Clause | None, context: Context) -> list[Request]:
    """`whole` is the message as one clause, which sees what single clauses cannot. None if part of it is negated."""
    worded = [clause for clause in clauses if clause.is_worded]
    least = _A_REQUEST if len(worded) > 1 or context.question else _A_GUESS
    found = [
        Request(clause.label, clause.confidence, [clause], list(clause.mentions))
        for clause in worded
        if clause.label in context.intents and clause.confidence >= least and not clause.stands_by_request
    ]
    nothing_named = not any(clause.mentions for clause in clauses) and not context.question
    if not (len(worded) > 1 or (not found and (worded or nothing_named))):
        whole = None
    if whole and whole.label == "out_of_scope" and whole.confidence > _A_REQUEST:
        found = [request for request in found if request.outright and request.confidence > whole.confidence]
    if whole and not found and whole.label in context.intents:
        sure = whole.confidence >= (_A_REQUEST if context.question or not worded else _A_GUESS)
        return [Request(whole.label, whole.confidence, clauses, [m for c in clauses for m in c.mentions])] * sure
    requests: list[Request] = []
    for request in found:
        if requests and _is_same(requests[-1], request, context):
            requests[-1] = _merged(requests[-1], request, whole, context)
        else:
            requests.append(request)
    if whole and len(requests) == 1:
        _weigh(requests[0], whole, context)
    if requests:
        _lend(clauses, requests)
    return requests


def _is_same(earlier: Request, later: Request, context: Context) -> bool:
    """ "It hasn't shipped, so cancel it" is one request. "Cancel it, and where is 1002?" is two."""
    named = [request.names("order", "item") for request in (earlier, later)]
    targets = [{getattr(mention.value, "name", mention.value) for mention in mentions} for mentions in named]
    same_kind = {mention.kind for mention in named[0]} & {mention.kind for mention in named[1]}
    sure = min(earlier.confidence, later.confidence) >= _A_SECOND_REQUEST
    differ = earlier.intent != later.intent
    if all(named) and not targets[0] & targets[1] and (same_kind or later.says("additive") or (differ and sure)):
        return False
    if not differ or not sure or later.says("correction"):
        return True
    changes = [context.changes(request.intent) for request in (earlier, later)]
    asks_more = changes == [True, False] and later.says("question")
    adds = later.says("additive") and any(changes) and "report_problem" not in (earlier.intent, later.intent)
    return not (asks_more or adds or "human_agent" in (earlier.intent, later.intent))


def _merged(earlier: Request, later: Request, whole: Clause | None, context: Context) -> Request:
    def strength(request: Request) -> tuple[bool, bool, float]:
        changes = context.changes(request.intent)
        corrects = request is later and later.says("correction") and changes
        overall = whole.scores[request.intent] if whole else 0.0
        return corrects, request.outright, request.confidence + overall + 0.3 * changes

    best = max((later, earlier), key=strength)
    return Request(best.intent, best.confidence, earlier.clauses + later.clauses, earlier.mentions + later.mentions)


def _weigh(request: Request, whole: Clause, context: Context) -> None:
    """One request among other clauses: the message as a whole has a say in what it is."""
    if whole.label in context.intents and whole.confidence > request.confidence and not request.outright:
        request.intent, request.confidence = whole.label, whole.confidence
    request.confidence = (request.confidence + max(whole.scores[request.intent], request.confidence / 2)) / 2


def _lend(clauses: list[Clause], requests: list[Request]) -> None:
    own = {clause: request for request in requests for clause in request.clauses}
    nearest = requests[0]
    for previous, clause in pairwise([None, *clauses]):
        assert clause is not None
        if clause in own:
            nearest = own[clause]
            continue
        named = clause.mentions
        if clause.is_worded:
            # Background fills a gap but adds no second order: "cancel 1001, 1005 is fine".
            filled = {kind for kinds in (ORDERS, ("item",)) if nearest.names(*kinds) for kind in kinds}
            # Of two things spoken of before the request, "it" is the later one.
            if any(c.is_worded and c.mentions and clause.start < c.start < nearest.clauses[0].start for c in clauses):
                filled |= {
                    m.kind for c in clauses if clause.start < c.start < nearest.clauses[0].start for m in c.mentions
                }
            named = [m for m in named if m.excluded or m.kind not in (*filled - {"address"}, "whole")]
        elif clause.start > nearest.clauses[0].start and _corrects(clause, previous):
            replaced = {mention.kind for mention in named if not mention.excluded} - {"address"}
            replaced |= set(ORDERS) if replaced & set(ORDERS) else set()
            nearest.mentions = [mention for mention in nearest.mentions if mention.kind not in replaced]
        nearest.mentions += named
        nearest.clauses.append(clause)
    for earlier, later in pairwise(requests):
        if not later.names(*ORDERS, "item") and (later.says("pronoun") or later.intent == "change_address"):
            later.mentions += earlier.names(*ORDERS, "item")


def _corrects(clause: Clause, previous: Clause | None) -> bool:
    """In "cancel 1001, sorry, 1005" the word of correction is a clause by itself."""
    cues = [clause, previous] if previous and not previous.mentions and not previous.is_worded else [clause]
    return not clause.says("additive") and any(cue.says("correction") or cue.is_no for cue in cues)
