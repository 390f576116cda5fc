"""Drives the real `langgraph dev` server as Studio does."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from langgraph_sdk import get_sync_client
from tenacity import retry, stop_after_delay, wait_fixed

from aftercart.graphs.registry import CAPABILITIES

APPROVE = {"resume": {"decisions": [{"type": "approve", "by": "studio"}]}}


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    shutil.copy(Path(__file__).parent.parent / "langgraph.json", folder)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", str(port)]
    quiet = {"LANGGRAPH_NO_VERSION_CHECK": "true", "LANGGRAPH_CLI_NO_ANALYTICS": "1"}
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=os.environ | quiet, stdout=log, stderr=log)
    client = get_sync_client(url=f"http://127.0.0.1:{port}")

    @retry(stop=stop_after_delay(300), wait=wait_fixed(0.3), reraise=True)
    def started():
        return server.poll() is None and client.assistants.search(limit=20)

    try:
        assert started(), (folder / "log").read_text()
        yield client
    finally:
        server.terminate()
        server.wait(30)


def assistant(studio, graph):
    return studio.assistants.search(graph_id=graph)[-1]["assistant_id"]


def test_every_graph_loads_with_its_schema_and_subgraphs(studio):
    router = assistant(studio, "router")
    schemas = studio.assistants.get_schemas(router)
    assert "messages" in schemas["input_schema"]["properties"] and "customer" in schemas["context_schema"]["properties"]
    assert set(studio.assistants.get_subgraphs(router)) == {*CAPABILITIES, "verify_guest"}
    assert "cancel_order:await_approval" in [
        node["id"] for node in studio.assistants.get_graph(router, xray=True)["nodes"]
    ]
    for name, capability in CAPABILITIES.items():
        fields = studio.assistants.get_schemas(assistant(studio, name))["input_schema"]["properties"]
        assert ({"customer", "order"} if capability.needs == "order" else {"words"}) <= set(
            fields
        ) and "found" not in fields


def test_chat_mode_pauses_keeps_chatting_and_resumes(studio):
    thread = studio.threads.create()["thread_id"]

    def say(text):
        message = {"type": "human", "content": [{"type": "text", "text": text}]}
        return studio.runs.wait(thread, "router", input={"messages": [message]}, context={"customer": "maya"})

    assert say("cancel the turntable")["turn"]["awaiting"] == "confirmation"
    assert "__interrupt__" in say("yes")
    assert "USPS" in say("where is my backpack?")["messages"][-1]["content"]
    assert studio.threads.get(thread)["status"] == "interrupted"
    assert "refunded $329.00" in studio.runs.wait(thread, "router", command=APPROVE)["messages"][-1]["content"]
    assert studio.threads.get(thread)["status"] == "idle"


def test_there_is_no_default_customer(studio):
    result = studio.runs.wait(None, "router", input={"messages": [{"role": "user", "content": "show 5108"}]})
    assert "sign in" in result["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("graph", "given", "code"),
    [
        ("order_status", {"order": "5108"}, "order_details"),
        ("order_status", {"order": "5102"}, "order_not_found"),
        ("track_shipment", {"described": {"products": ["rug"]}}, "tracking"),
        ("cancel_order", {"order": "5108", "confirmed": "made up"}, "confirm_cancel"),
        ("change_address", {"order": "5108", "address": {"line2": "Apt 3"}}, "confirm_address"),
        ("return_items", {"items": [{"name": "wine glass", "quantity": 2}]}, "confirm_return"),
        ("exchange_items", {"items": [{"name": "sweater", "to": ["medium"]}]}, "confirm_exchange"),
        ("change_items", {"order": "5108", "to": ["12 inch"]}, "confirm_items"),
        ("change_payment", {"order": "5108", "method": "mastercard"}, "confirm_payment"),
        ("change_address", {"account": True, "address": {"line2": "Apt 3"}}, "confirm_default_address"),
        ("report_problem", {"items": [{"name": "beanie"}], "problem": "damaged"}, "confirm_claim"),
        ("withdraw_request", {"order": "5063"}, "request_closed"),
        ("refund_status", {"order": "4980"}, "refund_status"),
        ("policy_question", {"words": "How long do I have to return something?"}, "policy_answer"),
        ("human_agent", {"offer": True}, "offer_staff"),
    ],
)
def test_each_capability_runs_alone(studio, graph, given, code):
    assert studio.runs.wait(None, graph, input={"customer": "maya", **given})["outcome"]["code"] == code


def test_a_capability_alone_pauses_and_resumes(studio):
    thread = studio.threads.create()["thread_id"]
    asked = studio.runs.wait(thread, "cancel_order", input={"customer": "xiaoyu", "order": "880031188"})
    paused = studio.runs.wait(thread, "cancel_order", input={"confirmed": asked["outcome"]["ask"]["proposal"]})
    assert paused["__interrupt__"][0]["value"]["action_requests"][0]["args"]["amount"] == 219900
    assert studio.runs.wait(thread, "cancel_order", command=APPROVE)["outcome"]["code"] == "done_cancel"
