"""Released prompt versions. Each is copied in whole, so that every worker has it and no edit can change it."""

from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from aftercart.store.database import Database, upsert
from aftercart.store.tables import prompt_versions

_RELEASES = sa.select(*prompt_versions.c["name", "percent", "changed_at", "changed_by"]).order_by(
    prompt_versions.c.position.desc()
)


class Release(NamedTuple):
    name: str
    percent: int
    changed_at: datetime
    changed_by: str


class PromptVersions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def releases(self) -> list[Release]:
        """Newest first."""
        return [Release(*row) for row in self._database.rows(_RELEASES)]

    def document(self, name: str) -> dict[str, Any] | None:
        rows = self._database.rows(sa.select(prompt_versions.c.document).filter_by(name=name))
        return rows[0].document if rows else None

    def save(self, release: Release, document: dict[str, Any]) -> None:
        """A version keeps the place and the content that it was first released with."""
        with self._database.transaction() as connection:
            kept = connection.execute(sa.select(prompt_versions).filter_by(name=release.name)).first()
            count = connection.scalar(sa.select(sa.func.count()).select_from(prompt_versions))
            first = kept._asdict() if kept else {"document": document, "position": count}
            upsert(connection, prompt_versions, [first | release._asdict()])
