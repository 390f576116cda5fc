"""An approval as staff see it, and the payloads of its interrupt, in HumanInTheLoopMiddleware's shape."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from aftercart.domain.actions import Action
from aftercart.domain.cards import without_cards
from aftercart.domain.terms import ApprovalReason
from aftercart.domain.values import Money, Value

MAX_NOTE = 1000

_Note = Annotated[str, Field(max_length=MAX_NOTE), AfterValidator(lambda note: without_cards(note))]


class Approval(Value):
    id: str
    order_id: str
    """For a change that is not to an order, the id of the account or of the plug-in's record."""
    customer: str
    conversation: str
    kind: str
    amount: int
    """What would go back, in minor units."""
    currency: str
    reasons: tuple[ApprovalReason, ...]
    description: str
    requested_at: datetime
    expires_at: datetime | None
    by_hand: bool = False
    """A task: make the change in the shop first. Approving it tells the customer that it is done."""
    taken_by: str | None = None

    @classmethod
    def of(cls, action: Action, description: str) -> "Approval":
        terms = action.terms
        return cls(
            **action.model_dump(include=set(cls.model_fields)),
            kind=terms.kind,
            amount=terms.amount,
            currency=terms.currency,
            reasons=action.proposal.approval,
            by_hand=action.proposal.by_hand,
            description=description,
        )

    def interrupt_value(self) -> dict[str, Any]:
        args = self.model_dump(mode="json", exclude={"description"})
        return {
            "action_requests": [{"name": self.kind, "args": args, "description": self.description}],
            "review_configs": [{"action_name": self.kind, "allowed_decisions": ["approve", "reject"]}],
        }


class OpenRequest(Value):
    """A return, an exchange or an intercept whose goods staff are waiting for."""

    reference: str
    order_id: str
    customer: str
    kind: str
    amount: int
    """What goes back once they are received, in minor units."""
    currency: str
    description: str
    requested_at: datetime | None
    by_hand: bool = False
    """Marking it received moves no money. It says that staff have, in the shop."""


class Decision(BaseModel):
    type: Literal["approve", "reject"]
    message: _Note | None = Field(default=None, description="A note that the customer will read.")
    amount: Money | None = Field(default=None, description="Approve only this much, in minor units.")
    by: str = Field(default="staff", pattern=r"\S", max_length=200, description="Who decided.")
    id: str | None = Field(default=None, description="The approval meant. If another is paused, it stays open.")


class Resume(BaseModel):
    decisions: list[Decision] = Field(min_length=1, max_length=1)
