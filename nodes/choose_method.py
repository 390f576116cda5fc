"""Which payment method? Asked only when the one that the customer named, or the one that paid, will not do."""

from collections.abc import Callable, Iterable

from aftercart.domain.changes import Change
from aftercart.domain.methods import methods_called
from aftercart.domain.snapshot import PaymentMethod
from aftercart.nodes.commit import propose
from aftercart.nodes.outcomes import ask, finish
from aftercart.nodes.services import Changes, Services
from aftercart.policy.case import Case
from aftercart.policy.payments import may_refund_to
from aftercart.state.outcomes import Ask, Note, Option
from aftercart.state.slots import Slots
from aftercart.state.tasks import DetailsState

MOST_LISTED = 9


def propose_with_method(
    change_with: Callable[[str | None], Change], state: DetailsState, services: Services
) -> Changes:
    """For a change whose money goes to, or comes from, the original payment unless the customer says otherwise."""
    case = services.writes.case(state.the_order)
    changes = propose(change_with(None), state, services)
    refunds = "proposal" in changes and changes["proposal"].terms.refunds
    charges = changes["proposal"].terms.charges if "proposal" in changes else _cannot_pay(changes)
    if state.method:
        named = methods_called(state.method, list(case.methods.values()))
        if refunds:
            rule = (
                case.policy.refunds.returns if change_with(None).kind == "return" else case.policy.refunds.differences
            )
            if not (named := [method for method in named if may_refund_to(method.id, rule, case)]):
                return changes | {"notes": (*state.notes, Note(code="refund_destination", facts={"allowed": rule}))}
        if len(named) == 1:
            changes = propose(change_with(named[0].id), state, services)
            if not (charges or refunds) and case.order.stage == "pending" and case.order.held.get(named[0].id, 0) <= 0:
                changes["notes"] = (*state.notes, Note(code="method_unused"))
        elif charges or refunds:
            return ask_method(state, named or case.methods.values(), *[Note(code="no_such_method")] * (not named))
    return or_another_method(changes, state, case, case.methods.values())


def or_another_method(changes: Changes, state: DetailsState, case: Case, others: Iterable[PaymentMethod]) -> Changes:
    """A method that cannot pay is a reason to ask for another, not to give up."""
    if not _cannot_pay(changes):
        return changes
    refusal = changes["outcome"]
    able = [m for m in others if not m.is_gift_card or (m.balance or 0) >= refusal.facts["amount"]]
    return ask_method(state, able, Note(code=refusal.code, facts=refusal.facts))


def ask_method(state: DetailsState, methods: Iterable[PaymentMethod], *notes: Note) -> Changes:
    listed, state = list(methods)[:MOST_LISTED], state.model_copy(update={"notes": (*state.notes, *notes)})
    if not listed:
        return finish(state, "refused", "no_other_method")
    options = tuple(Option(name=method.label or method.kind, slots=Slots(method=method.id)) for method in listed)
    return ask(state, "which_method", Ask(about="method", options=options), methods=[dict(m) for m in listed])


def _cannot_pay(changes: Changes) -> bool:
    return "outcome" in changes and changes["outcome"].code in ("balance_too_low", "method_needed")
