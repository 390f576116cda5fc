"""Cards and buttons, and staff stepping into a conversation."""

import pytest
from support import desk
from support.shop import Customer, item, order, refunds, returned

from aftercart import AlreadyDecided, NotFound, OutOfDate, WrongCustomer


def press(customer, turn, label, **more):
    [button] = [button for button in turn.buttons if label in button.label]
    return customer.agent.press(button.id, conversation=customer.conversation, customer=customer.name, **more)


def test_a_return_by_buttons_alone(agent, ines):
    turn = press(ines, press(ines, ines.say("I want to return something from 7305"), "Dinner Plate"), "2")
    assert "2 × Dinner Plate" in turn.text and [button.kind for button in turn.buttons] == ["confirm", "decline"]
    done = press(ines, turn, "Yes", message_id="m")
    assert press(ines, turn, "Yes", message_id="m").trace_id == done.trace_id
    assert returned(agent, "7305") == [("7305-2", 2)] and done.buttons == ()


def test_orders_and_variants_are_chosen_by_button(open_agent):
    agent = open_agent(snapshot=desk.shop())
    ines = Customer(agent)
    assert press(ines, ines.say("show my orders"), "7305").cards[0].order == "7305"
    asked = ines.say("I want to exchange the rain jacket")
    chosen = press(ines, asked, asked.buttons[0].label)
    assert chosen.awaiting == "confirmation" and f"→ {asked.buttons[0].label}" in chosen.text


def test_a_badly_imported_name_still_makes_a_working_button(open_agent):
    ines = Customer(open_agent(order("7305", "delivered", item("Caf\ufffd\x07 Cup", 900), item("Tray", 500), days=5)))
    assert press(ines, ines.say("I want to return something"), "Cup").awaiting == "confirmation"


def test_buttons_keep_the_customers_language(ning):
    asked = ning.say("我要取消订单")
    assert "电动牙刷" in asked.text and "电动牙刷" not in asked.caption
    assert "已取消" in press(ning, press(ning, asked, "660012340001"), "确认").text
    assert [message.text for message in ning.agent.transcript(ning.conversation)][2::2] == ["订单 660012340001", "确认"]


def test_a_yes_button_confirms_only_what_it_was_shown_under(agent, ines, clock):
    first = ines.say("cancel 7301")
    second = ines.say("sorry, I meant 7303")
    with pytest.raises(OutOfDate):
        press(ines, first, "Yes")
    elsewhere = Customer(agent, conversation="other")
    elsewhere.say("cancel 7301")
    with pytest.raises(OutOfDate):
        press(elsewhere, second, "Yes")
    with pytest.raises(WrongCustomer):
        press(Customer(agent, "omar", ines.conversation), second, "Yes")
    clock.advance(hours=2)
    assert press(ines, second, "Yes").awaiting == "confirmation"
    assert refunds(agent, "7301") == agent.approvals() == []


def test_a_typed_yes_counts_only_for_the_reply_that_was_seen(agent, ines):
    first = ines.say("cancel 7301 and return the rain jacket")
    second = ines.say("yes", replying_to=first.trace_id)
    again = ines.say("yes", replying_to=first.trace_id)
    assert second.awaiting == again.awaiting == "confirmation" and "crossed" in again.text
    assert (refunds(agent, "7301"), returned(agent, "7305")) == ([5800], [])
    assert ines.say("yes", replying_to=again.trace_id).awaiting is None and returned(agent, "7305")


def test_a_guest_who_signs_in_is_not_asked_again_for_the_item(agent):
    agent.send("I want to return the rain jacket", conversation="c")
    turn = agent.send("hello", conversation="c", customer="ines")
    assert turn.awaiting == "confirmation" and "Rain Jacket" in turn.text


def test_a_card_has_the_timeline_that_its_caption_leaves_out(ines):
    turn = ines.say("track 7304")
    [card] = turn.cards
    assert (card.order, card.paid, card.items) == ("7304", "$45.00", ("Wall Clock",))
    assert card.parcels[0].scans[0].place == "Ogden, UT" and "Ogden" in turn.text and "Ogden" not in turn.caption
    assert ines.agent.trace(turn.trace_id) == turn


@pytest.mark.parametrize("approves", ["never", "meanwhile", "afterwards"])
def test_no_question_stays_open_across_a_take_over(agent, ines, approves):
    asked = ines.say("cancel 7302", "yes", "cancel 7301")
    ticket = agent.take_over(ines.conversation, by="kim")
    with pytest.raises(AlreadyDecided, match="kim"):
        agent.take_over(ines.conversation, by="lee")
    if approves == "meanwhile":
        assert agent.decide(agent.approvals()[0].id, "approve", by="kim").buttons == ()
    agent.hand_back(ticket.id, by="kim")
    if approves == "afterwards":
        assert agent.decide(agent.approvals()[0].id, "approve", by="kim").awaiting is None
    with pytest.raises(OutOfDate):
        press(ines, asked, "Yes")
    ines.say("yes")
    assert refunds(agent, "7301") == [] and agent.report().total.handed_off == 1


def test_only_a_real_conversation_can_be_taken_over(agent):
    with pytest.raises(NotFound):
        agent.take_over("nothing", by="kim")
