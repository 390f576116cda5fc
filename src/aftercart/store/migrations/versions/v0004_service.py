"""What the service adds: staff accounts, the outbox, reviews, prompt versions and the daily figures."""

import sqlalchemy as sa
from alembic import op

from aftercart.domain.orders import Order

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    with op.batch_alter_table("conversations") as conversations:
        conversations.alter_column("last_turn", existing_type=sa.String, nullable=True)
        conversations.add_column(sa.Column("last_at", sa.DateTime))
        conversations.add_column(sa.Column("token", sa.String))
        conversations.add_column(sa.Column("prompts", sa.String, nullable=False, server_default="builtin"))
        conversations.add_column(sa.Column("day", sa.Date))
        conversations.add_column(sa.Column("intent", sa.String))
        conversations.add_column(sa.Column("standing", sa.String, nullable=False, server_default="open"))
    op.execute(
        "UPDATE conversations SET last_at = (SELECT max(at) FROM messages WHERE conversation = conversations.id)"
    )
    op.create_index("ix_conversations_last_at", "conversations", ["last_at"])
    op.create_index("ix_conversations_token", "conversations", ["token"])
    op.create_index("ix_actions_decided_at", "actions", ["decided_at"])
    op.add_column("messages", sa.Column("trace_id", sa.String))
    op.add_column("messages", sa.Column("by", sa.String))
    op.add_column("turns", sa.Column("helpful", sa.Boolean))
    op.add_column("tickets", sa.Column("intent", sa.String))
    op.add_column("shop_orders", sa.Column("goods_due", sa.Integer, nullable=False, server_default="0"))
    op.create_index("ix_shop_orders_goods_due", "shop_orders", ["goods_due"])
    for document in op.get_bind().scalars(sa.text("SELECT document FROM shop_orders WHERE awaits_goods")).all():
        order, update = Order.model_validate_json(document), "UPDATE shop_orders SET goods_due = :due WHERE id = :id"
        op.execute(sa.text(update).bindparams(due=len(order.goods_due), id=order.id))
    op.create_table(
        "figures",
        sa.Column("day", sa.Date, primary_key=True),
        *(sa.Column(name, sa.String, primary_key=True) for name in ("prompts", "intent", "measure")),
        sa.Column("value", sa.Float, nullable=False),
    )
    op.create_table(
        "reviews",
        sa.Column("trace_id", sa.String, primary_key=True),
        sa.Column("conversation", sa.String, nullable=False, index=True),
        sa.Column("customer", sa.String, index=True),
        sa.Column("intent", sa.String, nullable=False),
        sa.Column("reasons", sa.JSON, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("reviewed_at", sa.DateTime),
        *(sa.Column(name, sa.String) for name in ("reviewed_by", "label", "cause", "example")),
        sa.Column("lesson", sa.JSON),
        sa.Column("learned_at", sa.DateTime, index=True),
        sa.Index("ix_reviews_open", "reviewed_at", "at"),
        sa.Index("ix_reviews_intent", "intent", "at"),
    )
    op.create_table(
        "prompt_versions",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("document", sa.JSON, nullable=False),
        sa.Column("percent", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("changed_at", sa.DateTime, nullable=False),
        sa.Column("changed_by", sa.String, nullable=False),
    )
    op.create_table(
        "outbox",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("customer", sa.String),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("due", sa.DateTime, nullable=False, index=True),
        sa.Column("attempts", sa.Integer, nullable=False),
    )
    op.create_table(
        "staff",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("admin", sa.Boolean, nullable=False),
        sa.Column("password", sa.String),
    )
    op.create_table(
        "staff_tokens",
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False, index=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("until", sa.DateTime),
    )
