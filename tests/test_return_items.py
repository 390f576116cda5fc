import pytest
from support.shop import Customer, ago, item, order, refunds, returned

JACKET, PLATES = "7305-1", "7305-2"


@pytest.mark.parametrize(
    ("messages", "lines"),
    [
        (["I need to send back the jacket"], [(JACKET, 1)]),
        (["return two plates"], [(PLATES, 2)]),
        (["return the plates"], [(PLATES, 3)]),
        (["I want to return one of the dinner plates and the rain jaket"], [(JACKET, 1), (PLATES, 1)]),
        (["return the plate", "2"], [(PLATES, 2)]),
        (["return the plate", "all of them"], [(PLATES, 3)]),
        (["return 9 plates", "one"], [(PLATES, 1)]),
        (["I'd like to make a return", "the first one"], [(JACKET, 1)]),
        (["start a return on 7305", "everything except the jacket"], [(PLATES, 3)]),
        (["return the stove", "what about the jacket?"], [(JACKET, 1)]),
        (["return the plates", "sure, but make that 2"], [(PLATES, 2)]),
        (["return the plates", "make that one"], [(PLATES, 1)]),
        (["return everything but the jacket"], [(PLATES, 3)]),
        (["return the plates", "one less"], [(PLATES, 2)]),
        (["return two plates", "where is 7304?", "back to returning the plate"], [(PLATES, 2)]),
        (["return the jacket and the hat"], [(JACKET, 1)]),
        (["return the plates", "yes but only one"], [(PLATES, 1)]),
        (["return the jacket", "and two plates as well"], [(JACKET, 1), (PLATES, 2)]),
        (["return the jacket", "no, the plates"], [(PLATES, 3)]),
        (["return the plates, I'm keeping one"], [(PLATES, 2)]),
        (["return a couple of plates", "one more"], [(PLATES, 3)]),
        (["return plate x2, jacket x1"], [(JACKET, 1), (PLATES, 2)]),
        (["return one plate", "yes, all of them"], [(PLATES, 3)]),
        (["The jacket is great but the plates are ugly, I want to return them"], [(PLATES, 3)]),
        (["the jacket is too tight", "ok I'll return it"], [(JACKET, 1)]),
        (["return the jacket and the plates", "take the jacket off"], [(PLATES, 3)]),
        (["return the whole order 7305", "don't return the plates"], [(JACKET, 1)]),
    ],
)
def test_lines_and_quantities(agent, ines, messages, lines):
    assert ines.say(*messages).awaiting == "confirmation"
    assert returned(agent, "7305") == []
    ines.say("yes")
    assert returned(agent, "7305") == lines and refunds(agent, "7305") == []


@pytest.mark.parametrize(
    ("messages", "lines"),
    [
        (["裤子不合适，想退货"], [("660012340004-1", 1)]),
        (["杯子退一个"], [("660012340004-2", 1)]),
        (["我要退玻璃杯", "两个都退"], [("660012340004-2", 2)]),
        (["玻璃杯退两个", "不是两个是一个"], [("660012340004-2", 1)]),
        (["杯子退一只", "还是两只都退吧"], [("660012340004-2", 2)]),
        (["上个月买的裤子想退货"], [("660012340004-1", 1)]),
        (["杯子退货", "留一个"], [("660012340004-2", 1)]),
        (["裤子退了杯子不退"], [("660012340004-1", 1)]),
        (["裤子跟杯子各退一个"], [("660012340004-1", 1), ("660012340004-2", 1)]),
        (["申請退貨", "除了牛仔褲都退"], [("660012340004-2", 2)]),
    ],
)
def test_lines_and_quantities_in_chinese(agent, ning, messages, lines):
    ning.say(*messages, "确认")
    assert returned(agent, "660012340004") == lines


@pytest.mark.parametrize(
    ("message", "reason"),
    [("return the sun hat", "final sale"), ("return the stove", "30 days"), ("return the clock", "still on its way")],
)
def test_refusals_give_their_reason(agent, ines, message, reason):
    before = agent.export_orders()
    turn = ines.say(message)
    ines.say("yes")
    assert turn.awaiting is None and reason in turn.text and agent.export_orders() == before


@pytest.mark.parametrize(("days", "awaiting"), [(30, "confirmation"), (31, None)])
def test_the_last_day_of_the_window_counts(open_agent, days, awaiting):
    agent = open_agent(order("8001", "delivered", item("Desk", 100), days=40, delivered_at=ago(days)))
    assert Customer(agent).say("return the desk").awaiting == awaiting


def test_an_unknown_delivery_date_goes_to_staff(open_agent):
    agent = open_agent(order("8001", "delivered", item("Desk", 100), delivered_at=None))
    Customer(agent).say("return the desk", "yes")
    assert agent.approvals()[0].reasons == ("delivery_date_unknown",)


def test_a_discount_is_shared_out_to_the_cent_and_nothing_is_returned_twice(open_agent):
    agent = open_agent(order("8001", "delivered", item("Vase", 1000, 3), shipping_fee=500, paid=2500))
    ines = Customer(agent)
    texts = [ines.say("return one vase", "yes").text for _ in range(3)]
    assert ["$6.66" in texts[0], "$6.67" in texts[1], "$6.67" in texts[2]] == [True] * 3
    assert "already a request" in ines.say("return one vase").text


def test_two_variants_of_one_product_are_told_apart(open_agent):
    shirts = [item("Polo Shirt", 2000, options={"color": color}) for color in ("red", "black")]
    agent = open_agent(order("8001", "delivered", *shirts))
    ines = Customer(agent)
    assert "Which of these" in ines.say("return the polo shirt").text
    ines.say("the black one", "yes")
    assert returned(agent, "8001") == [("8001-2", 1)]


@pytest.mark.parametrize(
    ("messages", "lines"),
    [
        (["return a polo shirt", "red", "large"], ["8001-2"]),
        (["return the large shirts"], ["8001-2", "8001-3"]),
        (["return one of each polo shirt"], ["8001-1", "8001-2", "8001-3"]),
    ],
)
def test_variants_are_narrowed_by_their_options(open_agent, messages, lines):
    options = [("red", "S"), ("red", "L"), ("black", "L")]
    shirts = [item("Polo Shirt", 2000, options={"color": color, "size": size}) for color, size in options]
    agent = open_agent(order("8001", "delivered", *shirts))
    Customer(agent).say(*messages, "yes")
    assert returned(agent, "8001") == [(line, 1) for line in lines]


def test_the_reply_says_where_to_send_it(open_agent):
    ines = Customer(open_agent(policy='returns.address = "Dock 4, Reno"'))
    assert "send it to Dock 4, Reno" in ines.say("return the jacket", "yes").text


def test_a_thing_that_was_never_bought_is_not_silently_dropped(ines):
    assert 'can\'t see "trombone"' in ines.say("return the jacket and the trombone").text


def test_an_item_from_another_order_is_pointed_out(ines):
    turn = ines.say("return the stove from 7305")
    assert turn.awaiting == "answer" and "can't see" in turn.text


def test_small_returns_add_up_to_an_approval_and_waiting_units_are_reserved(open_agent):
    agent = open_agent(order("8001", "delivered", item("Vase", 15000, 2)))
    ines = Customer(agent)
    assert ines.say("return one vase", "yes").awaiting is None
    assert ines.say("return one vase", "yes").awaiting == "approval"
    assert "already a request" in ines.say("return one vase").text


def test_staff_being_slow_does_not_close_the_window(open_agent, clock):
    agent = open_agent(order("8001", "delivered", item("Desk", 50000), days=40, delivered_at=ago(29)))
    Customer(agent).say("return the desk", "yes")
    clock.advance(days=4)
    agent.decide(agent.approvals()[0].id, "approve", by="staff")
    assert returned(agent, "8001") == [("8001-1", 1)]


@pytest.mark.parametrize(
    "reply", ["yes, just one", "ok one", "yes all", "yes, the whole order", "yes just that one", "ok for now"]
)
def test_a_yes_with_a_word_of_scope_is_not_a_yes(agent, ines, reply):
    ines.say("return two plates and the jacket", reply)
    assert returned(agent, "7305") == []
