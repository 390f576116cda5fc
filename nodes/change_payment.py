"""Steps of `change_payment`."""

from aftercart.domain.changes import ChangePayment
from aftercart.domain.methods import methods_called
from aftercart.domain.snapshot import PaymentMethod
from aftercart.nodes.choose_method import ask_method, or_another_method
from aftercart.nodes.commit import propose
from aftercart.nodes.find_order import Prefers
from aftercart.nodes.services import Changes, Services
from aftercart.policy.case import Case
from aftercart.state.outcomes import Note
from aftercart.state.tasks import DetailsState

PREFERS = Prefers("change_payment", (("pending",),))


def choose_method(state: DetailsState, services: Services) -> Changes:
    case = services.writes.case(state.the_order)
    others = _not_paying_it_all(case)
    named = methods_called(state.method, list(case.methods.values())) if state.method else []
    # "My other card" and "my card" both mean one that is not paying already.
    if len(meant := [method for method in named if method in others]) == 1:
        return {"method": meant[0].id}
    note = Note(code="same_method" if named else "no_such_method", facts={"order": case.order.id})
    return ask_method(state, meant or others, *[note] * bool(state.method and not meant))


def propose_payment(state: DetailsState, services: Services) -> Changes:
    assert state.method is not None, "choose_method runs first"
    case = services.writes.case(state.the_order)
    changes = propose(ChangePayment(order=case.order.id, method=state.method), state, services)
    return or_another_method(changes, state, case, _not_paying_it_all(case))


def _not_paying_it_all(case: Case) -> list[PaymentMethod]:
    paying = {method for method, amount in case.order.held.items() if amount > 0}
    return [method for method in case.methods.values() if {method.id} != paying]
