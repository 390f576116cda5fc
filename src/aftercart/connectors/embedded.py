"""The shop that lives in aftercart's own database."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, time, tzinfo
from typing import Any

import sqlalchemy as sa

from aftercart.connectors.merging import keep_writes, missing_refunds
from aftercart.connectors.shop import ShopRefused
from aftercart.connectors.writes import Write
from aftercart.domain.changes import Receipt, Terms
from aftercart.domain.money import major_units
from aftercart.domain.orders import Order, Payment
from aftercart.domain.search import OrderFilter
from aftercart.domain.snapshot import Customer, Product, Snapshot
from aftercart.domain.words import is_han, stems
from aftercart.files import validate
from aftercart.store.database import Database, upsert
from aftercart.store.tables import shop_customers, shop_orders, shop_products, shop_writes

_CUSTOMER, _ORDER, _WRITE = (
    sa.select(table.c.document).where(table.c.id == sa.bindparam("id"))
    for table in (shop_customers, shop_orders, shop_writes)
)


class EmbeddedShop:
    deduplicates = True

    def __init__(self, database: Database) -> None:
        self._database = database

    def customer(self, customer_id: str) -> Customer | None:
        rows = self._database.rows(_CUSTOMER, id=customer_id)
        return Customer.model_validate_json(rows[0].document) if rows else None

    def order(self, order_id: str) -> Order | None:
        rows = self._database.rows(_ORDER, id=order_id)
        return Order.model_validate_json(rows[0].document) if rows else None

    def orders(self, customer_id: str, wanted: OrderFilter, limit: int, zone: tzinfo) -> list[Order]:
        direction = sa.asc if wanted.only == "oldest" else sa.desc
        query = (
            sa.select(shop_orders.c.document)
            .where(shop_orders.c.customer == customer_id, *_conditions(wanted, zone))
            .order_by(direction(shop_orders.c.placed_at), direction(shop_orders.c.id))
            .limit(limit)
        )
        return [Order.model_validate_json(row.document) for row in self._database.rows(query)]

    def apply(self, key: str, terms: Terms, checked: Order, now: datetime) -> None:
        write = Write.on(checked, key, terms, now)
        with self._database.transaction() as connection:
            if connection.scalar(_WRITE, {"id": key}):
                return
            if Order.model_validate_json(connection.execute(_ORDER, {"id": checked.id}).scalar_one()) != checked:
                raise ShopRefused(f"Order {checked.id} changed after it was checked.")
            upsert(connection, shop_orders, [_order_row(write.applied_to(checked))])
            record = {"id": key, "order_id": checked.id, "at": now, "document": write.model_dump_json()}
            connection.execute(shop_writes.insert(), record)
            if write.payments and (found := connection.scalar(_CUSTOMER, {"id": checked.customer})):
                upsert(
                    connection, shop_customers, [_row(_credited(Customer.model_validate_json(found), write.payments))]
                )

    def receipt(self, key: str) -> Receipt | None:
        rows = self._database.rows(_WRITE, id=key)
        return Write.model_validate_json(rows[0].document).receipt if rows else None

    def is_empty(self) -> bool:
        tables = (shop_orders, shop_customers, shop_products)
        return not any(self._database.rows(sa.select(table.c.id).limit(1)) for table in tables)

    def load(self, snapshot: Snapshot) -> None:
        """All or nothing. Records that the snapshot does not name are left alone."""
        orders = {order.id: order for order in snapshot.orders}
        customers = {customer.id: customer for customer in snapshot.customers}
        with self._database.transaction() as connection:
            writes = defaultdict(list)
            for row in connection.execute(sa.select(shop_writes).order_by(shop_writes.c.at)):
                if row.order_id in orders:
                    writes[row.order_id].append(Write.model_validate_json(row.document))
            for order_id, made in writes.items():
                stored = Order.model_validate_json(connection.execute(_ORDER, {"id": order_id}).scalar_one())
                if customer := customers.get(stored.customer):
                    customers[customer.id] = _credited(customer, missing_refunds(orders[order_id], made))
                merged = keep_writes(orders[order_id], stored, made).model_dump()
                orders[order_id] = validate(Order, merged, f"Order {order_id}, with the requests made on it here,")
            upsert(connection, shop_customers, [_row(customer) for customer in customers.values()])
            upsert(connection, shop_products, [_row(product) for product in snapshot.products])
            upsert(connection, shop_orders, [_order_row(order) for order in orders.values()])

    def documents(self) -> dict[str, list[str]]:
        """Each part of the snapshot as JSON texts, in order of id."""
        tables = {"customers": shop_customers, "products": shop_products, "orders": shop_orders}
        queries = {name: sa.select(table.c.document).order_by(table.c.id) for name, table in tables.items()}
        return {name: [row.document for row in self._database.rows(query)] for name, query in queries.items()}


def _conditions(wanted: OrderFilter, zone: tzinfo) -> Iterator[sa.ColumnElement[bool]]:
    order = shop_orders.c
    if wanted.ending:
        yield order.id.iendswith(wanted.ending, autoescape=True)
    for stem in (stem for phrase in wanted.products for stem in stems(phrase)):
        yield order.contents.contains(stem if is_han(stem) else f" {stem} ", autoescape=True)
    if wanted.statuses:
        yield order.stage.in_(wanted.statuses)
    if wanted.placed_from:
        yield order.placed_at >= datetime.combine(wanted.placed_from, time.min, zone)
    if wanted.placed_to:
        yield order.placed_at <= datetime.combine(wanted.placed_to, time.max, zone)
    if wanted.total is not None:
        yield order.total == float(wanted.total)
    if wanted.other_than:
        yield order.id.not_in(wanted.other_than)


def _row(record: Customer | Product | Order) -> dict[str, Any]:
    return {"id": record.id, "document": record.model_dump_json()}


def _order_row(order: Order) -> dict[str, Any]:
    contents = " ".join(stems(" ".join(f"{item.description} {item.id}" for item in order.items)))
    return _row(order) | {
        "customer": order.customer,
        "stage": order.stage,
        "placed_at": order.placed_at,
        "total": float(major_units(order.charged, order.currency)),  # for searching, never for paying
        "contents": f" {contents} ",
    }


def _credited(customer: Customer, refunds: list[Payment]) -> Customer:
    """A refund to a gift card goes onto its balance."""
    refunded = {payment.method: payment.amount for payment in refunds}
    methods = tuple(
        method
        if method.balance is None
        else method.model_copy(update={"balance": method.balance + refunded.get(method.id, 0)})
        for method in customer.payment_methods
    )
    return customer.model_copy(update={"payment_methods": methods})
