import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.endpoint import Endpoint
from support.shop import snapshot


@pytest.fixture
def run(home):
    def run_(*arguments, typed="", succeeds=True, **variables):
        command = [Path(sys.executable).with_name("aftercart"), *arguments]
        environment = os.environ | {"AFTERCART_HOME": str(home)} | variables
        done = subprocess.run(command, input=typed, capture_output=True, encoding="utf-8", env=environment, timeout=600)
        assert (done.returncode == 0) == succeeds and "Traceback" not in done.stderr, done.stderr
        return done

    return run_


def test_a_cancellation_through_confirmation_approval_a_restart_and_the_refund(run):
    first = run("chat", typed="cancel the turntable\n\nyes\n")
    assert "Shall I go ahead?" in first.stdout and "Try:" in first.stderr
    assert (
        "cancel_order: find_order > check_allowed > choose_scope > ask_reason > propose_cancellation > ask_to_confirm"
        in first.stderr
    )
    approval = re.search(r"aftercart approvals approve (\w+)", first.stderr)[1]
    assert approval in run("approvals").stdout
    assert "refunded $329.00" in run("approvals", "approve", approval, "--by", "kit").stdout
    assert "already decided by kit" in run("approvals", "reject", approval, succeeds=False).stderr
    second = run("chat", typed="show 5107\n")
    assert "refunded $329.00" in second.stderr and "$329.00 has been refunded" in second.stdout
    assert json.loads(run("export").stdout)["orders"] == []


def test_acting_as_staff_in_the_demo(run, home):
    typed = "/customer xiaoyu\n扫地机器人不想要了\n确认\n/reject 已经出库\n/quit\nhello\n"
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert run("chat", typed=typed, **ascii_locale).stdout.endswith("工作人员留言：已经出库\n")
    run("chat", "--demo", "--home", str(home / "other"))
    assert {folder.stat().st_mode & 0o077 for folder in (home, home / "other")} == {0}


def test_with_your_own_orders_chat_cannot_approve(run, tmp_path):
    (tmp_path / "shop.json").write_text(json.dumps(snapshot()))
    assert "Imported 11 orders" in run("import", str(tmp_path / "shop.json")).stdout
    run("chat", "--customer", "ines", typed="cancel 7302\nyes\n/approve\n")
    assert [approval["order_id"] for approval in json.loads(run("approvals", "--json").stdout)] == ["7302"]
    assert "cannot be read" in run("import", "missing.json", succeeds=False).stderr


def test_when_the_hub_cannot_be_reached_chat_says_so_and_works(run):
    with Endpoint() as refusing_hub:
        done = run("chat", typed="track 5071\n", HF_ENDPOINT=refusing_hub.url, AFTERCART_ENCODER="example/encoder")
    assert "Running on n-grams" in done.stderr and "USPS" in done.stdout


def test_a_return_and_a_ticket_are_worked_from_the_shell(run):
    run("chat", typed="return two wine glasses\nyes\ntalk to a person\n")
    [request], [ticket] = (json.loads(run(name, "--json").stdout) for name in ("returns", "tickets"))
    assert (
        "--amount must be" in run("returns", "received", request["reference"], "--amount", "1,5", succeeds=False).stderr
    )
    assert "refunded $20.00" in run("returns", "received", request["reference"], "--amount", "20").stdout
    run("tickets", "reply", ticket["id"], "How can I help?", "--by", "kit")
    assert "staff:\n  How can I help?" in run("tickets", "show", ticket["id"]).stdout
    assert "handed this conversation back" in run("chat", typed="/handback\n").stdout


def test_the_amount_typed_is_the_amount_moved_however_the_reference_was_pasted(run):
    run("chat", typed="return two wine glasses\nyes\n")
    [request] = json.loads(run("returns", "--json").stdout)
    receive = ("returns", "received", f" {request['reference'].lower()} ", "--amount", "20")
    assert "--amount must be" in run(*receive[:-1], "", succeeds=False).stderr
    assert "refunded $20.00" in run(*receive).stdout
    assert "is not open" in run(*receive, succeeds=False).stderr
    assert "is not open" in run("approvals", "approve", "none", "--amount", "20", succeeds=False).stderr


def test_a_customer_is_exported_and_erased(run):
    assert json.loads(run("customer", "export", "tom").stdout)["account"]["name"] == "Tom Reyes"
    run("customer", "erase", "tom", typed="n\n", succeeds=False)
    assert "Orders: 2" in run("customer", "erase", "tom", "--yes").stdout


def test_the_knowledge_folder_is_checked(run, home):
    assert "30 days" in run("knowledge", "how long do I have to return something?").stdout
    (home / "demo/knowledge/scan.txt").write_bytes(b"\xff\x00\xfe")
    assert "scan.txt" in run("knowledge", succeeds=False).stderr
