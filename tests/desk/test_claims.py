import pytest
from support.desk import money
from support.shop import Customer, item, order, parcel, returned

from aftercart import InvalidInput


@pytest.mark.parametrize(
    ("messages", "amount", "problem"),
    [
        (["one of the plates arrived chipped"], 1000, "damaged"),
        (["the jacket is torn, I want to return it"], 9000, "damaged"),
        (["you sent me the wrong jacket"], 9000, "not what was ordered"),
        (["two plates were missing from the box"], 2000, "missing"),
        (["I received the jacket but not the hat"], 2000, "missing"),
        (["only 2 plates came"], 1000, "missing"),
        (["I got only 2 plates, I ordered 3"], 1000, "missing"),
        (["only 1 of the 3 plates was in the box"], 2000, "missing"),
        (["only one plate arrived broken"], 1000, "damaged"),
        (["you sent me a black jacket instead of the yellow one I ordered"], 9000, "not what was ordered"),
        (["I only got one plate"], 2000, "missing"),
        (["my order came damaged", "the hat"], 2000, "damaged"),
        (["return the jacket", "it has a hole in it"], 9000, "damaged"),
        (["7305 says delivered but I never got it"], 14600, "not received"),
    ],
)
def test_a_claim_always_goes_to_staff_and_refunds_on_approval(agent, ines, messages, amount, problem):
    assert ines.say(*messages, "yes").awaiting == "approval" and money(agent, "7305") == []
    [approval] = agent.approvals()
    assert (approval.kind, approval.amount) == ("claim", amount) and problem in approval.description
    agent.decide(approval.id, "approve", by="kit")
    assert money(agent, "7305") == [("card", -amount)] and agent.open_requests() == []


def test_in_chinese(agent, ning):
    assert ning.say("玻璃杯碎了一个，怎么办", "确认").awaiting == "approval"
    assert "¥29.00" in agent.decide(agent.approvals()[0].id, "approve", by="kit").text


@pytest.mark.parametrize(
    "message",
    ["the jacket isn't damaged, I just want to return it", "I ordered the wrong size, please return the jacket"],
)
def test_what_is_no_fault_of_the_shops_is_a_return(ines, message):
    assert "set up a return" in ines.say(message).text


def test_a_claimed_unit_cannot_also_be_returned(agent, ines):
    ines.say("the jacket is torn", "yes")
    assert "already a request" in ines.say("return the jacket").text
    agent.decide(agent.approvals()[0].id, "reject", by="kit")
    ines.say("return the jacket", "yes")
    assert returned(agent, "7305") == [("7305-1", 1)]


def test_only_what_has_arrived_can_be_claimed_for(open_agent):
    parcels = [parcel("A", "delivered", items=["1-1"]), parcel("B", items=["1-2"])]
    ines = Customer(
        open_agent(order("1", "shipped", item("Oak Stool", 100), item("Wall Clock", 100), shipments=parcels))
    )
    assert "not been delivered yet" in ines.say("the clock is broken").text
    assert ines.say("the stool is broken").awaiting == "confirmation"


def test_what_staff_keep_back_does_not_make_the_other_units_worth_more(agent, ines):
    ines.say("one of the plates arrived chipped", "yes")
    told = agent.decide(agent.approvals()[0].id, "approve", by="kit", amount=400).text
    assert "refunded $4.00" in told and "less than the $10.00" in told and money(agent, "7305") == [("card", -400)]
    assert "$20.00 to Amex" in ines.say("return the plates").text


@pytest.mark.parametrize("amount", [0, 1001, -5, 9.5])
def test_an_amount_that_cannot_be_granted_leaves_the_approval_open(agent, ines, amount):
    ines.say("one of the plates arrived chipped", "yes")
    with pytest.raises(InvalidInput):
        agent.decide(agent.approvals()[0].id, "approve", by="kit", amount=amount)
    assert len(agent.approvals()) == 1 and money(agent, "7305") == []


def test_a_lowered_cancellation_of_items_leaves_the_rest_at_its_price(agent, ines):
    ines.say("cancel the helmet", "yes")
    agent.decide(agent.approvals()[0].id, "approve", by="kit", amount=20000)
    assert "refund $15.00" in ines.say("cancel the memory stick").text


def test_a_double_charge_is_for_staff(ines):
    assert "pass you to a member of our team" in ines.say("I was charged twice for 7301").text


@pytest.mark.parametrize("message", ["不换了，就退款", "牛仔裤不退了", "谁撤销了我的申请", "找到了"])
def test_a_waiting_claim_is_withdrawn_only_when_that_is_asked_for(agent, ning, message):
    ning.say("两个玻璃杯碎了一个", "确认", message)
    assert [approval.amount for approval in agent.approvals()] == [2900]
    assert "已撤回" in ning.say("申请帮我取消一下").text


@pytest.mark.parametrize("message", ["only the jacket arrived", "I only received the jacket"])
def test_the_item_that_did_arrive_is_not_claimed_for(ines, message):
    text = ines.say(message).text
    assert "Dinner Plate" in text and "Rain Jacket" not in text
