"""A small shop for tests, and a customer to talk to it."""

from datetime import UTC, datetime, timedelta

NOW = datetime(2027, 3, 10, 15, 0, tzinfo=UTC)  # a Wednesday

HOME = {
    "name": "Ines Park",
    "phone": "+12025550100",
    "line1": "5 Fern Road",
    "line2": "",
    "city": "Boise",
    "region": "ID",
    "postal_code": "83702",
    "country": "US",
}
HOME_CN = {
    "name": "周宁",
    "phone": "+8613700000000",
    "line1": "玄武区中山路9号2栋301室",
    "line2": "",
    "city": "南京市",
    "region": "江苏省",
    "postal_code": "210000",
    "country": "CN",
}


class Clock:
    def __init__(self):
        self.now = NOW

    def __call__(self):
        return self.now

    def advance(self, **time):
        self.now += timedelta(**time)


def ago(days):
    return (NOW - timedelta(days=days)).isoformat()


def item(name, price, quantity=1, **more):
    return {"name": name, "price": price, "quantity": quantity, **more}


def parcel(number, status="in_transit", days=1, **more):
    event = {"at": ago(days), "place": "Ogden, UT", "text": "Scanned"}
    return {"carrier": "DHL", "tracking_number": number, "status": status, "events": [event], **more}


def order(order_id, status, *items, customer="ines", days=1, paid=None, **more):
    chinese = customer == "ning"
    paid = sum(i["price"] * i["quantity"] for i in items) + more.get("shipping_fee", 0) if paid is None else paid
    return {
        "id": order_id,
        "customer": customer,
        "status": status,
        "placed_at": ago(days),
        "delivered_at": ago(max(0, days - 3)) if status == "delivered" else None,
        "currency": "CNY" if chinese else "USD",
        "address": HOME_CN if chinese else HOME,
        "items": [{"id": f"{order_id}-{n}", **line} for n, line in enumerate(items, 1)],
        "payments": [{"kind": "payment", "amount": paid, "method": f"{customer}-card", "at": ago(days)}],
        **more,
    }


def snapshot(*orders):
    labels = {"ines": "Amex 0005", "omar": "Visa 7777", "ning": "银联卡"}
    customers = [
        {"id": name, "payment_methods": [{"id": f"{name}-card", "kind": "card", "label": label}]}
        for name, label in labels.items()
    ]
    return {"version": 1, "customers": customers, "products": [], "orders": list(orders or ORDERS)}


ORDERS = [
    order("7301", "pending", item("Garden Hose", 3000), item("Plant Pot", 800, 3), shipping_fee=400),
    order("7302", "pending", item("Road Bicycle", 75000), days=2),
    order("7303", "pending", item("Noise Cancelling Speaker", 31000), days=5),
    order("7304", "shipped", item("Wall Clock", 4500), days=4, shipments=[parcel("JD0001")]),
    order(
        "7305",
        "delivered",
        item("Rain Jacket", 9000, options={"color": "yellow"}),
        item("Dinner Plate", 1000, 3),
        item("Sun Hat", 2000, final_sale=True),
        days=9,
    ),
    order("7306", "delivered", item("Camp Stove", 6000), days=70),
    order("7400", "pending", item("Secret Telescope", 12345), customer="omar"),
    order("660012340001", "pending", item("电动牙刷", 19900), customer="ning"),
    order("660012340002", "pending", item("平板电脑", 329900), customer="ning", days=2),
    order("660012340003", "shipped", item("机械键盘", 39900), customer="ning", days=4, shipments=[parcel("YT0002")]),
    order("660012340004", "delivered", item("牛仔裤", 15900), item("玻璃杯", 2900, 2), customer="ning", days=8),
]


class Customer:
    def __init__(self, agent, name="ines", conversation=None):
        self.agent, self.name, self.conversation = agent, name, conversation or f"with-{name}"

    def say(self, *messages, **options):
        """The answer to the last message."""
        turns = [self.agent.send(m, conversation=self.conversation, customer=self.name, **options) for m in messages]
        return turns[-1]

    @property
    def last_heard(self):
        return self.agent.transcript(self.conversation)[-1].text


def stored(agent, order_id):
    return next(order for order in agent.export_orders()["orders"] if order["id"] == order_id)


def refunds(agent, order_id):
    return [payment["amount"] for payment in stored(agent, order_id)["payments"] if payment["kind"] == "refund"]


def returned(agent, order_id):
    requests = stored(agent, order_id)["requests"]
    return [(line["item"], line["quantity"]) for request in requests for line in request["items"]]
