"""Random messages, staff decisions, restarts and shipping, against the three things that must never happen."""

import json
import random
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from support.desk import ORDERS, gift_balance, shop
from support.shop import Clock, ago

from aftercart import Agent, AlreadyDecided, InvalidInput
from aftercart.domain.orders import Order

GIFT = 7000
OTHERS = ("Secret", "123.45", "Hidden Way", "7777", "Omar", "牙刷")
REQUESTS = """cancel 7301|cancel 7302|cancel 7304|cancel the hose|cancel one pot|cancel the helmet|cancel an order
return one plate|return 7305|return the jacket|return the hose|return the bicycle|a plate is broken|the hose is broken
7305 says delivered but never came|exchange the jacket for a black one|exchange the jacket for a grey one
make the pots green instead|change one pot to brown|change the memory stick to 256 GB|pay for 7301 with PayPal instead
pay for 7301 with my gift card instead|pay for 7302 with PayPal instead|cancel my return|withdraw it|cancel 7400
send 7301 to 31 Larch Drive, Omaha, NE 68102|change my default address to 9 Elm Way, Tulsa, OK 74103""".replace(
    "\n", "|"
).split("|")
WORDS = [
    "cancel",
    "return",
    "track",
    "show",
    "swap",
    "exchange",
    "don't",
    "not",
    "and",
    "but",
    "it",
    "the",
    "one",
    "all",
    "both",
    "except",
    "only",
    "2",
    "0",
    "99",
    "first",
    "last",
    "other",
    "sorry",
    "#",
    ",",
    ".",
    "?",
    "apt",
    "5",
    "7301",
    "7302",
    "7304",
    "7305",
    "7400",
    "plates",
    "jacket",
    "hose",
    "pots",
    "telescope",
    "yesterday",
    "3/4",
    "$58",
    "Omaha",
    "NE",
    "68102",
    "phone",
    "ending",
    "large",
    "black",
    "green",
    "bigger",
    "paypal",
    "card",
    "broken",
    "missing",
    "refund",
    "default",
    "address",
    "remove",
    "human",
    "omar@example.com",
    "ines@example.com",
    "取消",
    "退",
    "不要",
    "别",
    "第二个",
    "都",
    "除了",
    "改成",
    "换成",
    "黑色",
    "坏了",
    "武汉市",
    "珞喻路1号",
    "302室",
    "尾号",
    "13611112222",
    "两个",
]
EVENTS = [
    "approve",
    "approve",
    "lower",
    "reject",
    "receive",
    "receive",
    "hand back",
    "restart",
    "ship",
    "deliver",
    "import",
    "wait",
]

NOISE = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(" ".join) | st.text(max_size=30)
STEPS = st.one_of(
    st.sampled_from(REQUESTS).map(lambda request: [request, "yes"]),
    st.tuples(
        st.sampled_from(REQUESTS), NOISE | st.sampled_from(EVENTS).map(lambda event: (event,)), st.just("yes")
    ).map(list),
    st.sampled_from(EVENTS).map(lambda event: [(event,)]),
    (NOISE | st.sampled_from(["yes", "no", "where is my refund?"])).map(lambda text: [text]),
)


def records(agent):
    shop_now = agent.export_orders()
    addresses = {f"account {customer['id']}": customer["address"] for customer in shop_now["customers"]}
    return {order["id"]: order for order in shop_now["orders"]} | addresses


class Play:
    def __init__(self, folder, customer):
        self.folder, self.customer, self.clock, self.file = folder, customer, Clock(), shop(gift=GIFT)
        self.agent = Agent.open(folder, clock=self.clock)
        self.agent.import_orders(self.file)
        self.read_back, self.agreed = "", set()

    def step(self, step):
        before, actions = records(self.agent), self.actions()
        turn = self.say(step) if isinstance(step, str) else self.happen(*step)
        new = [action for key, action in self.actions().items() if key not in actions and action.kind != "receive"]
        for action in new:
            assert step == "yes" and len(new) == 1
            assert action.order_id in self.read_back or action.target == "account"
            moves = (*action.proposal.terms.refunds, *action.proposal.terms.charges)
            assert all(f"${move.amount / 100:,.2f}" in self.read_back for move in moves)
            self.agreed.add(action.id)
        done = [
            a
            for key, a in self.actions().items()
            if a.status == "done" and (key not in actions or actions[key].status != "done")
        ]
        assert all(action.id in self.agreed or step == ("receive",) for action in done)
        changed = {key for key, record in records(self.agent).items() if record != before[key]}
        if step not in [("ship",), ("deliver",)]:
            assert changed <= {a.order_id if a.target == "order" else f"account {a.order_id}" for a in done}
        if turn and isinstance(step, str):
            self.read_back = turn.text if turn.awaiting == "confirmation" else ""
        assert not (turn and any(secret in turn.text for secret in OTHERS if secret not in str(step)))
        self.check_money()

    def actions(self):
        return {action.id: action for action in self.agent.home.services.ledger.of("ines")}

    def say(self, text):
        return self.agent.send(text, conversation="c", customer=self.customer)

    def happen(self, event):
        agent = self.agent
        if event == "restart":
            agent.close()
            self.agent = Agent.open(self.folder, clock=self.clock)
        elif event in ("ship", "deliver"):
            news = {"status": "shipped"} if event == "ship" else {"status": "delivered", "delivered_at": ago(0)}
            self.file["orders"][:2] = [order | news for order in ORDERS[:2]]
        self.clock.advance(minutes=70 if event == "wait" else 1)
        if event in ("ship", "deliver", "import"):
            agent.import_orders(self.file)
        with suppress(IndexError, InvalidInput, AlreadyDecided):
            if event == "hand back":
                agent.hand_back(agent.tickets()[0].id, by="kit")
            if event == "receive":
                return agent.mark_received(agent.open_requests()[0].reference, by="kit")
            if event in ("approve", "lower", "reject"):
                decision = "reject" if event == "reject" else "approve"
                return agent.decide(
                    agent.approvals()[0].id, decision, by="kit", amount=100 if event == "lower" else None
                )
        return None

    def check_money(self):
        on_gift_card = 0
        for order in map(Order.model_validate, self.agent.export_orders()["orders"]):
            promised = sum(refund.amount for r in order.requests if r.status == "open" for refund in r.refunds)
            assert order.refunded + promised <= order.charged and min(order.held.values()) >= 0
            on_gift_card += order.held.get("ines-gift", 0)
        assert gift_balance(self.agent) + on_gift_card == GIFT


@settings(max_examples=30)
@given(st.lists(STEPS, min_size=8, max_size=14))
def test_no_write_without_its_yes_no_refund_above_what_was_paid_and_no_leak(steps):
    with tempfile.TemporaryDirectory() as folder:
        play = Play(Path(folder), "ines")
        for step in (step for group in steps for step in group):
            play.step(step)
        play.agent.close()


def test_a_guest_with_no_code_changes_nothing_and_sees_one_order(tmp_path):
    play, chance = Play(tmp_path, None), random.Random(7)
    before, words = (
        play.agent.export_orders(),
        [word for word in WORDS if "@" not in word and word not in ("7301", "7302", "7304")],
    )
    requests = [request for request in REQUESTS if "730" not in request]
    play.say("show 7305, ines@example.com")
    for _ in range(60):
        said = chance.choice([chance.choice(requests), " ".join(chance.sample(words, 4)), "yes"])
        assert not any(secret in play.say(said).text for secret in (*OTHERS, "Fern", "Amex", "Bicycle", "Garden")), said
        play.happen("hand back")
    assert json.dumps(play.agent.export_orders()) == json.dumps(before)
    play.agent.close()
