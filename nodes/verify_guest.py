"""Steps of `verify_guest`: is the order theirs, and for a change, can they read its owner's messages?"""

import hmac
import logging
import re
import secrets
from datetime import timedelta
from typing import Any, Literal

from aftercart.connectors.senders import NotSent
from aftercart.nodes.find_order import SIGN_IN, own_order
from aftercart.nodes.services import Changes, Services, conversation_id
from aftercart.state.outcomes import Ask, Asks, Note, Outcome
from aftercart.state.tasks import GuestState
from aftercart.store.database import digest
from aftercart.store.guests import Access
from aftercart.tools.identity import match_guest
from aftercart.tools.reads import get_account

log = logging.getLogger(__name__)

CODE_DIGITS = 6


def identify(state: GuestState, services: Services) -> Changes:
    fresh: Changes = {"outcome": None, "notes": ()}
    conversation, rules = conversation_id(), services.policy.guests
    earlier = services.guests.access(conversation, services.clock())
    if known := [access for access in earlier if access.covers(None if state.whole_account else state.order)]:
        return fresh | {"access": known[0]}
    ways = [way for way in rules.identify_by if way != "order_and_contact" or not state.whole_account]
    if not ways:
        return fresh | {"outcome": SIGN_IN}
    if not (tries := [details for way in ways if (details := _details(way, state))]):
        facts = {"ways": ways, "order": state.order, "has_contact": bool(state.email or state.phone)}
        return fresh | _ask("identify", "customer", facts)
    # Every way of being wrong looks alike, so that neither order numbers nor contacts can be probed.
    for details in tries:
        attempt, counters = (
            repr(details).lower(),
            [f"{k} {v.lower()}" for k, v in details.items() if k != "postal_code"],
        )
        if not _spend([*counters, f"conversation {conversation}"], attempt, services):
            return fresh | _locked(services)
        if (match := services.tools.call(match_guest, "", **details)).customer:
            services.guests.forgive(attempt)
            if any(access.customer != match.customer for access in services.guests.ever(conversation)):
                return fresh | {"outcome": Outcome(status="refused", code="one_customer")}
            access = Access(
                conversation=conversation,
                order_id=match.order_id,
                customer=match.customer,
                channel="phone" if "phone" in details and "email" not in details else "email",
                until=services.clock() + timedelta(minutes=rules.access_minutes),
                verified=not rules.code,
            )
            services.guests.save(access)
            return fresh | {"access": access}
    return fresh | _ask("no_match", "customer", {"ways": ways, "order": state.order})


def _details(way: str, state: GuestState) -> dict[str, str] | None:
    contacts = {"email": state.email, "phone": re.sub(r"[^\d+]", "", state.phone)}
    contacts = {name: value for name, value in contacts.items() if value}
    needed = {
        "order_and_contact": {"order_id": state.order or "", **(contacts or {"email": ""})},
        "email": {"email": state.email},
        "name_and_postal_code": {"name": state.name, "postal_code": state.postal_code},
    }[way]
    return needed if all(needed.values()) else None


def route_proof(state: GuestState) -> Literal["stop", "that is enough", "a code was sent", "a code is needed"]:
    if state.outcome:
        return "stop"
    if state.the_access.verified or not state.changes:
        return "that is enough"
    return "a code was sent" if state.the_access.code and not state.resend else "a code is needed"


def check_code(state: GuestState, services: Services) -> Changes:
    access, now = state.the_access, services.clock()
    if access.code_until is None or access.code_until <= now:
        expired = {"access": access.model_copy(update={"code": None}), "notes": (Note(code="code_expired"),)}
        return expired if state.code else _ask("code_lapsed", "code")
    if not state.code:
        return _ask("code_awaited", "code")
    if not _spend([f"codes tried {access.customer}"], attempt := secrets.token_hex(8), services):
        return _locked(services)
    if not hmac.compare_digest(digest(access.conversation, state.code), access.code or ""):
        return _ask("code_wrong", "code")
    services.guests.forgive(attempt)
    until = now + timedelta(minutes=services.policy.guests.access_minutes)
    access = access.model_copy(update={"verified": True, "code": None, "code_until": None, "until": until})
    services.guests.save(access)
    return {"access": access, "notes": (Note(code="code_accepted"),)}


def route_checked(state: GuestState) -> Literal["stop", "right", "expired"]:
    return "stop" if state.outcome else "right" if state.the_access.verified else "expired"


def send_code(state: GuestState, services: Services) -> Changes:
    access, minutes = state.the_access, services.policy.guests.code_minutes
    contacts = {channel: to for channel, to in _on_file(access, services).items() if to and channel in services.senders}
    if contacts and not _spend([f"codes sent {access.customer}"], secrets.token_hex(8), services):
        return _locked(services)
    code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}"
    facts = {"code": code, "minutes": minutes}
    subject, text = (
        services.wording.say(state.language, Note(code=n, facts=facts)) for n in ("code_subject", "code_message")
    )
    for channel in sorted(contacts, key=lambda channel: channel != access.channel):
        try:
            services.senders[channel].send(contacts[channel], subject, text)
        except NotSent as error:
            log.warning("A guest's code was not sent. %s", error, extra={"code": "code_not_sent"})
            continue
        until = services.clock() + timedelta(minutes=minutes)
        sent = {"code": digest(access.conversation, code), "code_until": until, "until": max(access.until, until)}
        services.guests.save(access.model_copy(update=sent))
        return _ask("code_sent", "code", {"to": _hint(contacts[channel]), "minutes": minutes}, state.notes)
    return {"outcome": Outcome(status="refused", code="cannot_verify", hand_off="guest_change")}


def let_through(state: GuestState, services: Services) -> Changes:
    order = state.the_access.order_id or None
    return {"outcome": Outcome(status="verified", code="identified", notes=state.notes, order=order)}


def _on_file(access: Access, services: Services) -> dict[str, str]:
    """The buyer's contacts. The phone on the parcel may be the recipient's, so it counts only with no account."""
    if account := services.tools.call(get_account, access.customer).customer:
        return {"email": account.email, "phone": account.phone}
    order = own_order(services, access.customer, access.order_id)
    return {"phone": order.address.phone} if order else {}


def _hint(contact: str) -> str:
    name, at, domain = contact.rpartition("@")
    return f"{name[:1]}***@{domain}" if at else f"***{contact[-2:]}"


def _spend(counters: list[str], attempt: str, services: Services) -> bool:
    rules, now = services.policy.guests, services.clock()
    return services.guests.spend(counters, attempt, rules.attempts, now - timedelta(minutes=rules.lock_minutes), now)


def _locked(services: Services) -> Changes:
    facts = {"minutes": services.policy.guests.lock_minutes}
    return {"outcome": Outcome(status="refused", code="too_many_attempts", facts=facts, offers_staff=True)}


def _ask(code: str, about: Asks, facts: dict[str, Any] | None = None, notes: tuple[Note, ...] = ()) -> Changes:
    return {"outcome": Outcome(status="ask", code=code, facts=facts or {}, ask=Ask(about=about), notes=notes)}
