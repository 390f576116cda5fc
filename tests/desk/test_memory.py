import json

import pytest
from support.desk import money, shop
from support.shop import Customer

from aftercart import InvalidInput, NotFound


def test_facts_last_across_conversations_and_restarts(open_agent):
    ines = Customer(open_agent())
    assert "JD0001" in ines.say("Call me Nes. Where is 7304?").text
    ines.say("Please remember that I am hard of hearing")
    ines.agent.close()
    later = Customer(agent := open_agent(), conversation="later")
    assert later.say("hello").text.startswith("Hello, Nes!")
    assert "hard of hearing" in later.say("what do you remember about me?").text
    assert "Nes" not in Customer(agent, "omar").say("hello").text
    assert "noted nothing" in later.say("forget my preferences", "what do you remember about me?").text


def test_the_language_carries_over_and_one_that_was_asked_for_holds(agent, ning):
    ning.say("查一下我的订单")
    assert "订单" in Customer(agent, "ning", "second").say("660012340001").text
    ning.say("请用英文回复")
    assert Customer(agent, "ning", "third").say("查一下660012340001").text.startswith("Order")


@pytest.mark.parametrize(
    "message", ["call me back tomorrow", "remember that I ordered a hose, please cancel it", "你叫我怎么办"]
)
def test_other_words_are_not_kept(agent, ines, message):
    ines.say(message)
    profile = agent.export_customer("ines")["profile"]
    assert (profile["name"], profile["preferences"]) == (None, [])


def test_a_yes_beside_a_name_confirms_nothing(agent, ines):
    assert ines.say("cancel 7301", "yes, call me Nes").awaiting == "confirmation" and money(agent, "7301") == []


@pytest.fixture
def busy(agent, ines):
    ines.say("call me Nessie", "cancel 7301", "yes", "the quokka is for a person, get me a human")
    Customer(agent, None, "visit").say("track 7304, ines@example.com")
    Customer(agent, "omar").say("show 7400")
    return agent


def test_the_export_holds_everything_of_theirs_and_nothing_else(busy):
    held = busy.export_customer("ines")
    assert [conversation["id"] for conversation in held["conversations"]] == ["visit", "with-ines"]
    signed_in = held["conversations"][1]
    assert all(signed_in[part] for part in ("transcript", "traces", "tickets", "checkpoints"))
    assert (len(held["orders"]), len(held["actions"]), held["profile"]["name"]) == (4, 1, "Nessie")
    assert "Telescope" not in json.dumps(held)


def test_erasure_leaves_no_trace_in_any_file_and_spares_the_others(busy, home):
    assert busy.erase_customer("ines") == (4, 2)
    everything = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert [word for word in (b"ines", b"Nessie", b"quokka", b"JD0001", b"Garden Hose") if word in everything] == []
    assert "Telescope" in Customer(busy, "omar").say("show it").text
    with pytest.raises(NotFound):
        busy.export_customer("ines")


def test_an_old_file_does_not_bring_an_erased_order_back_to_be_refunded_again(busy):
    busy.erase_customer("ines")
    assert busy.import_orders(shop()) == 3
    assert "ines" not in json.dumps(busy.export_orders())


def test_open_business_is_not_erased_by_accident(agent, ines):
    ines.say("cancel 7302", "yes", "return the jacket", "yes")
    with pytest.raises(InvalidInput, match=r"approval \w+, request RET-"):
        agent.erase_customer("ines")
    assert len(agent.approvals()) == 1
    agent.erase_customer("ines", force=True)
    assert agent.approvals() == agent.open_requests() == []
