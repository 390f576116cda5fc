"""`aftercart eval tau2` on a tiny shop of our own, in the benchmark's format."""

import json
from copy import deepcopy

import pytest
from support.endpoint import Endpoint, Raw
from typer.testing import CliRunner

from aftercart import AftercartError
from aftercart.cli.main import app

PLACE = {"address1": "5 Fern Road", "address2": "", "city": "Boise", "state": "ID", "zip": "83702", "country": "USA"}
VARIANTS = {
    key: {"item_id": key, "options": {"color": colour}, "available": True, "price": price}
    for key, colour, price in [("11", "white", 8.1), ("12", "green", 10.2), ("13", "black", 30.0)]
}
PAID = {"transaction_type": "payment", "amount": 8.1, "payment_method_id": "paypal_1"}


def order(status):
    pot = {"name": "Plant Pot", "item_id": "11", "price": 8.1, "options": {"color": "white"}}
    return {
        "user_id": "u1",
        "address": PLACE,
        "items": [pot],
        "status": status,
        "fulfillments": [],
        "payment_history": [PAID],
    }


USER = {
    "name": {"first_name": "Ines", "last_name": "Park"},
    "email": "ines@example.com",
    "address": PLACE,
    "payment_methods": {"paypal_1": {"source": "paypal"}, "gift_1": {"source": "gift_card", "balance": 5.0}},
}
DATABASE = {
    "products": {"1": {"name": "Plant Pot", "variants": VARIANTS}},
    "users": {"u1": USER},
    "orders": {"#W1000001": order("pending"), "#W1000002": order("delivered")},
}
CANCEL = {"name": "cancel_pending_order", "arguments": {"order_id": "#W1000001", "reason": "ordered by mistake"}}


def swap(name, order_id, new):
    return {
        "name": name,
        "arguments": {"order_id": order_id, "item_ids": ["11"], "new_item_ids": [new], "payment_method_id": "gift_1"},
    }


def end_states():
    cancelled = {
        "status": "cancelled",
        "cancel_reason": "ordered by mistake",
        "payment_history": [PAID, PAID | {"transaction_type": "refund"}],
    }
    changed = {
        "status": "pending (item modified)",
        "items": [VARIANTS["12"] | {"name": "Plant Pot"}],
        "payment_history": [PAID, PAID | {"amount": 10.2 - 8.1, "payment_method_id": "gift_1"}],
    }
    poorer = deepcopy(USER)
    poorer["payment_methods"]["gift_1"]["balance"] = 2.9
    cases = [
        ([CANCEL], {"#W1000001": order("pending") | cancelled}, {}),
        (
            [swap("modify_pending_order_items", "#W1000001", "12")],
            {"#W1000001": order("pending") | changed},
            {"u1": poorer},
        ),
        ([swap("exchange_delivered_order_items", "#W1000002", "13") | {"refused": True}], {}, {}),
        ([{"name": "transfer_to_human_agents", "arguments": {}}], {}, {}),
    ]
    return [{"task": str(n), "actions": a, "orders": o, "users": u} for n, (a, o, u) in enumerate(cases)]


@pytest.fixture
def evaluate(tmp_path):
    (tmp_path / "db.json").write_text(json.dumps(DATABASE))
    criteria = {"actions": [{"name": "get_order_details", "arguments": {}}, CANCEL], "communicate_info": ["8.10"]}
    task = {
        "id": "0",
        "user_scenario": {"instructions": {"reason_for_call": "A slip."}},
        "evaluation_criteria": criteria,
    }
    (tmp_path / "tasks.json").write_text(json.dumps([task]))

    def evaluate_(*options, states=None):
        if states is not None:
            (tmp_path / "ends.jsonl").write_text("\n\n".join(map(json.dumps, states)))
            options = (*options, "--end-states", str(tmp_path / "ends.jsonl"))
        return CliRunner().invoke(app, ["eval", "tau2", str(tmp_path), *options], catch_exceptions=False)

    return evaluate_


def test_conformance_passes(evaluate):
    result = evaluate(states=end_states())
    assert (result.exit_code, result.stdout) == (0, "4 passed, 0 failed\n")


def test_conformance_fails_on_a_cent_a_missing_change_or_a_missing_refusal(evaluate):
    states = end_states()
    states[0]["orders"] = {}
    states[1]["users"]["u1"]["payment_methods"]["gift_1"]["balance"] = 2.91
    states[2]["actions"][0]["arguments"]["new_item_ids"] = ["12"]
    result = evaluate(states=states)
    assert result.exit_code == 1 and result.stdout.endswith("1 passed, 3 failed\n")
    assert all(
        text in result.stdout for text in ("should not have changed", "'balance': 290", "should have been refused")
    )


def test_an_unknown_action_is_not_passed_over(evaluate):
    with pytest.raises(AftercartError, match="not an action"):
        evaluate(states=[end_states()[3] | {"actions": [CANCEL | {"name": "Cancel_Order"}]}])


@pytest.fixture
def customer(monkeypatch):
    with Endpoint() as endpoint:
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
        yield endpoint


def test_a_model_plays_the_customer_and_pass_k_is_reported(evaluate, customer):
    opening = ["Please cancel order #W1000001", "Ines Park, zip 83702", "I ordered it by mistake"]
    customer.script += [*opening, "yes", "###STOP###", *opening, "no ###STOP###", *opening, "yes", "###STOP###"]
    *lines, last = evaluate("--trials", "3", "--customer-model", "scripted").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["pass", "FAIL", "pass"] and customer.script == []
    figures = json.loads(last)
    assert [figures[key] for key in ("pass^1", "pass^2", "pass^3", "turns", "model_calls")] == [0.6667, 0.3333, 0, 4, 0]
    assert "A slip." in customer.requests[0]["messages"][0]["content"]


def test_the_agents_own_calls_are_counted_apart(evaluate, customer, monkeypatch):
    for name, value in {"MODEL": "scripted", "LOCAL_CONFIDENCE": "2", "INPUT_PRICE": "2"}.items():
        monkeypatch.setenv(f"AFTERCART_{name}", value)
    customer.script.append("I want a person")
    customer.will_answer({"do": "start", "intent": "human_agent"})
    figures = json.loads(evaluate().stdout.splitlines()[-1])
    assert [figures[key] for key in ("model_calls", "input_tokens", "cost_usd", "customer_tokens")] == [
        1,
        500,
        0.001,
        520,
    ]


def test_with_no_working_model_there_is_no_score(evaluate, customer):
    with pytest.raises(AftercartError, match="must play the customer"):
        evaluate()
    customer.script.append(Raw(401))
    with pytest.raises(AftercartError, match="no score"):
        evaluate("--customer-model", "scripted")
