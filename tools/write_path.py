"""The only way to change an order: submit, decide, execute. Each proposal reaches the shop at most once."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from aftercart.domain.actions import Action, ActionStatus
from aftercart.domain.changes import Proposal, Receipt, Refusal
from aftercart.domain.orders import Order
from aftercart.policy.case import Case
from aftercart.policy.model import Policy
from aftercart.policy.rules import recheck
from aftercart.state.approvals import Decision
from aftercart.store.ledger import Ledger
from aftercart.store.locks import Locks
from aftercart.tools.reads import get_order
from aftercart.tools.runtime import ToolRuntime
from aftercart.tools.shop_writes import apply_change, read_receipt
from aftercart.tools.tool import ToolError

ATTEMPTS = 3


@dataclass(frozen=True)
class WritePath:
    tools: ToolRuntime
    ledger: Ledger
    locks: Locks
    policy: Policy
    clock: Callable[[], datetime]
    shop_deduplicates: bool

    def case(self, order: Order, of: Action | None = None) -> Case:
        earlier = [action for action in self.ledger.on_order(order.id) if not of or action.id != of.id]
        return Case(order, [self.expire(a) for a in earlier], self.policy, of.requested_at if of else self.clock())

    def submit(self, proposal: Proposal, conversation: str, capability: str) -> Action | Refusal:
        """Record the customer's yes. A second yes to the same proposal finds the first one's action."""
        with self.locks.hold("order", proposal.order_id):
            if existing := self.ledger.get(proposal.id):
                return existing
            case = self.case(self.tools.call(get_order, proposal.customer, order_id=proposal.order_id))
            if len(case.actions) != proposal.sequence:
                return Refusal(code="order_changed")
            if refusal := recheck(proposal, case):
                return refusal
            # Otherwise an older address, approved later, would overwrite this one.
            for earlier in case.unfinished:
                if earlier.proposal.terms.change.kind == proposal.terms.change.kind == "address":
                    self.withdraw(earlier)
            patience = timedelta(days=self.policy.approval.expires_after_days)
            action = Action(
                id=proposal.id,
                order_id=proposal.order_id,
                customer=proposal.customer,
                conversation=conversation,
                capability=capability,
                status="waiting" if proposal.approval else "approved",
                proposal=proposal,
                requested_at=case.asked_at,
                expires_at=case.asked_at + patience if proposal.approval else None,
            )
            self.ledger.add(action)
            return action

    def decide(self, action: Action, decision: Decision) -> bool:
        """False if it was no longer waiting."""
        if self.expire(action).status != "waiting":
            return False
        status: ActionStatus = "approved" if decision.type == "approve" else "rejected"
        note = (decision.message or "").strip() or None
        return self.ledger.move(action, status, decided_by=decision.by, decided_at=self.clock(), note=note) is not None

    def withdraw(self, action: Action) -> bool:
        return self.expire(action).status == "waiting" and self.ledger.move(action, "withdrawn") is not None

    def expire(self, action: Action) -> Action:
        overdue = action.status == "waiting" and action.expires_at is not None and action.expires_at <= self.clock()
        return self._move(action, "expired") if overdue else action

    def reload(self, action: Action) -> Action:
        return self.ledger.get(action.id) or action

    def execute(self, action: Action) -> Action:
        """Safe to call again from any process at any point. It stays "approved" only if the shop was never called."""
        with self.locks.hold("order", action.order_id):
            action = self.reload(action)
            if action.status == "unknown":
                return self._read_back(action)
            for _ in range(ATTEMPTS):
                if action.status == "approved" or (action.status == "started" and self.shop_deduplicates):
                    action = self._attempt(action)
                if action.status == "started":
                    action = self._read_back(action)
            return self._move(action, "unknown") if action.status == "started" else action

    def settle(self, action: Action, *, made: bool, by: str) -> bool:
        """Staff have looked in the shop and say what became of an unknown write."""
        terms = action.proposal.terms
        result = {"receipt": Receipt(refunds=terms.refunds)} if made else {"failure": Refusal(code="not_made")}
        signed = {"decided_by": by, "decided_at": self.clock()}
        with self.locks.hold("order", action.order_id):
            status: ActionStatus = "done" if made else "failed"
            return action.status == "unknown" and self.ledger.move(action, status, **result, **signed) is not None

    def _attempt(self, action: Action) -> Action:
        tried_before = action.status == "started"
        if tried_before and (action := self._read_back(action)).status == "done":
            return action
        try:
            order = self.tools.call(get_order, action.customer, order_id=action.order_id)
        except ToolError as error:
            gone = error.code == "not_found" and not tried_before
            return self._move(action, "failed", failure=Refusal(code="order_changed")) if gone else action
        if refusal := recheck(action.proposal, self.case(order, of=action)):
            # After an earlier call, the obstacle may be that very call, landing late.
            return action if tried_before else self._move(action, "failed", failure=refusal)
        action = action if tried_before else self._move(action, "started")
        try:
            self.tools.call(apply_change, action.customer, key=action.id, terms=action.proposal.terms, checked=order)
        except ToolError as error:
            if error.code in ("refused", "circuit_open") and not tried_before:
                return self._move(action, "failed", failure=Refusal(code="not_made"))
        return action

    def _read_back(self, action: Action) -> Action:
        try:
            receipt = self.tools.call(read_receipt, action.customer, key=action.id).receipt
        except ToolError:
            return action
        return self._move(action, "done", receipt=receipt) if receipt else action

    def _move(self, action: Action, status: ActionStatus, **changes: Any) -> Action:
        return self.ledger.move(action, status, **changes) or self.reload(action)
