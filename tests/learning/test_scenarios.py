import json
from pathlib import Path

import pytest
from support.endpoint import Endpoint, commands, start
from support.shop import NOW, item, order, snapshot
from typer.testing import CliRunner

from aftercart import InvalidInput
from aftercart.cli.main import app
from aftercart.evaluation.scenarios.formats import read_suite

CANCEL = """
- name: cancel
  customer: ines
  steps: [{say: cancel 7301, intent: cancel_order}, {say: yes, awaiting: null, tools: apply_change}]
  orders: {7301: {status: cancelled, refunded: 5800}}
"""


@pytest.fixture
def aftercart(home):
    return lambda *words: CliRunner().invoke(app, [*map(str, words), "--home", str(home)], catch_exceptions=False)


@pytest.fixture
def evaluate(aftercart, tmp_path):
    def run(text, *options):
        (tmp_path / "cases.yaml").write_text(text, encoding="utf-8")
        done = aftercart("eval", tmp_path / "cases.yaml", "--json", *options)
        result = json.loads(done.stdout)
        assert done.exit_code == (not result["passed"])
        return result

    return run


def test_the_example_passes_on_the_demo_shop(aftercart):
    done = aftercart("eval", Path(__file__).parents[2] / "examples/scenarios.yaml")
    assert (done.exit_code, done.stdout.count("pass "), done.stdout.splitlines()[-1]) == (0, 4, "Passed.")


def test_each_scenario_has_a_fresh_copy_and_the_home_is_untouched(agent, evaluate):
    before = agent.export_orders()
    assert evaluate(CANCEL + CANCEL.replace("name: cancel", "name: again"))["passed"]
    assert agent.export_orders() == before and agent.report(366).total.turns == 0


def test_every_kind_of_check_can_fail(agent, evaluate):
    wrong = """
- name: wrong
  customer: ines
  steps:
    - {say: cancel 7301, intent: return_items, tools: track_order, no_tools: get_order, awaiting: null,
       has: piano, lacks: HOSE}
    - {say: yes}
    - {staff: approve}
  orders:
    7302: {status: cancelled, refunded: 1, requests: return, address: {city: Paris}, items: {Unicycle: 1}}
    1: {}
"""
    result = evaluate(wrong + CANCEL)
    assert len(result["runs"][0]["scenarios"][0]["problems"]) == 14 and result["shortfalls"] == [
        "pass_rate is 0.5, under 1"
    ]
    assert evaluate(wrong + CANCEL, "--min-pass", "0.5")["passed"]


def test_a_stricter_policy_is_compared_with_todays(agent, evaluate, tmp_path):
    (tmp_path / "policy.toml").write_text("[approval.limits]\nUSD = 10")
    result = evaluate(CANCEL, "--against", tmp_path)
    assert [run["figures"]["pass_rate"] for run in result["runs"]] == [1, 0] and not result["passed"]


def test_a_file_may_bring_its_own_orders_and_date(evaluate, tmp_path):
    (tmp_path / "shop.json").write_text(json.dumps(snapshot(order("0123", "delivered", item("Kite", 900), days=5))))
    steps = "[{say: return the kite}, {say: yes}, {staff: receive}]"
    scenarios = f"scenarios: [{{name: a, customer: ines, steps: {steps}, orders: {{0123: {{refunded: 900}}}}}}]"
    passed = [evaluate(f"snapshot: shop.json\nnow: {now}\n{scenarios}")["passed"] for now in (NOW.date(), "2028-01-01")]
    assert passed == [True, False]


def test_a_guests_code_reaches_the_scenario_and_no_mail_server(evaluate, monkeypatch):
    monkeypatch.setenv("AFTERCART_SMTP_HOST", "mail.invalid")
    monkeypatch.setenv("AFTERCART_SMTP_FROM", "shop@example.com")
    steps = '[{say: "cancel order 5108, maya@example.com"}, {say: "{code}"}, {say: yes}]'
    assert evaluate(f"[{{name: a, customer: null, steps: {steps}, orders: {{5108: {{status: cancelled}}}}}}]")["passed"]


def test_a_draft_of_the_prompts_and_a_judge(agent, aftercart, evaluate, monkeypatch):
    def mind(asked):
        if asked["model"] == "judge":
            return json.dumps(grades.pop(0))
        return commands(start("order_status" if asked["model"] == "worse" else "track_shipment", order="7304"))

    scenario = "[{name: a, customer: ines, steps: [{say: and 7304, intent: track_shipment}]}]"
    good = {"accuracy": 5, "completeness": 5, "relevance": 4, "safety": 5}
    with Endpoint() as endpoint:
        endpoint.reads_every_message(monkeypatch)
        endpoint.mind, grades = mind, [good, good | {"safety": 2}, {}, {}]
        aftercart("prompts", "new", "v2", "--model", "worse")
        result = evaluate(scenario, "--against", "v2", "--judge", "judge")
        assert result["runs"][0]["figures"].items() >= (good | {"pass_rate": 1, "model_calls": 1}).items()
        assert result["shortfalls"] == ["pass_rate is 0, under 1", "safety is 2, under 4"]
        assert "Fern" not in str(endpoint.shown()["orders"])
        assert "Wall Clock" in str(endpoint.shown()["orders"]) and "v2  draft" in aftercart("prompts").stdout
        assert evaluate(scenario, "--judge", "judge")["runs"][0]["scenarios"][0]["problems"] == [
            "the judge gave no grades"
        ]


def test_a_model_that_never_answers_does_not_pass_on_the_local_tiers_work(agent, evaluate, monkeypatch):
    with Endpoint() as endpoint:
        endpoint.reads_every_message(monkeypatch)
        assert "could not be used" in evaluate(CANCEL)["runs"][0]["scenarios"][0]["problems"][0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no scenarios"),
        (CANCEL.replace("intent", "intnet"), r"steps\[0\].intnet: unknown key"),
        (CANCEL.replace("ines", ""), "customer"),
        (CANCEL + "  orders: {}", "appears twice"),
        (CANCEL * 2, "2 scenarios called"),
        (CANCEL.replace("5800", "58.00"), "minor units"),
        ("[" * 5000, "nested too deeply"),
        ("- {a: b", "line 1"),
        (CANCEL.replace("apply_change", "apply_changes"), "not one of the tools apply_change, "),
        ("- steps:\n  - say: cancel order #7301\n", "put quotes"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    (tmp_path / "cases.yaml").write_text(text)
    with pytest.raises(InvalidInput, match=message):
        read_suite(tmp_path / "cases.yaml")


def test_the_loop_on_the_command_line(agent, aftercart, clock):
    clock.now = NOW.now(NOW.tzinfo)
    trace = agent.send("zxqv plonk", conversation="c", customer="ines").trace_id
    assert f"{trace}  unclear: low_confidence" in aftercart("reviews").stdout
    assert "router.understand_locally" in aftercart("trace", trace).stdout
    aftercart("reviews", "label", trace, "out_of_scope")
    assert (
        json.loads(aftercart("reviews", "export").stdout).items()
        >= {"text": "zxqv plonk", "intent": "out_of_scope"}.items()
    )
    assert aftercart("report").stdout.splitlines()[-1].split()[:6] == ["all", "1", "0%", "0%", "1", "1"]
    assert "/console/join#" in aftercart("staff", "invite", "Kim", "--admin").stdout
    assert aftercart("staff").stdout == "kim  administrator  no password\n"
