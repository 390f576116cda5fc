"""A change that names goods which are in no order does not fall to the order last spoken of."""

import pytest
from support.shop import Customer, refunds, stored

TOOTHBRUSH, JEANS = "660012340001", "660012340004"


def after_tracking(agent, number):
    customer = Customer(agent, "ning" if len(number) > 4 else "ines")
    customer.say(f"查物流 {number}" if len(number) > 4 else f"track {number}")
    return customer


@pytest.mark.parametrize(
    ("number", "message"),
    [
        ("7304", "scrap the record player order"),
        ("7301", "cancel the order with the blender"),
        ("7301", "cancel that laptop"),
        ("7301", "cancel the one with the slippers"),
        ("7301", "I no longer need the stroller, cancel it"),
        ("7301", "change the delivery address for my sofa"),
        ("7301", "pay for the piano order with paypal instead"),
        ("7305", "I'd like to send back my camera"),
        ("7305", "exchange the boots for a bigger size"),
        ("7305", "the monitor arrived broken"),
        (TOOTHBRUSH, "那个唱片机的订单取消吧"),
        (TOOTHBRUSH, "吸尘器那单不要了"),
        (TOOTHBRUSH, "微波炉不要了"),
        (TOOTHBRUSH, "把床垫的收货地址改一下"),
        (JEANS, "我要退那双皮靴"),
        (JEANS, "显示器收到就是坏的"),
    ],
)
def test_goods_that_match_nothing_get_a_question(agent, number, message):
    customer = after_tracking(agent, number)
    before = agent.export_orders()["orders"]
    text = customer.say(message).text
    assert "can't find an order like that" in text or "没有找到这样的订单" in text
    customer.say("yes")
    assert agent.export_orders()["orders"] == before


@pytest.mark.parametrize(
    ("number", "message"),
    [
        ("7301", "cancel it"),
        ("7301", "cancel that order"),
        ("7301", "cancel the whole thing"),
        ("7301", "scrap the damn order"),
        ("7301", "cancel my purchse"),
        ("7301", "cancel the order for my mother"),
        ("7301", "cancel the order, my wife already bought one"),
        ("7301", "my car broke down and I need the money, cancel the order"),
        ("7301", "cancel it, I have to replace my fridge"),
        ("7305", "return the parcel"),
        ("7305", "return the coat"),
        ("7305", "the zipper is broken"),
        (TOOTHBRUSH, "这个不要了"),
        (TOOTHBRUSH, "那单取消吧"),
        (TOOTHBRUSH, "这破东西不要了"),
        (TOOTHBRUSH, "我不想要了，家里已经有冰箱了"),
        (JEANS, "拉链坏了"),
        (JEANS, "怎么退回去，我要退货"),
    ],
)
def test_other_nouns_leave_the_order_in_hand(agent, number, message):
    text = after_tracking(agent, number).say(message).text
    assert number in text and "can't find" not in text and "没有找到" not in text


def test_the_answer_takes_the_request_to_the_right_order(agent):
    after_tracking(agent, "7302").say("cancel the sprinkler order", "7301", "yes")
    assert refunds(agent, "7301") == [5800] and stored(agent, "7302")["status"] == "pending"


def test_other_goods_end_a_proposal(agent, ines):
    assert ines.say("cancel 7301", "no, cancel the record player order").awaiting != "confirmation"
    ines.say("yes")
    assert stored(agent, "7301")["status"] == "pending"


def test_other_goods_are_not_taken_for_the_item_last_named(ines):
    assert ines.say("where is my rain jacket?", "return the camera").awaiting != "confirmation"
