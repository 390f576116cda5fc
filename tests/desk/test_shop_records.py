"""The shop does some of the same work itself, in its own way, and its file is imported."""

import pytest
from support.desk import ORDERS, gift_balance, money, receive, shop
from support.faults import FaultyShop, hang_up
from support.shop import Customer, ago, item, order, refunds, stored

from aftercart import Agent, InvalidInput
from aftercart.home import Home

DELIVERED = ORDERS[3]


def moved(base, *amounts, method="ines-card", **changes):
    """Charges are positive and refunds negative."""
    more = [
        {"kind": "payment" if n > 0 else "refund", "amount": abs(n), "method": method, "at": ago(0)} for n in amounts
    ]
    return base | {"payments": [*base["payments"], *more]} | changes


def plate(**more):
    return {"kind": "return", "items": [{"item": "7305-2", "quantity": 1}], **more}


def test_the_refund_for_the_shops_own_return_does_not_pay_for_ours(open_agent):
    agent = open_agent(moved(DELIVERED, -1000, requests=[plate(status="completed")]))
    Customer(agent).say("return one plate", "yes")
    receive(agent)
    assert refunds(agent, "7305") == [1000, 1000]


def test_one_refund_by_the_shop_settles_one_of_two_equal_returns(agent, ines):
    ines.say("return one plate", "yes", "return one plate", "yes")
    agent.import_orders({"orders": [moved(DELIVERED, -1000)]})
    assert "already been settled" in receive(agent).text
    receive(agent)
    assert refunds(agent, "7305") == [1000, 1000]


def test_a_difference_that_the_shop_has_charged_is_not_charged_again(agent, ines):
    ines.say("exchange the jacket for a black one", "yes")
    agent.import_orders({"orders": [moved(DELIVERED, 1000)]})
    receive(agent)
    assert money(agent, "7305") == [("card", 1000)] and "$10.00 to Amex" in ines.say("return one plate").text


def test_an_exchange_whose_gift_card_has_been_spent_can_still_be_received(open_agent):
    ines = Customer(agent := open_agent(gift=6000))
    ines.say(
        "exchange the jacket for a black one",
        "use my gift card",
        "yes",
        "pay for 7301 with my gift card instead",
        "yes",
    )
    with pytest.raises(InvalidInput, match="no longer covers"):
        receive(agent)
    receive(agent, amount=200)
    assert (money(agent, "7305"), gift_balance(agent)) == ([("gift", 200)], 0)


def test_two_of_our_refunds_may_be_one_in_the_file(agent, ines):
    ines.say("cancel one pot", "yes", "cancel the hose", "yes")
    agent.import_orders({"orders": [moved(ORDERS[0], -3800, items=stored(agent, "7301")["items"])]})
    assert sum(refunds(agent, "7301")) == 3800 and "refund $20.00" in ines.say("cancel 7301").text


def test_a_payment_change_may_be_recorded_by_renaming_the_method(open_agent):
    Customer(agent := open_agent(gift=6000)).say("pay for 7301 with my gift card instead", "yes")
    agent.import_orders(shop(ORDERS[0] | {"payments": [ORDERS[0]["payments"][0] | {"method": "ines-gift"}]}, gift=200))
    assert (gift_balance(agent), money(agent, "7301")) == (200, [])


@pytest.mark.parametrize("theirs", [plate(reference="RMA-7"), plate()])
def test_our_reference_and_terms_outlive_the_shops_record_of_the_return(agent, ines, theirs):
    ines.say("return one plate", "yes")
    before = agent.open_requests()
    agent.import_orders({"orders": [DELIVERED | {"requests": [theirs]}]})
    assert agent.open_requests() == before and len(stored(agent, "7305")["requests"]) == 1


def test_a_withdrawn_return_is_listed_once(agent, ines):
    ines.say("return one plate", "yes", "cancel my return", "yes")
    agent.import_orders({"orders": [DELIVERED | {"requests": [plate(status="withdrawn")]}]})
    assert [request["status"] for request in stored(agent, "7305")["requests"]] == ["withdrawn"]


def test_a_balance_follows_the_file_only_when_the_file_has_news(open_agent):
    paid_by_gift = order("1", "pending", item("Oak Stool", 3000))
    paid_by_gift["payments"][0]["method"] = "ines-gift"
    Customer(agent := open_agent(paid_by_gift, gift=0)).say("cancel the stool", "yes")
    balances = []
    for said in (0, 3000, 0):
        agent.import_orders(shop(gift=said) | {"orders": []})
        balances.append(gift_balance(agent))
    assert balances == [3000, 3000, 0]


def test_our_changes_follow_an_order_that_moves_to_another_customer(agent, ines):
    ines.say("cancel the hose", "yes")
    file = {"orders": [ORDERS[0] | {"customer": "omar"}]}
    agent.import_orders(file)
    agent.erase_customer("ines")
    agent.import_orders(file)
    assert refunds(agent, "7301") == [3000]
    agent.erase_customer("omar")
    assert agent.import_orders(shop(ORDERS[0])) == 0
    assert [customer["id"] for customer in agent.export_orders()["customers"]] == ["ning"]


def test_a_request_for_a_person_outlasts_the_unknown_write_beside_it(home, clock):
    faulty = []
    with Agent(Home(home, clock, lambda embedded: faulty.append(FaultyShop(embedded, False)) or faulty[0])) as agent:
        agent.import_orders(shop())
        faulty[0].before_write.append(hang_up)
        Customer(agent).say("cancel 7301")
        Customer(agent).say("yes, and a person", commands=[{"do": "confirm"}, {"do": "start", "intent": "human_agent"}])
        agent.settle(agent.unknown_writes()[0].id, made=False, by="kit")
        assert [ticket.reason for ticket in agent.tickets()] == ["requested"]
