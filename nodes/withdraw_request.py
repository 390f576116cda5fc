"""Steps of `withdraw_request`."""

from aftercart.domain.changes import Withdraw
from aftercart.domain.orders import Order, Request
from aftercart.nodes.commit import propose
from aftercart.nodes.find_order import Prefers
from aftercart.nodes.outcomes import ask, finish
from aftercart.nodes.services import Changes, Services
from aftercart.policy.closing import goods_of
from aftercart.state.outcomes import Ask, Note, Option
from aftercart.state.slots import Slots
from aftercart.state.tasks import ItemsState


def withdrawable(order: Order) -> list[Request]:
    return [request for request in order.requests if request.awaits_goods and request.kind != "intercept"]


PREFERS = Prefers(
    "withdraw_request", (("delivered", "shipped"),), usable=lambda order, services: bool(withdrawable(order))
)


def choose_request(state: ItemsState, services: Services) -> Changes:
    order, case = state.the_order, services.writes.case(state.the_order)
    named = {item.id for pick in state.items for item in order.items_called(pick.name)}
    requests = withdrawable(order)
    requests = [request for request in requests if state.request in (request.reference, request.kind)] or requests
    requests = [request for request in requests if named & {line.item for line in request.items}] or requests
    if not requests:
        return finish(state, "refused", "request_closed")
    if len(requests) == 1:
        in_part = named and {line.item for line in requests[0].items} - named
        return {"request": requests[0].reference, "notes": [Note(code="whole_request_only")] * bool(in_part)}
    listed = [{"kind": r.kind, "reference": r.reference, "goods": goods_of(r, case)} for r in requests]
    options = tuple(Option(name=r.reference or "", slots=Slots(request=r.reference)) for r in requests)
    return ask(state, "which_request", Ask(about="request", options=options), requests=listed)


def propose_withdrawal(state: ItemsState, services: Services) -> Changes:
    return propose(Withdraw(order=state.the_order.id, reference=state.request or ""), state, services)
