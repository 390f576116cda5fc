"""The current schema. Each change to it comes with a migration."""

from datetime import UTC, datetime

import sqlalchemy as sa


class Instant(sa.TypeDecorator[datetime]):
    """Stored in UTC, since SQLite compares times as text and drops their zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = sa.MetaData()

flags = sa.Table("flags", metadata, sa.Column("name", sa.String, primary_key=True))

conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("customer", sa.String),
    sa.Column("last_turn", sa.String, nullable=False),
    sa.Column("language", sa.String, nullable=False),
)

messages = sa.Table(
    "messages",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("conversation", sa.String, nullable=False, index=True),
    sa.Column("role", sa.String, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("at", Instant, nullable=False),
)

turns = sa.Table(
    "turns",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("conversation", sa.String, nullable=False),
    sa.Column("message_id", sa.String),
    sa.Column("at", Instant, nullable=False),
    sa.Column("document", sa.JSON, nullable=False),
    sa.Index("ix_turns_message", "conversation", "message_id", unique=True),
)

actions = sa.Table(
    "actions",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("order_id", sa.String, nullable=False, index=True),
    sa.Column("customer", sa.String, nullable=False),
    sa.Column("conversation", sa.String, nullable=False),
    sa.Column("capability", sa.String, nullable=False),
    sa.Column("status", sa.String, nullable=False),
    sa.Column("proposal", sa.JSON, nullable=False),
    sa.Column("requested_at", Instant, nullable=False),
    sa.Column("expires_at", Instant),
    sa.Column("decided_by", sa.String),
    sa.Column("decided_at", Instant),
    sa.Column("note", sa.Text),
    sa.Column("receipt", sa.JSON),
    sa.Column("failure", sa.JSON),
    # Whether the customer has heard how it ended.
    sa.Column("told", sa.Boolean, nullable=False),
    sa.Index("ix_actions_untold", "told", "conversation"),
    sa.Index("ix_actions_status", "status", "customer"),
)


def _documents(name: str, *columns: sa.schema.SchemaItem) -> sa.Table:
    key = sa.Column("id", sa.String, primary_key=True)
    return sa.Table(name, metadata, key, sa.Column("document", sa.Text, nullable=False), *columns)


shop_customers = _documents("shop_customers")
shop_products = _documents("shop_products")
shop_orders = _documents(
    "shop_orders",
    sa.Column("customer", sa.String, nullable=False),
    sa.Column("stage", sa.String, nullable=False),
    sa.Column("placed_at", Instant, nullable=False),
    sa.Column("total", sa.Float, nullable=False),
    sa.Column("contents", sa.Text, nullable=False),
    sa.Index("ix_shop_orders_customer", "customer", "placed_at", "id"),
)
shop_writes = _documents(
    "shop_writes",
    sa.Column("order_id", sa.String, nullable=False, index=True),
    sa.Column("at", Instant, nullable=False),
)
