"""Steps of `change_address`."""

from aftercart.domain.addresses import PLACE, AddressPatch
from aftercart.domain.changes import Readdress
from aftercart.nodes.commit import propose
from aftercart.nodes.find_order import Prefers
from aftercart.nodes.outcomes import ask
from aftercart.nodes.services import Changes, Services
from aftercart.state.outcomes import Ask, Note
from aftercart.state.tasks import AddressState

PREFERS = Prefers("change_address", (("pending",),))


def complete_address(state: AddressState, services: Services) -> Changes:
    old, patch = state.the_order.address, state.address or AddressPatch()
    given = patch.given()
    if not given.keys() - {"same_area"}:
        return ask(state, "ask_address", Ask(about="address"), address=old)
    if patch.about and len(given) == 1:
        return ask(state, "ask_part", Ask(about="address", missing=(patch.about,)), address=old, part=patch.about)
    new = patch.applied_to(old)
    # A new phone number is not held up by what the shop's own address always lacked.
    missing = new.problems() if given.keys() & {*PLACE, "house_number"} - {"line2"} else []
    missing += [field for field in ("name", "phone", "country") if given.get(field) == "" and field not in missing]
    if missing:
        return ask(
            state, "address_incomplete", Ask(about="address", missing=tuple(missing)), address=new, missing=missing
        )
    return {"new_address": new}


def propose_address(state: AddressState, services: Services) -> Changes:
    assert state.new_address is not None, "complete_address runs first"
    changes = propose(Readdress(order=state.the_order.id, address=state.new_address), state, services)
    waiting = [action.proposal.terms.change for action in services.writes.case(state.the_order).unfinished]
    replaced = [change.address for change in waiting if isinstance(change, Readdress)] if "proposal" in changes else []
    return changes | {"notes": [Note(code="replaces_waiting", facts={"address": address}) for address in replaced]}
