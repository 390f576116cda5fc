"""Confirm, approve, execute: the steps that every change goes through."""

from typing import Any, Literal

from langgraph.types import interrupt

from aftercart.domain.actions import Action, ActionStatus
from aftercart.domain.changes import Change, ChangeKind, Proposal, Refusal, Return
from aftercart.nodes.outcomes import finish, refuse
from aftercart.nodes.services import Changes, Services, conversation_id
from aftercart.policy.rules import judge, obstacle
from aftercart.state.approvals import Approval, Resume
from aftercart.state.outcomes import Ask, Choice, Note, Outcome
from aftercart.state.tasks import ChangeState
from aftercart.tools.reads import payment_methods


def route_entry(state: ChangeState) -> Literal["new request", "confirmed earlier"]:
    return "confirmed earlier" if state.action else "new request"


def check_allowed(kind: ChangeKind, state: ChangeState, services: Services) -> Changes:
    refusal = obstacle(kind, services.writes.case(state.the_order))
    return refuse(state, refusal) if refusal else {}


def propose(change: Change, state: ChangeState, services: Services) -> Changes:
    verdict = judge(change, services.writes.case(state.the_order))
    if isinstance(verdict, Refusal):
        return refuse(state, verdict)
    if paid_by := {refund.method for refund in verdict.terms.refunds}:
        methods = services.tools.call(payment_methods, verdict.customer).methods
        verdict = verdict.model_copy(update={"method_labels": {m.id: m.label for m in methods if m.id in paid_by}})
    return {"proposal": verdict}


def route_proposal(state: ChangeState) -> Literal["refused", "not confirmed", "confirmed"]:
    if state.outcome:
        return "refused"
    return "confirmed" if state.confirmed == state.the_proposal.id else "not confirmed"


def ask_to_confirm(state: ChangeState, services: Services) -> Changes:
    proposal, order = state.the_proposal, state.the_order
    change = proposal.terms.change
    counts = {line.item: line.quantity for line in (change.lines if isinstance(change, Return) else ())}
    counts = counts or {item.id: item.quantity for item in order.items}
    choices = tuple(Choice(id=item, name=order.item(item).description, quantity=n) for item, n in counts.items())
    question = Ask(about="confirmation", proposal=proposal.id, kind=change.kind, items=choices)
    notes = (Note(code="terms_changed"), *state.notes) if state.confirmed else state.notes
    return finish(state, "confirm", f"confirm_{change.kind}", proposal_facts(proposal), ask=question, notes=notes)


def submit(capability: str, state: ChangeState, services: Services) -> Changes:
    result = services.writes.submit(state.the_proposal, conversation_id(), capability)
    return refuse(state, result) if isinstance(result, Refusal) else {"record": result}


def load_action(state: ChangeState, services: Services) -> Changes:
    action = services.ledger.get(state.action or "")
    if action is None or action.customer != state.customer:
        return {"outcome": Outcome(status="refused", code="no_such_request")}
    return {"record": action, "outcome": None}


def route_action(state: ChangeState) -> Literal["refused", "needs staff", "may go ahead", "nothing to do"]:
    if state.outcome:
        return "refused"
    status = state.the_record.status
    if status == "waiting":
        return "needs staff" if state.pause else "nothing to do"
    return "may go ahead" if status in ("approved", "started", "unknown") else "nothing to do"


def await_approval(state: ChangeState, services: Services) -> Changes:
    """Everything above `interrupt` runs again on resume, so the table is read only after it."""
    action = state.the_record
    resume = interrupt(approval_of(action, services).interrupt_value(), response_schema=Resume)
    if (decision := resume.decisions[0]).id in (None, action.id):
        services.writes.decide(services.writes.reload(action), decision)
    return {"record": services.writes.reload(action)}


def route_decision(state: ChangeState) -> Literal["approved", "not approved"]:
    return "approved" if state.the_record.status in ("approved", "started") else "not approved"


def execute(state: ChangeState, services: Services) -> Changes:
    return {"record": services.writes.execute(state.the_record)}


def report(state: ChangeState, services: Services) -> Changes:
    action = state.the_record
    facts = proposal_facts(action.proposal) | {"note": action.note, "by_staff": action.decided_by is not None}
    facts["return_address"] = services.policy.returns.address
    status, code = _ENDINGS[action.status]
    if action.receipt:
        code = f"done_{facts['kind']}"
        facts |= {"reference": action.receipt.reference, "address": action.receipt.address or facts["address"]}
        facts["refunds"] = [dict(r, label=action.proposal.method_labels.get(r.method)) for r in action.receipt.refunds]
    told = Note(code=code, facts=facts)
    notes: tuple[Note, ...] = ()
    if action.failure:
        notes, told = (told,), Note(code=action.failure.code, facts=facts | action.failure.facts)
    ended = None if action.status in ("waiting", "approved") else action.status
    outcome = Outcome(**dict(told), status=status, notes=notes, order=action.order_id, action=action.id, ended=ended)
    return {"outcome": outcome}


_ENDINGS: dict[ActionStatus, tuple[Any, str]] = {
    "waiting": ("awaiting_approval", "awaiting_approval"),
    "approved": ("unknown", "delayed"),
    "started": ("unknown", "result_unknown"),
    "unknown": ("unknown", "result_unknown"),
    "done": ("done", "done"),
    "failed": ("refused", "failed"),
    "rejected": ("refused", "rejected"),
    "expired": ("refused", "expired"),
    "withdrawn": ("refused", "withdrawn"),
}


def proposal_facts(proposal: Proposal) -> dict[str, Any]:
    terms = proposal.terms
    return {
        "order": proposal.order_id,
        "kind": terms.change.kind,
        "currency": terms.currency,
        "goods": terms.goods,
        "refunds": [dict(refund, label=proposal.method_labels.get(refund.method)) for refund in terms.refunds],
        "address": getattr(terms.change, "address", None),
        "old_address": terms.old_address,
        "approval": proposal.approval,
        "shared_out": terms.amount != sum(goods.price * goods.quantity for goods in terms.goods),
    }


def approval_of(action: Action, services: Services) -> Approval:
    return Approval.of(
        action, services.wording.say("en", Note(code="for_staff", facts=proposal_facts(action.proposal)))
    )
