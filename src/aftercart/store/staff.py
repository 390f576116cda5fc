"""Staff accounts, and the tokens that stand for them. Passwords and tokens are stored only as hashes."""

import re
import secrets
import threading
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

import sqlalchemy as sa
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from aftercart.domain.values import Value
from aftercart.errors import InvalidInput, NotFound
from aftercart.store.database import Database, digest, upsert
from aftercart.store.tables import staff, staff_tokens

Kind = Literal["session", "invitation", "key"]

SHORTEST_PASSWORD = 12
LIFETIMES: dict[Kind, timedelta | None] = {"session": timedelta(hours=12), "invitation": timedelta(days=2), "key": None}

_KEYS = staff_tokens.alias()
_HAS_KEY = sa.exists().where(_KEYS.c.name == staff.c.name, _KEYS.c.kind == "key").label("has_key")
_MEMBERS = sa.select(staff.c.name, staff.c.admin, staff.c.password.is_not(None).label("signs_in"), _HAS_KEY)
_IN_FORCE = (
    staff_tokens.c.digest == sa.bindparam("digest"),
    staff_tokens.c.kind == sa.bindparam("kind"),
    sa.or_(staff_tokens.c.until.is_(None), staff_tokens.c.until > sa.bindparam("now")),
)
_HOLDER = _MEMBERS.join(staff_tokens, staff_tokens.c.name == staff.c.name).where(*_IN_FORCE)
_INVITED = sa.select(staff_tokens.c.name).where(*_IN_FORCE)


class Member(Value):
    name: str
    admin: bool
    signs_in: bool
    """False until an invitation is taken up, and for an account that only has a key."""
    has_key: bool


class Staff:
    def __init__(self, database: Database, clock: Callable[[], datetime]) -> None:
        self._database, self._clock, self._hasher = database, clock, PasswordHasher()
        self._hashing = threading.Semaphore(2)  # each takes 64 MB

    def members(self) -> list[Member]:
        return [Member(**row._asdict()) for row in self._database.rows(_MEMBERS.order_by(staff.c.name))]

    def holder(self, token: str, kind: Kind) -> Member | None:
        rows = self._database.rows(_HOLDER, digest=digest(token), kind=kind, now=self._clock())
        return Member(**rows[0]._asdict()) if rows else None

    def first_invitation(self) -> str | None:
        """For whoever can read the server's output, while nobody can sign in."""
        if any(member.signs_in for member in self.members()):
            return None
        with self._database.transaction() as connection:
            return self._issue(connection, "", "invitation")

    def grant(self, name: str, kind: Literal["invitation", "key"], *, admin: bool | None = None) -> str:
        """Creates the account if need be. A key replaces its last one. An invitation shuts it until that is used."""
        name = _as_name(name)
        with self._database.transaction() as connection:
            found = connection.execute(sa.select(staff).filter_by(name=name)).first()
            account = found._asdict() if found else {"name": name, "admin": False, "password": None}
            account |= {"password": None} if kind == "invitation" else {}
            upsert(connection, staff, [account if admin is None else account | {"admin": admin}])
            earlier = staff_tokens.delete().filter_by(name=name)
            connection.execute(earlier if kind == "invitation" else earlier.filter_by(kind=kind))
            return self._issue(connection, name, kind)

    def invited(self, token: str) -> str | None:
        """Whom an invitation is for. Empty if they are to choose a name."""
        rows = self._database.rows(_INVITED, digest=digest(token), kind="invitation", now=self._clock())
        return rows[0].name if rows else None

    def join(self, token: str, name: str, password: str) -> str | None:
        """Set a password and begin a session. None if the invitation is no good."""
        if (invited := self.invited(token)) is None:
            return None
        name = invited or _as_name(name)
        if len(password) < SHORTEST_PASSWORD:
            raise InvalidInput(f"A password needs at least {SHORTEST_PASSWORD} characters.")
        with self._hashing:
            hashed = self._hasher.hash(password)
        with self._database.transaction() as connection:
            if not connection.execute(staff_tokens.delete().filter_by(digest=digest(token))).rowcount:
                return None
            admin = not invited or connection.scalar(sa.select(staff.c.admin).filter_by(name=name))
            upsert(connection, staff, [{"name": name, "admin": admin, "password": hashed}])
            connection.execute(staff_tokens.delete().filter_by(name=""))
            return self._issue(connection, name, "session")

    def sign_in(self, name: str, password: str) -> str | None:
        """An unknown name takes as long as a wrong password."""
        account = sa.select(staff.c.password).filter_by(name=(name := name.strip().lower()))
        hashed = next((row.password for row in self._database.rows(account)), None)
        try:
            with self._hashing:
                self._hasher.verify(hashed or self._decoy, password)
        except VerificationError:
            return None
        with self._database.transaction() as connection:
            return self._issue(connection, name, "session") if connection.scalar(account) == hashed else None

    def sign_out(self, token: str) -> None:
        self._database.write(staff_tokens.delete().filter_by(digest=digest(token), kind="session"))

    def set_role(self, name: str, *, admin: bool) -> None:
        if not self._database.write(staff.update().filter_by(name=name.strip().lower()).values(admin=admin)):
            raise NotFound(f"There is no account {name}.")

    def remove(self, name: str) -> None:
        """Their past decisions keep their name."""
        with self._database.transaction() as connection:
            if not connection.execute(staff.delete().filter_by(name=(name := name.strip().lower()))).rowcount:
                raise NotFound(f"There is no account {name}.")
            connection.execute(staff_tokens.delete().filter_by(name=name))

    @cached_property
    def _decoy(self) -> str:
        return self._hasher.hash(secrets.token_hex())

    def _issue(self, connection: sa.Connection, name: str, kind: Kind) -> str:
        token, now, lifetime = secrets.token_urlsafe(32), self._clock(), LIFETIMES[kind]
        connection.execute(staff_tokens.delete().where(staff_tokens.c.until <= now))
        row = {"digest": digest(token), "name": name, "kind": kind, "until": now + lifetime if lifetime else None}
        connection.execute(staff_tokens.insert(), row)
        return token


def invitation_path(token: str, name: str = "") -> str:
    """The token is in the fragment, which reaches no server's log."""
    return f"/console/join#{token}" + (f":{name.strip().lower()}" if name else "")


def _as_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.@+-]{0,63}", name := name.strip().lower()):
        raise InvalidInput(
            "A name is up to 64 letters, digits and . @ + - _, with no spaces. An email address will do."
        )
    return name
