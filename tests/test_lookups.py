import pytest
from support.shop import ORDERS, Customer, item, order, parcel


def test_one_order_in_full(ines):
    turn = ines.say("what is happening with order #7301")
    assert (turn.intents, turn.awaiting, turn.understood_by) == (["order_status"], None, "local")
    assert all(fact in turn.text for fact in ("7301", "Garden Hose", "3 × Plant Pot", "$58.00", "5 Fern Road"))
    assert turn.usage.model_calls == 0


def test_several_orders_in_one_message(ines):
    text = ines.say("show me 7302 and 7306").text
    assert "Road Bicycle" in text and "Camp Stove" in text and "Garden Hose" not in text


@pytest.mark.parametrize("message", ["my orders", "list all my orders please", "我的订单"])
def test_all_orders(ines, message):
    text = ines.say("show 7304", message).text
    assert all(o["id"] in text for o in ORDERS if o["customer"] == "ines") and "7400" not in text


def test_a_long_history_gives_a_short_list_and_is_still_searched(open_agent):
    many = [order(f"9{n:04}", "delivered", item("Ink Refill", 500), days=n + 1) for n in range(300)]
    ines = Customer(open_agent(*many, order("81234567", "pending", item("Lawn Mower", 9900), days=400)))
    listed = ines.say("show my orders").text
    assert listed.count("Order 9") == 8 and "more orders" in listed
    assert "Lawn Mower" in ines.say("status of the order ending in 4567").text
    assert "Lawn Mower" in ines.say("I want to cancel an order").text


def test_tracking_names_carrier_number_and_latest_scan(ines):
    text = ines.say("where has my wall clock got to?").text
    assert all(fact in text for fact in ("7304", "DHL", "JD0001", "Ogden, UT")) and "scanned for" not in text


def test_split_shipments_and_what_has_not_left(open_agent):
    parcels = [parcel("AA111", "delivered", items=["8001-1"]), parcel("BB222", items=["8001-2"])]
    goods = item("Desk", 100), item("Stool", 100), item("Mirror", 100)
    text = Customer(open_agent(order("8001", "shipped", *goods, shipments=parcels))).say("track 8001").text
    assert "Parcel 1 (Desk) is marked as delivered" in text and "Parcel 2 (Stool) is on its way" in text
    assert "Not sent yet: Mirror" in text


def test_a_stalled_parcel_is_called_stalled(ines, clock):
    clock.advance(days=6)
    assert "not been scanned for 7 days" in ines.say("track 7304").text


def test_an_unshipped_order_has_no_tracking(ines):
    assert "has not shipped yet" in ines.say("track 7301").text


@pytest.mark.parametrize(
    "template", ["show order {}", "track {}", "cancel {}", "return {}", "change the address on {}"]
)
def test_somebody_elses_order_looks_like_a_missing_one(agent, template):
    theirs = Customer(agent, conversation="a").say(template.format("7400"))
    missing = Customer(agent, conversation="b").say(template.format("7499"))
    assert theirs.text.replace("7400", "N") == missing.text.replace("7499", "N")
    assert "7400" in theirs.text and "Telescope" not in theirs.text


def test_a_guest_is_asked_to_sign_in_and_the_request_then_carries_on(agent):
    turn = Customer(agent, None, "c").say("where is 7304?")
    assert turn.awaiting == "answer" and "sign in" in turn.text and "JD0001" not in turn.text
    assert "JD0001" in Customer(agent, "ines", "c").say("hello again").text


def test_a_customer_with_no_orders(agent):
    assert "can't find any orders" in Customer(agent, "nobody").say("cancel my order").text


def test_a_product_name_stays_text(open_agent):
    name = "{{ 7*7 }} [bold]Mug\x1b[31m"
    text = Customer(open_agent(order("8001", "pending", item(name, 100)))).say("show 8001").text
    assert "{{ 7*7 }} [bold]Mug" in text and "\x1b" not in text


def test_nothing_to_track(open_agent):
    ines = Customer(open_agent(*(order(number, "cancelled", item("Desk", 100)) for number in ("8001", "8002"))))
    assert "has a parcel to track" in ines.say("where is my package?").text


@pytest.mark.parametrize(("currency", "shown"), [("JPY", "¥300,050"), ("HUF", "3,000.5"), ("KWD", "300.050")])
def test_minor_units_are_those_of_iso_4217(open_agent, currency, shown):
    agent = open_agent(order("8001", "pending", item("Desk", 300050), currency=currency))
    assert shown in Customer(agent).say("show 8001").text
