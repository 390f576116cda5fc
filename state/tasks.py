"""The state of each capability's graph. Inputs are narrow, so that Studio's form shows only what matters."""

from pydantic import BaseModel, ConfigDict, Field

from aftercart.domain.actions import Action
from aftercart.domain.addresses import Address
from aftercart.domain.changes import Proposal
from aftercart.domain.orders import Line, Order
from aftercart.domain.tracking import Parcel
from aftercart.state.outcomes import Note, Outcome
from aftercart.state.slots import AddressSlots, ItemSlots, OrderSlots


class TaskInput(OrderSlots):
    model_config = ConfigDict(extra="ignore")

    customer: str | None = Field(default=None, description="The id that the host application vouches for.")
    focus: str | None = Field(default=None, description="The order last spoken of, used if it fits.")
    chosen: bool = Field(default=False, description="The focus was already chosen for this request.")


class ChangeInput(TaskInput):
    confirmed: str | None = Field(default=None, description="The proposal id that the customer said yes to.")
    action: str | None = Field(default=None, description="Carry on with this confirmed action.")
    pause: bool = Field(default=True, description="Interrupt for staff. If false, report that staff are needed.")


class AddressInput(ChangeInput, AddressSlots):
    model_config = ConfigDict(extra="ignore")


class ItemsInput(ChangeInput, ItemSlots):
    model_config = ConfigDict(extra="ignore")


class TaskOutput(BaseModel):
    outcome: Outcome | None = None


class TaskState(TaskInput):
    found: Order | None = None
    guessed: bool = False
    notes: tuple[Note, ...] = ()
    outcome: Outcome | None = None

    @property
    def the_order(self) -> Order:
        assert self.found is not None, "find_order runs first"
        return self.found


class ChangeState(TaskState, ChangeInput):
    proposal: Proposal | None = None
    record: Action | None = None

    @property
    def the_proposal(self) -> Proposal:
        assert self.proposal is not None, "a proposal is made first"
        return self.proposal

    @property
    def the_record(self) -> Action:
        assert self.record is not None, "the action is submitted or loaded first"
        return self.record


class TrackState(TaskState):
    parcels: tuple[Parcel, ...] = ()


class CancelState(ChangeState, TrackState, ItemsInput):
    pass


class AddressState(ChangeState, AddressInput):
    new_address: Address | None = None


class ReturnState(ChangeState, ItemsInput):
    lines: tuple[Line, ...] = ()
