"""A shop with a catalogue, contacts and several payment methods, for the capabilities that need them."""

from support.shop import HOME, HOME_CN, item, order, parcel, stored

PRODUCTS = {
    "Rain Jacket": {
        "yellow-s": ({"color": "yellow", "size": "S"}, 9000, True),
        "yellow-m": ({"color": "yellow", "size": "M"}, 9000, True),
        "yellow-l": ({"color": "yellow", "size": "L"}, 9000, True),
        "black-m": ({"color": "black", "size": "M"}, 10000, True),
        "black-l": ({"color": "black", "size": "L"}, 10000, False),
        "grey-m": ({"color": "grey", "size": "M"}, 6000, True),
    },
    "Plant Pot": {
        "pot-white": ({"color": "white"}, 800, True),
        "pot-green": ({"color": "green"}, 1000, True),
        "pot-brown": ({"color": "brown"}, 500, True),
    },
    "Memory Stick": {
        "stick-128": ({"capacity": "128 GB"}, 1500, True),
        "stick-256": ({"capacity": "256 GB"}, 2500, True),
    },
    "牛仔裤": {
        "jeans-30": ({"颜色": "蓝色", "尺码": "30"}, 15900, True),
        "jeans-31": ({"颜色": "蓝色", "尺码": "31"}, 15900, True),
        "jeans-black": ({"颜色": "黑色", "尺码": "30"}, 17900, True),
    },
}


def bought(variant, quantity=1, **more):
    name = next(name for name, variants in PRODUCTS.items() if variant in variants)
    options, price, _ = PRODUCTS[name][variant]
    return item(name, price, quantity, variant=variant, options=options, **more)


ORDERS = [
    order("7301", "pending", item("Garden Hose", 3000), bought("pot-white", 3), shipping_fee=400),
    order("7302", "pending", item("Road Bicycle", 75000), item("Cycle Helmet", 25000), bought("stick-128"), days=2),
    order("7304", "shipped", item("Wall Clock", 4500), days=4, shipments=[parcel("JD0001")]),
    order(
        "7305",
        "delivered",
        bought("yellow-m"),
        item("Dinner Plate", 1000, 3),
        item("Sun Hat", 2000, final_sale=True),
        days=9,
        shipping_fee=600,
    ),
    order(
        "7400", "pending", item("Secret Telescope", 12345), customer="omar", address=HOME | {"line1": "8 Hidden Way"}
    ),
    order("660012340001", "pending", item("电动牙刷", 19900), item("替换刷头", 1500, 2), customer="ning"),
    order("660012340004", "delivered", bought("jeans-30"), item("玻璃杯", 2900, 2), customer="ning", days=8),
]


def shop(*orders, gift=5000):
    def customer(name, label, phone, address, *methods):
        card = {"id": f"{name}-card", "kind": "card", "label": label}
        details = {"email": f"{name}@example.com", "phone": phone, "address": address}
        return {"id": name, "name": address["name"], "payment_methods": [card, *methods], **details}

    paypal = {"id": "ines-paypal", "kind": "paypal", "label": "PayPal"}
    gift_card = {"id": "ines-gift", "kind": "gift_card", "label": "Gift card", "balance": gift}
    return {
        "customers": [
            customer("ines", "Amex 0005", "+12025550100", HOME, paypal, gift_card),
            customer("omar", "Visa 7777", "+12025550177", HOME | {"name": "Omar Vale", "line1": "8 Hidden Way"}),
            customer(
                "ning", "银联卡", "+8613700000000", HOME_CN, {"id": "ning-ali", "kind": "wallet", "label": "支付宝"}
            ),
        ],
        "products": [
            {
                "id": name,
                "name": name,
                "variants": [{"id": v, "options": o, "price": p, "available": a} for v, (o, p, a) in variants.items()],
            }
            for name, variants in PRODUCTS.items()
        ],
        "orders": list(orders or ORDERS),
    }


def money(agent, order_id):
    """What has moved since the order was paid for: charges as positive, refunds as negative."""
    later = stored(agent, order_id)["payments"][1:]
    return [(p["method"].partition("-")[2], p["amount"] * (1 if p["kind"] == "payment" else -1)) for p in later]


def contents(agent, order_id):
    return [(line["variant"] or line["name"], line["quantity"]) for line in stored(agent, order_id)["items"]]


def account(agent, name="ines"):
    return next(customer for customer in agent.export_orders()["customers"] if customer["id"] == name)


def gift_balance(agent):
    return account(agent)["payment_methods"][2]["balance"]


def receive(agent, **options):
    return agent.mark_received(agent.open_requests()[0].reference, by="kit", **options)
