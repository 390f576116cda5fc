import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from support.shop import NOW, ORDERS, Clock, Customer, item, order, snapshot

from aftercart import Agent
from aftercart.connectors.writes import Write
from aftercart.domain.changes import Return
from aftercart.domain.money import share_out
from aftercart.domain.orders import Line, Order
from aftercart.policy.case import Case
from aftercart.policy.model import Policy
from aftercart.policy.rules import judge


@given(st.integers(0, 10**9), st.lists(st.integers(1, 10**6), min_size=1, max_size=12))
def test_shares_add_up_and_are_within_a_cent(total, weights):
    shares = share_out(total, weights)
    assert sum(shares) == total
    assert all(abs(share * sum(weights) - total * w) < sum(weights) for share, w in zip(shares, weights, strict=True))


@given(
    st.lists(st.tuples(st.integers(100, 9999), st.integers(1, 4)), min_size=1, max_size=4),
    st.floats(0.3, 1.3),
    st.integers(0, 999),
    st.randoms(use_true_random=False),
)
def test_returning_everything_in_any_order_gives_back_exactly_what_the_goods_cost(lines, factor, shipping, random):
    goods = round(sum(price * quantity for price, quantity in lines) * factor)
    items = [item("Thing", price, quantity) for price, quantity in lines]
    current = Order.model_validate(order("1", "delivered", *items, paid=goods + shipping, shipping_fee=shipping))
    units = [line.id for line in current.items for _ in range(line.quantity)]
    random.shuffle(units)
    total = 0
    for number, unit in enumerate(units):
        terms = judge(Return(order="1", lines=(Line(item=unit, quantity=1),)), Case(current, [], Policy(), NOW)).terms
        total += terms.amount
        current = Write.on(current, str(number), terms, NOW).applied_to(current)
    assert total == goods
    assert judge(terms.change, Case(current, [], Policy(), NOW)).code == "already_returned"


PIECES = [
    *[
        "cancel",
        "return",
        "track",
        "show",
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
    ],
    *[
        "7301",
        "7302",
        "7304",
        "7305",
        "7400",
        "plates",
        "jacket",
        "hose",
        "telescope",
        "yesterday",
        "3/4",
        "$58",
        "Omaha",
        "NE",
        "68102",
        "phone",
        "ending",
    ],
    *[
        "取消",
        "退",
        "不要",
        "别",
        "第二个",
        "都",
        "除了",
        "改成",
        "武汉市",
        "珞喻路1号",
        "302室",
        "尾号",
        "13611112222",
        "两个",
    ],
    "31 Larch Drive",
    "change the address",
]
STEPS = st.one_of(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map(" ".join),
    st.sampled_from(
        [
            "cancel 7301",
            "cancel 7302",
            "return the plate",
            "return 7305",
            "change the address on 7301",
            "cancel an order",
        ]
    ),
    st.sampled_from(["yes", "yes", "no", "APPROVE", "REJECT", "SHIP"]),
    st.text(max_size=30),
)


@settings(max_examples=40)
@given(st.lists(STEPS, min_size=6, max_size=16))
def test_no_conversation_writes_unasked_overpays_leaks_or_crashes(steps):
    with tempfile.TemporaryDirectory() as folder, Agent.open(Path(folder), clock=Clock()) as agent:
        agent.import_orders(snapshot())
        ines, asked = Customer(agent), None
        for step in steps:
            before = agent.export_orders()["orders"]
            if step == "SHIP":
                agent.import_orders({"orders": [ORDERS[1] | {"status": "shipped"}]})
            elif step in ("APPROVE", "REJECT"):
                for approval in agent.approvals()[:1]:
                    asked = agent.decide(approval.id, step.lower(), by="staff")
            else:
                turn = ines.say(step)
                changed = [
                    new["id"] for old, new in zip(before, agent.export_orders()["orders"], strict=True) if old != new
                ]
                if changed:
                    assert (
                        step == "yes"
                        and asked.awaiting == "confirmation"
                        and len(changed) == 1
                        and changed[0] in asked.text
                    )
                assert "Secret" not in turn.text and "123.45" not in turn.text
                asked = turn
        for found in map(Order.model_validate, agent.export_orders()["orders"]):
            promised = sum(refund.amount for request in found.requests for refund in request.refunds)
            assert found.refunded + promised <= found.charged
