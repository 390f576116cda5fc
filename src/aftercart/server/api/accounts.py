"""Signing in and out, and the accounts themselves."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from aftercart.errors import InvalidInput
from aftercart.server.access import COOKIE, AMember, AnAdmin, Session, csrf_token, not_signed_in
from aftercart.server.api.shapes import AnId, Body, Name
from aftercart.server.rates import address_of
from aftercart.server.service import Service, TheService
from aftercart.store.staff import Member, invitation_path

router = APIRouter(prefix="/v1", tags=["accounts"])


class SigningIn(Body):
    name: Name
    password: Name


class Joining(SigningIn):
    invitation: Name


class SignedIn(BaseModel):
    csrf_token: str = Field(description="Send it as X-CSRF-Token with each change that is made with the cookie.")


class Inviting(Body):
    name: Name
    admin: bool | None = Field(default=None, description="Left out, an account keeps its role, and a new one has none.")


class Role(Body):
    admin: bool


class Invitation(BaseModel):
    link: str = Field(description="Sets a password, once, within two days.")


@router.post("/session", status_code=201)
def sign_in(body: SigningIn, service: TheService, request: Request, response: Response) -> SignedIn:
    name, address = f"name {body.name.strip().lower()}", address_of(request)
    service.rates.spend("passwords", f"{name} {address}")
    for who in (address, name):
        service.rates.spend("passwords_overall", who)
    if (session := service.staff.sign_in(body.name, body.password)) is None:
        raise not_signed_in("That name and password do not match.", "bad_password")
    service.rates.forgive("passwords", f"{name} {address}")
    return _begun(session, service, request, response)


@router.post("/invitation", status_code=201)
def join(body: Joining, service: TheService, request: Request, response: Response) -> SignedIn:
    """Sets a password and signs in. The name counts only for the first account."""
    service.rates.spend("requests", address_of(request))
    if (session := service.staff.join(body.invitation, body.name, body.password)) is None:
        raise not_signed_in("This link has been used, or has expired. Ask an administrator for another.", "bad_token")
    return _begun(session, service, request, response)


@router.delete("/session", status_code=204)
def sign_out(member: AMember, session: Session, service: TheService, response: Response) -> None:
    service.staff.sign_out(session or "")
    response.delete_cookie(COOKIE)


@router.get("/staff")
def members(admin: AnAdmin, service: TheService) -> list[Member]:
    return service.staff.members()


@router.post("/staff", status_code=201)
def invite(body: Inviting, admin: AnAdmin, service: TheService, request: Request) -> Invitation:
    """Adds an account. An existing one loses its password, sessions and key at once."""
    if body.admin is False:
        _not_oneself(body.name, admin)
    token = service.staff.grant(body.name, "invitation", admin=body.admin)
    return Invitation(link=service.url(request, invitation_path(token, body.name)))


@router.put("/staff/{id}", status_code=204)
def set_role(name: AnId, body: Role, admin: AnAdmin, service: TheService) -> None:
    _not_oneself(name, admin)
    service.staff.set_role(name, admin=body.admin)


@router.delete("/staff/{id}", status_code=204)
def remove(name: AnId, admin: AnAdmin, service: TheService) -> None:
    """Its sessions and its key stop working at once."""
    _not_oneself(name, admin)
    service.staff.remove(name)


def _not_oneself(name: str, admin: Member) -> None:
    if name.strip().lower() == admin.name:
        raise InvalidInput("You cannot remove yourself or change your own role. Another administrator can.")


def _begun(session: str, service: Service, request: Request, response: Response) -> SignedIn:
    # Lax, so that a customer's QR code opens the conversation. Every change needs the header as well.
    secure = any(url.startswith("https:") for url in (service.url(request, ""), request.headers.get("Origin", "")))
    response.set_cookie(COOKIE, session, httponly=True, samesite="lax", secure=secure)
    return SignedIn(csrf_token=csrf_token(session))
