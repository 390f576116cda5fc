"""The example plug-in, installed as its own package and found by its entry points."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

EXAMPLE = Path(__file__).parent.parent / "examples/flight_status"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    shutil.copytree(EXAMPLE, folder / "source")
    install = [
        "pip",
        "install",
        "--python",
        sys.executable,
        "--no-deps",
        "--target",
        folder / "site",
        folder / "source",
    ]
    subprocess.run([find_uv_bin(), *install], check=True, capture_output=True, timeout=600)
    return folder / "site"


@pytest.fixture
def run(installed, tmp_path):
    def run_(*arguments, typed=(), site=installed):
        command = [Path(sys.executable).with_name("aftercart"), *arguments]
        environment = os.environ | {"PYTHONPATH": str(site)}
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 900}
        done = subprocess.run(command, input="\n".join(typed), cwd=tmp_path, env=environment, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout if done.returncode == 0 else done.stderr

    return run_


def test_the_router_picks_it_up_and_its_change_waits_for_approval(run):
    typed = [
        "is my plane running late?",
        "ZZ204",
        "where is my rug?",
        "please cancel booking PB4R9T",
        "I have to cancel my flight",
        "yes",
    ]
    said = run("chat", typed=[*typed, "/customer xiaoyu", "ZZ881航班几点飞", "/customer guest", "cancel my flight"])
    expected = [
        "flight number?",
        "Lisbon departs at 09:40",
        "Jute Rug",
        "can't find a booking PB4R9T",
        "refund $189.00",
        "17:15 起飞",
        "Please sign in",
    ]
    assert [text for text in expected if text not in said] == []
    approval = re.match(r"(\w+) .*\n  Request to cancel booking KX7Q2M", run("approvals"))[1]
    assert "KX7Q2M is cancelled, and I have refunded $100.00" in run(
        "approvals", "approve", approval, "--amount", "100"
    )
    assert "already decided" in run("approvals", "approve", approval)
    assert "already cancelled" in run("chat", typed=["cancel my flight"])


@pytest.mark.parametrize(
    ("file", "old", "new", "told"),
    [
        ("*/entry_points.txt", "flight_status =", "cancel_order =", "needs a name of its own"),
        ("*/entry_points.txt", "flight_status =", "baggage =", "has no examples/<language>/baggage.txt"),
        ("*/entry_points.txt", ":FLIGHT_STATUS", ":MISSING", "cannot be loaded"),
        ("flight_status/replies/en.toml", "done_cancel", "finished", "lacks say.done_cancel_booking"),
    ],
)
def test_a_broken_plugin_is_explained(run, installed, tmp_path, file, old, new, told):
    [path] = shutil.copytree(installed, tmp_path / "site").glob(file)
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    assert told in run("approvals", site=tmp_path / "site")
