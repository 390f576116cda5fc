import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from aftercart import Agent, InvalidInput
from aftercart.store.database import SCHEMA
from aftercart.store.tables import metadata


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(sql).fetchall()


def test_the_migrations_build_the_current_schema(agent, home):
    config = Config()
    config.set_main_option("script_location", "aftercart.store:migrations")
    assert ScriptDirectory.from_config(config).get_current_head() == SCHEMA
    engine = sa.create_engine(f"sqlite:///{home}/aftercart.sqlite", poolclass=sa.NullPool)
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_schema_is_refused(agent, home):
    query(home / "aftercart.sqlite", "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InvalidInput, match="newer aftercart"):
        Agent.open(home)


def test_a_damaged_database_is_explained(home):
    home.mkdir()
    (home / "aftercart.sqlite").write_text("not a database" * 100)
    with pytest.raises(InvalidInput, match="cannot be opened"):
        Agent.open(home)


def test_checkpoints_do_not_grow_and_name_no_class_of_ours(ines, home):
    def saved():
        return [
            row[0]
            for row in query(
                home / "checkpoints.sqlite", "SELECT checkpoint FROM checkpoints UNION ALL SELECT value FROM writes"
            )
        ]

    ines.say("cancel 7302", "yes", *["track 7304"] * 10)
    early = sum(map(len, saved()))
    ines.say(*["track 7304"] * 30)
    assert sum(map(len, saved())) < early * 1.05
    assert not any(b"aftercart." in blob for blob in saved())
