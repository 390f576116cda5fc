import pytest
from support.shop import Customer, refunds

from aftercart import InvalidInput, NotFound
from aftercart.learning import regression, retraining


@pytest.fixture
def fewer_cases(monkeypatch):
    monkeypatch.setattr(retraining, "general_cases", lambda: regression.general_cases()[::12])


def first_message(agent, text, name="ines"):
    return Customer(agent, name, f"{text} {agent.report().total.turns}").say(text)


def teach(agent, text, intent, name="ines"):
    return agent.reviews.label(first_message(agent, text, name).trace_id, intent, "misunderstood", by="kim")


def test_what_enters_the_queue(agent, ines):
    good, bad = ines.say("track 7304"), ines.say("return the camp stove")
    for turn, helpful in ((good, False), (good, True), (bad, False), (bad, False)):
        agent.rate(turn.trace_id, helpful=helpful)
    ines.say("talk to a person")
    agent.rate(first_message(agent, "zxqv plonk").trace_id, helpful=False)
    assert sorted((review.intent, review.reasons) for review in agent.reviews.waiting()) == [
        ("return_items", ("handed_off",)),
        ("return_items", ("unhelpful",)),
        ("unclear", ("low_confidence", "unhelpful")),
    ]
    assert agent.reviews.dismiss("return_items") == 2 and len(agent.reviews.waiting()) == 1
    with pytest.raises(NotFound):
        agent.rate("nothing", helpful=True)


def test_repeats_from_several_conversations_open_one_ticket(agent, ines, clock):
    def complain(times):
        for _ in range(times):
            clock.advance(minutes=1)
            agent.rate(first_message(agent, "track 7304").trace_id, helpful=False)
        return [(ticket.reason, ticket.intent) for ticket in agent.tickets()]

    for _ in range(6):
        agent.rate(ines.say("track 7304").trace_id, helpful=False)
    assert complain(3) == []
    assert complain(1) == complain(6) == [("repeats", "track_shipment")]
    assert ines.say("track 7304").awaiting is None
    with pytest.raises(InvalidInput):
        agent.reply(agent.tickets()[0].id, "hello", by="kim")
    agent.hand_back(agent.tickets()[0].id, by="kim")
    assert complain(4) == [] and complain(1)


@pytest.mark.parametrize(
    ("name", "text", "hidden"),
    [
        (
            "ines",
            "nix the garden hose in 7301, mail ines@example.com or ring +1 202 555 0100",
            ["hose", "7301", "@", "555"],
        ),
        ("ines", "bounce it to 90 Harbor Road, Duluth, MN 55802", ["harbor", "duluth", "558"]),
        ("ines", "my name is Ines Park and my card 4242 4242 4242 4242 is snowy", ["ines", "park", "4242"]),
        ("ning", "电动牙刷那单下车，电话13700000000，寄到重庆市渝中区中山路20号", ["牙刷", "137", "中山路"]),
    ],
)
def test_an_example_leaves_out_what_is_the_customers(agent, name, text, hidden):
    example = teach(agent, text, "cancel_order", name).example
    assert example and [part for part in hidden if part in example] == []


def test_what_a_guest_said_before_signing_in_counts_as_theirs(agent):
    turn = agent.send("zxqv plonk", conversation="c")
    agent.reviews.label(turn.trace_id, "unclear", "misunderstood", by="kim")
    agent.send("hello", conversation="c", customer="ines")
    assert [review["example"] for review in agent.export_customer("ines")["reviews"]] == ["zxqv plonk"]


def test_an_answer_or_a_button_is_no_example(agent, ines):
    ines.say("I need to cancel an order")
    answer = ines.say("the second one")
    pressed = agent.press(answer.buttons[1].id, conversation=ines.conversation, customer="ines")
    assert [agent.reviews.suggested_example(turn.trace_id) for turn in (answer, pressed)] == ["", ""]
    for intent, cause in (("refund_everything", "policy"), ("cancel_order", "bad luck")):
        with pytest.raises(InvalidInput):
            agent.reviews.label(answer.trace_id, intent, cause, by="kim")


def test_a_shops_own_words_are_learned_by_every_process_and_unlearned_on_erasure(agent, open_agent, fewer_cases):
    def understood(asked):
        return [
            first_message(asked, *said).intents
            for said in (("can you boomerang it for me", "omar"), ("我想下车", "ning"))
        ]

    other = open_agent()
    assert ["exchange_items"] not in understood(other)[:1] and ["cancel_order"] not in understood(other)
    teach(agent, "please boomerang it", "exchange_items")
    teach(agent, "我要下车", "cancel_order", "ning")
    result = agent.reviews.retrain()
    assert result.kept and (result.own.before, result.own.after) == (0, 2) and result.left_out == {}
    assert understood(other) == [["exchange_items"], ["cancel_order"]]
    agent.erase_customer("ines", force=True)
    assert understood(other)[0] != ["exchange_items"] and [it["text"] for it in agent.reviews.export()] == ["我要下车"]


def test_a_label_that_does_harm_is_left_out_and_the_others_are_learned(agent):
    harmful = {"where is my package": "cancel_order", "hello": "human_agent", "我的快递到哪了": "return_items"}
    for text, intent in (harmful | {"please boomerang it": "exchange_items"}).items():
        teach(agent, text, intent)
    result = agent.reviews.retrain()
    assert result.kept and result.left_out.keys() == harmful.keys() and result.general.cases > 2800
    assert result.general.after >= result.general.before and (result.own.before, result.own.after) == (0, 1)
    assert all(first_message(agent, text).intents != [intent] for text, intent in harmful.items())


def test_nothing_changes_if_the_harm_cannot_be_taken_out(agent, fewer_cases, monkeypatch):
    monkeypatch.setattr(retraining, "_ROUNDS", 0)
    teach(agent, "where is my package", "cancel_order")
    assert agent.reviews.retrain().summary.startswith("Not kept")
    assert first_message(agent, "where is my package").intents == ["track_shipment"]


def test_no_lesson_makes_a_yes(agent, ines, monkeypatch):
    monkeypatch.setattr(retraining, "general_cases", list)
    monkeypatch.setattr(retraining, "neighbours_of", lambda texts: ())
    replies = ("no", "hmm maybe", "not sure about that", "wait")
    for text in replies:
        agent.reviews.label(
            first_message(agent, "hello").trace_id, "cancel_order", "misunderstood", by="kim", example=text
        )
    assert agent.reviews.retrain().kept
    for text in replies:
        ines.say("cancel 7301", text)
    assert refunds(agent, "7301") == []
