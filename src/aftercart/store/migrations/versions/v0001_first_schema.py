"""Conversations, actions and the embedded shop."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table("flags", sa.Column("name", sa.String, primary_key=True))
    op.create_table(
        "conversations",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("customer", sa.String),
        sa.Column("last_turn", sa.String, nullable=False),
        sa.Column("language", sa.String, nullable=False),
    )
    op.create_table(
        "messages",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("conversation", sa.String, nullable=False, index=True),
        sa.Column("role", sa.String, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "turns",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("conversation", sa.String, nullable=False),
        sa.Column("message_id", sa.String),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("document", sa.JSON, nullable=False),
        sa.Index("ix_turns_message", "conversation", "message_id", unique=True),
    )
    op.create_table(
        "actions",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("order_id", sa.String, nullable=False, index=True),
        sa.Column("customer", sa.String, nullable=False),
        sa.Column("conversation", sa.String, nullable=False),
        sa.Column("capability", sa.String, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("proposal", sa.JSON, nullable=False),
        sa.Column("requested_at", sa.DateTime, nullable=False),
        sa.Column("expires_at", sa.DateTime),
        sa.Column("decided_by", sa.String),
        sa.Column("decided_at", sa.DateTime),
        sa.Column("note", sa.Text),
        sa.Column("receipt", sa.JSON),
        sa.Column("failure", sa.JSON),
        sa.Column("told", sa.Boolean, nullable=False),
        sa.Index("ix_actions_untold", "told", "conversation"),
        sa.Index("ix_actions_status", "status", "customer"),
    )
    _create_documents("shop_customers")
    _create_documents("shop_products")
    _create_documents(
        "shop_orders",
        sa.Column("customer", sa.String, nullable=False),
        sa.Column("stage", sa.String, nullable=False),
        sa.Column("placed_at", sa.DateTime, nullable=False),
        sa.Column("total", sa.Float, nullable=False),
        sa.Column("contents", sa.Text, nullable=False),
        sa.Index("ix_shop_orders_customer", "customer", "placed_at", "id"),
    )
    _create_documents(
        "shop_writes",
        sa.Column("order_id", sa.String, nullable=False, index=True),
        sa.Column("at", sa.DateTime, nullable=False),
    )


def _create_documents(name: str, *columns: sa.schema.SchemaItem) -> None:
    key = sa.Column("id", sa.String, primary_key=True)
    op.create_table(name, key, sa.Column("document", sa.Text, nullable=False), *columns)
