import pytest
from support.desk import money
from support.shop import Customer

from aftercart import AlreadyDecided, InvalidInput, NotFound
from aftercart.store.tickets import Tickets


def test_staff_take_over_reply_and_hand_back(open_agent):
    ines = Customer(open_agent())
    ines.say("call me Nes", "track 7304", "cancel 7301")
    turn = ines.say("I want to speak to a human")
    ines.agent.close()
    ines.agent = agent = open_agent()
    [ticket] = agent.tickets()
    assert (
        turn.awaiting == "staff"
        and ticket.id in turn.text
        and (ticket.customer, ticket.reason) == ("ines", "requested")
    )
    assert all(fact in ticket.summary for fact in ("called Nes", "track_shipment 7304", "Not done: cancel_order 7301"))
    full = agent.ticket(ticket.id)
    assert len(full.transcript) == 8 and full.traces[-1].trace_id == turn.trace_id

    assert ticket.id in ines.say("yes").text
    agent.reply(ticket.id, "Hello {{ 7 * 7 }}, how can I help?", by="kit")
    silent = ines.say("cancel 7301", "yes")
    assert (silent.text, silent.awaiting) == ("", "staff")
    assert [(m.role, m.text) for m in agent.transcript(ines.conversation)[-3:]] == [
        ("staff", "Hello {{ 7 * 7 }}, how can I help?"),
        ("customer", "cancel 7301"),
        ("customer", "yes"),
    ]

    agent.hand_back(ticket.id, by="kit")
    assert "handed this conversation back" in ines.last_heard and agent.tickets() == []
    assert ines.say("yes").awaiting is None and money(agent, "7301") == []
    assert "JD0001" in ines.say("track 7304").text
    for late in (lambda: agent.reply(ticket.id, "Hi", by="sam"), lambda: agent.hand_back(ticket.id, by="sam")):
        with pytest.raises(AlreadyDecided, match="closed by kit"):
            late()


def test_a_transfer_is_not_announced_unless_the_ticket_exists(agent, ines, monkeypatch):
    monkeypatch.setattr(Tickets, "open", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ines.say("talk to a person")
    assert agent.transcript(ines.conversation) == []


@pytest.mark.parametrize(
    "messages", [["qzxv", "wkkf jjq", "thanks", "zzkq"], ["change the address on 7301", "Xq 1", "Xq 1", "Xq 1"]]
)
def test_repeated_misunderstanding_opens_a_ticket(agent, ines, messages):
    assert ines.say(*messages[:-1]).awaiting != "staff"
    assert ines.say(messages[-1]).awaiting == "staff" and agent.tickets()[0].reason == "misunderstood"


def test_being_understood_clears_the_count(agent, ines):
    assert ines.say("qzxv", "wkkf jjq", "track 7304", "zzkq", "qzxv").awaiting is None


@pytest.mark.parametrize(
    "message", ["what hours is your customer service open?", "I don't need a human, just track 7304"]
)
def test_mentioning_staff_is_not_asking_for_them(agent, ines, message):
    ines.say(message)
    assert agent.tickets() == []


def test_the_customer_can_leave_the_queue(agent, ning):
    assert ning.say("转人工").awaiting == "staff"
    assert ning.say("返回智能客服").awaiting is None and agent.tickets() == []


def test_an_approval_is_still_told_while_staff_hold_the_conversation(agent, ines):
    ines.say("cancel 7302", "yes", "get me a person")
    turn = agent.decide(agent.approvals()[0].id, "approve", by="kit")
    assert "is cancelled" in turn.text and turn.awaiting == "staff"


def test_an_unanswered_question_offers_staff_and_the_offer_lapses(agent, ines):
    turn = ines.say("do you offer gift wrapping?")
    assert "don't know" in turn.text and turn.awaiting == "answer"
    assert ines.say("track 7304", "yes").awaiting is None
    assert ines.say("do you offer gift wrapping?", "yes please").awaiting == "staff"


def test_a_policy_question_is_answered_in_passing_from_the_policy_or_a_document(open_agent, home):
    ines = Customer(open_agent(policy="[returns]\nwindow_days = 45"))
    turn = ines.say("cancel 7301", "how long do I have to return something?")
    assert "45 days" in turn.text and turn.awaiting == "confirmation"
    assert ines.say("ok").awaiting == "confirmation"
    (home / "knowledge/extras.md").write_text("# Extras\n\n## Gift wrapping\n\nGift wrapping costs $3 for each item.")
    turn = Customer(open_agent(), conversation="later").say("do you offer gift wrapping?")
    assert "costs $3" in turn.text and "Source: Extras > Gift wrapping" in turn.text


def test_a_question_that_no_capability_serves_is_answered_if_a_page_does(open_agent, home):
    agent = open_agent()
    (home / "knowledge/care.md").write_text(
        "# Care\n\n## Washing wool\n\nWash wool by hand in cool water and dry it flat."
    )
    assert "dry it flat" in Customer(agent).say("can wool go in the washing machine?").text
    assert "only help with orders" in Customer(agent).say("who won the football last night?").text


def test_bad_input_from_staff(agent, ines):
    ines.say("talk to a person")
    for text in ("", " ", "x" * 4001, "a\x00b"):
        with pytest.raises(InvalidInput):
            agent.reply(agent.tickets()[0].id, text, by="kit")
    with pytest.raises(NotFound):
        agent.ticket("T-0")


@pytest.mark.parametrize(
    "text", ["never mind, back to the bot", "ok thanks. back to the assistant", "算了，返回智能客服"]
)
def test_a_word_may_come_before_asking_for_the_assistant(ines, text):
    assert ines.say("talk to a person", text).awaiting is None
