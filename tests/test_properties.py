from hypothesis import given
from hypothesis import strategies as st
from support.shop import NOW, item, order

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
