"""What happens to a request after it is made, and what the customer is told of their money."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.desk import ORDERS, gift_balance, money, receive, shop
from support.shop import Customer, ago, returned, stored

from aftercart import AlreadyDecided, InvalidInput, NotFound


def with_refund(order, amount):
    return order | {
        "payments": [*order["payments"], {"kind": "refund", "amount": amount, "method": "ines-card", "at": ago(0)}]
    }


def test_the_refund_goes_out_once_however_many_mark_it_received(agent, ines):
    ines.say("return two plates", "yes")
    [request] = agent.open_requests()
    assert (request.amount, request.kind) == (2000, "return")

    def mark(_):
        try:
            return bool(agent.mark_received(request.reference.lower(), by="kit", note="Thanks!"))
        except AlreadyDecided:
            return False

    with ThreadPoolExecutor(5) as pool:
        assert sum(pool.map(mark, range(5))) == 1
    assert (
        money(agent, "7305") == [("card", -2000)]
        and "refunded $20.00" in ines.last_heard
        and "Thanks!" in ines.last_heard
    )
    assert agent.open_requests() == [] and not mark(0)
    with pytest.raises(NotFound):
        agent.mark_received("RET-0", by="kit")


def test_staff_can_refund_less_but_not_more(agent, ines):
    ines.say("return two plates", "yes")
    with pytest.raises(InvalidInput, match=r"At most \$20.00"):
        receive(agent, amount=2001)
    assert "less than the $20.00" in receive(agent, amount=1500).text
    assert "$10.00 to Amex" in ines.say("return one plate").text


def test_a_return_that_the_shop_has_paid_itself_is_closed_with_no_second_refund(agent, ines):
    ines.say("return two plates", "yes")
    agent.import_orders({"orders": [with_refund(ORDERS[3], 2000)]})
    receive(agent)
    assert money(agent, "7305") == [("card", -2000)]


def test_after_a_refund_that_may_be_part_of_it_staff_must_give_the_amount(agent, ines):
    ines.say("return two plates", "yes")
    agent.import_orders({"orders": [with_refund(ORDERS[3], 1200)]})
    with pytest.raises(InvalidInput, match="may already be part of it"):
        receive(agent)
    receive(agent, amount=800)
    assert money(agent, "7305") == [("card", -1200), ("card", -800)]


def test_an_intercepted_parcel_that_comes_back_cancels_the_order(agent, ines):
    ines.say("cancel 7304", "yes")
    receive(agent)
    assert (stored(agent, "7304")["status"], money(agent, "7304")) == ("cancelled", [("card", -4500)])


@pytest.mark.parametrize("message", ["cancel my return", "actually I'll keep the jacket", "don't return it after all"])
def test_an_open_return_is_withdrawn_after_a_yes_and_can_be_made_again(agent, ines, message):
    ines.say("return the jacket", "yes")
    reference = agent.open_requests()[0].reference
    assert ines.say(message).awaiting == "confirmation" and agent.open_requests()
    ines.say("yes")
    with pytest.raises(AlreadyDecided):
        agent.mark_received(reference, by="kit")
    ines.say("return the jacket", "yes")
    assert [request["status"] for request in stored(agent, "7305")["requests"]] == ["withdrawn", "open"]


def test_of_two_requests_the_right_one_is_withdrawn(agent, ines):
    ines.say("return the jacket", "yes", "return one plate", "yes")
    assert "Which would you like to call off" in ines.say("cancel my return").text
    ines.say("2", "yes")
    assert [request.amount for request in agent.open_requests()] == [9000]


def test_a_return_that_was_received_first_cannot_be_withdrawn(agent, ines):
    ines.say("return the jacket", "yes", "cancel my return")
    receive(agent)
    ines.say("yes")
    assert stored(agent, "7305")["requests"][0]["status"] == "completed"


def test_refund_status_follows_the_money(agent, ines):
    assert "can't see a refund" in ines.say("where is my refund?").text
    ines.say("return the jacket", "yes")
    assert (
        "not marked the goods as received yet. Once we have, we will refund $90.00"
        in ines.say("where is my refund?").text
    )
    receive(agent)
    assert (
        "We refunded $90.00 to Amex 0005 on Mar 10"
        in Customer(agent, conversation="new").say("has my refund been sent?").text
    )
    assert "No refund has been made on order 7301" in ines.say("was 7301 refunded yet?").text
    ines.say("cancel 7302", "yes")
    assert "waiting for our team's approval" in ines.say("when do I get my money back?").text
    agent.decide(agent.approvals()[0].id, "reject", by="kit")
    assert "was not approved" in ines.say("refund status").text
    assert "can't see a refund" in Customer(agent, "omar").say("where is my refund?").text


def test_a_refund_goes_elsewhere_only_where_the_policy_allows(open_agent):
    ines = Customer(open_agent())
    turn = ines.say("return the jacket and refund it to my gift card")
    assert "can only go to the payment method that paid" in turn.text and "to Amex" in turn.text
    ines = Customer(agent := open_agent(policy='[refunds]\nreturns = "original_or_gift_card"'), conversation="later")
    ines.say("return the jacket and refund it to my gift card", "yes")
    receive(agent)
    assert (money(agent, "7305"), gift_balance(agent)) == ([("gift", -9000)], 14000)


def everything(agent):
    ines = Customer(agent)
    for request in (
        "make the pots green instead",
        "cancel the hose",
        "pay for 7301 with my gift card instead",
        "return one plate",
    ):
        assert ines.say(request).awaiting == "confirmation"
        ines.say("yes")
    receive(agent)
    ines.say("exchange the jacket for a large", "yes", "cancel my exchange", "yes", "a plate is cracked", "yes")
    agent.decide(agent.approvals()[0].id, "approve", by="kit", amount=300)
    return agent.export_orders()


@pytest.mark.parametrize("file", ["stale", "exported", "customers only"])
def test_importing_again_keeps_every_kind_of_change_once(agent, file):
    before = everything(agent)
    assert gift_balance(agent) == 1600 and len(returned(agent, "7305")) == 3
    for _ in range(2):
        agent.import_orders({"stale": shop(), "exported": before, "customers only": shop() | {"orders": []}}[file])
        assert agent.export_orders() == before


def test_the_shops_own_untagged_record_of_a_change_is_not_added_to(agent):
    before = everything(agent)
    theirs = agent.export_orders()
    for order in theirs["orders"]:
        order["payments"] = [{key: p[key] for key in ("kind", "amount", "method", "at")} for p in order["payments"]]
        order["items"] = [{key: value for key, value in line.items() if key != "paid"} for line in order["items"]]
    agent.import_orders(theirs)
    assert agent.export_orders() == before


@pytest.mark.parametrize("question", ["where do I send it?", "I've already posted it", "when will I get my money?"])
def test_questions_after_a_return_are_about_that_return(open_agent, question):
    ines = Customer(open_agent(policy='[returns]\naddress = "Dock 4, Reno"'))
    text = ines.say("return the jacket", "yes", question).text
    assert "Dock 4, Reno" in text and "we will refund $90.00" in text
