"""A snapshot into the embedded shop."""

from collections import defaultdict

import sqlalchemy as sa

from aftercart.connectors.merging import keep_account_writes, keep_writes
from aftercart.connectors.rows import CUSTOMER, ORDER, customer_row, order_row, row
from aftercart.connectors.writes import Write
from aftercart.domain.orders import Order, Payment
from aftercart.domain.snapshot import Customer, Snapshot
from aftercart.files import validate
from aftercart.store.database import Database, digest, upsert
from aftercart.store.tables import erased_orders, shop_customers, shop_orders, shop_products, shop_variants, shop_writes

_OLD_VARIANTS = shop_variants.delete().where(shop_variants.c.product == sa.bindparam("id"))


def load(database: Database, snapshot: Snapshot) -> int:
    """All or nothing. Records that the snapshot does not name are left alone. Returns how many orders were taken."""
    orders = {order.id: order for order in snapshot.orders}
    customers = {customer.id: customer for customer in snapshot.customers}
    with database.transaction() as connection:
        # An erased order's refunds went with it, so an old file must not bring it back to be refunded again.
        if erased := set(connection.scalars(sa.select(erased_orders.c.digest))):
            barred = {order.customer for order in snapshot.orders if digest(order.id, order.customer) in erased}
            orders = {order.id: order for order in snapshot.orders if digest(order.id, order.customer) not in erased}
            barred -= {order.customer for order in orders.values()}
            customers = {name: customer for name, customer in customers.items() if name not in barred}
        _keep_writes(connection, orders, customers)
        upsert(connection, shop_customers, [customer_row(customer) for customer in customers.values()])
        upsert(connection, shop_orders, [order_row(order) for order in orders.values()])
        if products := snapshot.products:
            upsert(connection, shop_products, [row(product) for product in products])
            connection.execute(_OLD_VARIANTS, [{"id": product.id} for product in products])
            upsert(
                connection, shop_variants, [{"variant": v.id, "product": p.id} for p in products for v in p.variants]
            )
    return len(orders)


def _keep_writes(connection: sa.Connection, orders: dict[str, Order], customers: dict[str, Customer]) -> None:
    writes: dict[str, dict[str, list[Write]]] = defaultdict(lambda: defaultdict(list))
    for found in connection.execute(sa.select(shop_writes).order_by(shop_writes.c.at, sa.literal_column("rowid"))):
        if found.order_id in orders or found.customer in customers:
            writes[found.customer][found.order_id].append(Write.model_validate_json(found.document))
    for customer, by_order in writes.items():
        missing: list[Payment] = []
        for order_id in by_order.keys() & orders.keys():
            stored = Order.model_validate_json(connection.execute(ORDER, {"id": order_id}).scalar_one())
            merged, lacked = keep_writes(orders[order_id], stored, by_order[order_id])
            orders[order_id] = validate(
                Order, merged.model_dump(), f"Order {order_id}, with the requests made on it here,"
            )
            missing += lacked
        if customer in customers:
            document = connection.scalar(CUSTOMER, {"id": customer})
            account = Customer.model_validate_json(document) if document else customers[customer]
            unseen = [write for order_id in by_order.keys() - orders.keys() for write in by_order[order_id]]
            customers[customer] = keep_account_writes(customers[customer], account, by_order[""], missing, unseen)
