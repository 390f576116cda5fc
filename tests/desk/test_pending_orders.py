"""Cancelling some items, changing the payment, and the default address."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.desk import account, contents, gift_balance, money, shop
from support.shop import Customer, item, order, stored


@pytest.mark.parametrize(
    ("messages", "left", "refund"),
    [
        (["cancel the hose"], [("pot-white", 3)], 3000),
        (["remove the hose from my order"], [("pot-white", 3)], 3000),
        (["cancel 7301", "yes but keep the pots"], [("pot-white", 3)], 3000),
        (["cancel everything in 7301 except the hose"], [("Garden Hose", 1)], 2400),
        (["cancel two of the pots"], [("Garden Hose", 1), ("pot-white", 1)], 1600),
        (["remove the hose from my order but keep the pots"], [("pot-white", 3)], 3000),
        (["change the pots from 3 to 2"], [("Garden Hose", 1), ("pot-white", 2)], 800),
        (["I only want the hose"], [("Garden Hose", 1)], 2400),
        (["I just want the hose, not the pots"], [("Garden Hose", 1)], 2400),
        (["I only need one pot"], [("Garden Hose", 1), ("pot-white", 1)], 1600),
    ],
)
def test_some_items_are_cancelled_and_shipping_is_kept(agent, ines, messages, left, refund):
    ines.say(*messages, "yes")
    assert (contents(agent, "7301"), money(agent, "7301")) == (left, [("card", -refund)])
    ines.say("cancel 7301", "yes")
    assert sum(amount for _, amount in money(agent, "7301")) == -5800


@pytest.mark.parametrize("message", ["替换刷头取消一个", "两个刷头取消一个", "刷头少要一个"])
def test_in_chinese(agent, ning, message):
    ning.say(message, "确认")
    assert contents(agent, "660012340001") == [("电动牙刷", 1), ("替换刷头", 1)]


@pytest.mark.parametrize("messages", [["cancel the hose and the pots"], ["cancel the hose", "no, the whole order"]])
def test_every_item_is_the_whole_order_with_its_shipping(agent, ines, messages):
    ines.say(*messages, "yes")
    assert (stored(agent, "7301")["status"], money(agent, "7301")) == ("cancelled", [("card", -5800)])


@pytest.mark.parametrize("reply", ["yes, cancel the order", "yes cancel 7301", "yes, all"])
def test_a_yes_to_more_is_no_yes_to_part(agent, ines, reply):
    assert ines.say("cancel the hose", reply).awaiting == "confirmation" and money(agent, "7301") == []


def test_cancelling_piece_by_piece_does_not_get_under_the_limit(open_agent):
    ines = Customer(agent := open_agent(order("1", "pending", item("Oak Stool", 15000, 3))))
    assert ines.say("cancel one stool", "yes", "cancel one stool", "yes").awaiting == "approval"
    assert money(agent, "1") == [("card", -15000)]


def test_one_priced_change_waits_for_staff_at_a_time(ines):
    ines.say("cancel the helmet", "yes")
    assert "can't make this change alongside it" in ines.say("change the memory stick to 256 GB").text


@pytest.mark.parametrize("message", ["add another pot to order 7301", "change the quantity of pots to 5"])
def test_nothing_can_be_added(ines, message):
    turn = ines.say(message)
    assert turn.awaiting is None and "can't add" in turn.text


def test_listed_reasons_are_asked_for_and_recorded(open_agent):
    ines = Customer(agent := open_agent(policy='[cancel]\nreasons = ["no longer needed", "ordered by mistake"]'))
    assert "2. ordered by mistake" in ines.say("cancel 7301").text
    assert "only cancel for one of these" in ines.say("the weather is bad").text
    ines.say("I don't need it any more", "yes")
    assert stored(agent, "7301")["cancel_reason"] == "no longer needed"


@pytest.mark.parametrize(
    "messages",
    [
        ["pay for 7301 with PayPal instead of my Amex"],
        ["change the payment on 7301", "paypal"],
        ["change how 7301 is paid", "1"],
    ],
)
def test_the_payment_moves_and_a_later_refund_follows_it(agent, ines, messages):
    ines.say(*messages, "yes")
    assert money(agent, "7301") == [("paypal", 5800), ("card", -5800)]
    assert "Paid: $58.00\n" in ines.say("show 7301").text
    ines.say("cancel 7301", "yes")
    assert money(agent, "7301")[2:] == [("paypal", -5800)]


def test_a_moved_payment_does_not_count_towards_the_approval_limit(ines):
    assert ines.say("switch 7302 to PayPal", "yes", "cancel the memory stick", "yes").awaiting is None


def test_a_gift_card_is_refused_with_its_balance_or_else_debited(open_agent):
    ines = Customer(open_agent())
    assert "balance of $50.00" in ines.say("pay for 7301 with my gift card instead").text
    ines = Customer(agent := open_agent(gift=6000), conversation="later")
    ines.say("pay for 7301 with my gift card instead", "yes")
    assert gift_balance(agent) == 200
    ines.say("cancel 7301", "yes")
    assert gift_balance(agent) == 6000


def test_one_gift_card_cannot_pay_for_two_orders_at_once(open_agent):
    agent = open_agent(*(order(f"80{n}", "pending", item("Oak Stool", 4000)) for n in range(4)))
    tabs = [Customer(agent, conversation=f"80{n}") for n in range(4)]
    for tab in tabs:
        assert tab.say(f"pay for {tab.conversation} with my gift card instead").awaiting == "confirmation"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda tab: tab.say("yes"), tabs))
    assert gift_balance(agent) == 1000 and sum(bool(money(agent, tab.conversation)) for tab in tabs) == 1


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("pay for 7301 with Klarna instead", "can't see that payment method"),
        ("pay for 7304 with PayPal instead", "has already shipped"),
    ],
)
def test_payment_refusals(ines, message, told):
    assert told in ines.say(message).text


def test_the_default_address_changes_apart_from_orders(agent, ines):
    ines.say("please update my default address", "31 Larch Drive, Omaha, NE 68102", "yes")
    assert account(agent)["address"]["city"] == "Omaha" and stored(agent, "7301")["address"]["city"] == "Boise"
    agent.import_orders(shop())
    ines.say("send 7301 to my default address", "yes")
    assert stored(agent, "7301")["address"]["line1"] == "31 Larch Drive"


def test_an_order_and_the_default_each_need_their_own_yes(agent, ines):
    ines.say("send 7301 to 31 Larch Drive, Omaha, NE 68102 and make it my default address too", "yes")
    assert (stored(agent, "7301")["address"]["city"], account(agent)["address"]["city"]) == ("Omaha", "Boise")
    ines.say("yes")
    assert account(agent)["address"]["city"] == "Omaha"


def test_a_default_address_abroad_needs_approval(agent, ines):
    assert ines.say("change my default address to 4 Mill Lane, Leeds LS1 4AB, UK", "yes").awaiting == "approval"
    agent.decide(agent.approvals()[0].id, "approve", by="kit")
    assert account(agent)["address"]["country"] == "GB"


@pytest.mark.parametrize(
    "messages", [["cancel the hose", "yes", "cancel the hose"], ["make the pots green", "yes", "change it back"]]
)
def test_asking_again_or_undoing_never_proposes_to_cancel_the_order(ines, messages):
    assert ines.say(*messages).awaiting == "answer"


def test_not_wanting_a_payment_method_is_not_cancelling(agent, ning):
    ning.say("660012340001不要用银联了，改支付宝", "好的")
    assert money(agent, "660012340001") == [("ali", 22900), ("card", -22900)]


def test_a_method_that_is_ruled_out_is_not_chosen(ines):
    assert ines.say("pay for 7301 with anything but PayPal").awaiting == "answer"


def test_a_card_that_is_not_theirs_is_not_taken_for_the_one_that_is(ines):
    assert "can't see that payment method" in ines.say("pay for 7301 with my Amex ending 9999").text
