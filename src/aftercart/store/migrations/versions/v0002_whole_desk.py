"""Tickets, guests, profiles, erasure, and the columns that variants, refunds and customers are found by."""

import json
import re
import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_INDEXED = {
    "conversations": ("customer", "guest_of"),
    "actions": ("customer",),
    "shop_customers": ("email", "name_key"),
    "shop_orders": ("awaits_goods",),
    "shop_writes": ("customer",),
}


def upgrade() -> None:
    _create_tables()
    op.add_column("conversations", sa.Column("guest_of", sa.String))
    op.add_column("actions", sa.Column("target", sa.String, nullable=False, server_default="order"))
    op.add_column("actions", sa.Column("granted", sa.BigInteger))
    op.add_column("shop_writes", sa.Column("customer", sa.String))
    for name in ("email", "name_key"):
        op.add_column("shop_customers", sa.Column(name, sa.String))
    for name in ("with_refund", "awaits_goods"):
        op.add_column("shop_orders", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    for table, columns in _INDEXED.items():
        for column in columns:
            op.create_index(f"ix_{table}_{column}", table, [column])
    _fill(op.get_bind())


def _create_tables() -> None:
    op.create_table(
        "tickets",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("conversation", sa.String, nullable=False, index=True),
        sa.Column("customer", sa.String),
        sa.Column("reason", sa.String, nullable=False),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("opened_at", sa.DateTime, nullable=False),
        sa.Column("taken_by", sa.String),
        sa.Column("closed_at", sa.DateTime, index=True),
        sa.Column("closed_by", sa.String),
    )
    op.create_table(
        "guest_access",
        sa.Column("conversation", sa.String, primary_key=True),
        sa.Column("order_id", sa.String, primary_key=True),
        sa.Column("customer", sa.String, nullable=False, index=True),
        sa.Column("channel", sa.String, nullable=False),
        sa.Column("until", sa.DateTime, nullable=False),
        sa.Column("verified", sa.Boolean, nullable=False),
        sa.Column("code", sa.String),
        sa.Column("code_until", sa.DateTime),
    )
    op.create_table(
        "guest_attempts",
        sa.Column("counter", sa.String, primary_key=True),
        sa.Column("attempt", sa.String, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False, index=True),
    )
    op.create_table("erased", sa.Column("digest", sa.String, primary_key=True))
    for name in ("profiles", "imported_balances"):
        op.create_table(
            name, sa.Column("id", sa.String, primary_key=True), sa.Column("document", sa.Text, nullable=False)
        )
    op.create_table(
        "shop_variants",
        sa.Column("variant", sa.String, primary_key=True),
        sa.Column("product", sa.String, primary_key=True, index=True),
    )


def _fill(connection: sa.Connection) -> None:
    def documents(table: str) -> list[str]:
        return list(connection.scalars(sa.text(f"SELECT document FROM {table}")))

    def run(statement: str, **values: object) -> None:
        connection.execute(sa.text(statement), values)

    run("UPDATE shop_writes SET customer = (SELECT customer FROM shop_orders WHERE id = order_id)")
    for product in map(json.loads, documents("shop_products")):
        for variant in {variant["id"] for variant in product["variants"]}:
            run("INSERT INTO shop_variants VALUES (:variant, :product)", variant=variant, product=product["id"])
    for customer in map(json.loads, documents("shop_customers")):
        place = customer["address"] and f"{customer['name']}{customer['address']['postal_code']}"
        key = place and re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", place).lower())
        email = customer["email"].lower() or None
        run(
            "UPDATE shop_customers SET email = :email, name_key = :key WHERE id = :id",
            email=email,
            key=key,
            id=customer["id"],
        )
    for order in map(json.loads, documents("shop_orders")):
        if order["requests"] or any(payment["kind"] == "refund" for payment in order["payments"]):
            awaits = any(request["status"] == "open" and "reference" in request for request in order["requests"])
            run(
                "UPDATE shop_orders SET with_refund = true, awaits_goods = :awaits WHERE id = :id",
                awaits=awaits,
                id=order["id"],
            )
