"""Webhooks, metrics, logs, spans, starting and stopping."""

import hashlib
import hmac
import json
import logging
import re
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families
from support.endpoint import Endpoint, commands, completion, start
from support.service import AFTERCART, PASSWORD, command, serving, until
from support.shop import Customer

from aftercart.server import logs
from aftercart.server.chores import LEASE
from aftercart.store.outbox import Outbox

SIGNING = "w" * 32


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body, status = self.rfile.read(int(self.headers["Content-Length"])), (server.failures or [200]).pop(0)
            server.calls.append((self.headers, body, status))
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.failures, server.url = [], [], f"http://127.0.0.1:{server.server_port}/hook"
        server.taken = lambda: [json.loads(body) for _, body, status in server.calls if status == 200]
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield server
        server.shutdown()


def test_webhooks_are_signed_and_retried_and_two_workers_send_each_once(serve, receiver):
    receiver.failures += [500, 302]
    site, _ = (serve(webhook_url=receiver.url, webhook_secret=SIGNING) for _ in range(2))
    chat = site.chat()
    chat.say("cancel 7302", "yes")
    site.agent.decide(site.agent.approvals()[0].id, "approve", by="kim", amount=70000)
    chat.say("talk to a person")
    until(lambda: site.staff().get("/v1/queues")["webhooks"] == 0)
    events = {event["type"]: event["data"] for event in receiver.taken()}
    assert len(receiver.calls) == 5 and set(events) == {"approval.created", "action.completed", "ticket.created"}
    assert events["approval.created"].items() >= {"order_id": "7302", "amount": 75000}.items()
    assert events["action.completed"].items() >= {"amount": 70000, "decided_by": "kim", "customer": "ines"}.items()
    for headers, body, _ in receiver.calls:
        signed = f"{headers['Aftercart-Timestamp']}.".encode() + body
        assert headers["Aftercart-Signature"] == hmac.new(SIGNING.encode(), signed, hashlib.sha256).hexdigest()


def test_money_is_announced_once_and_a_rejection_too(serve, receiver):
    site = serve(webhook_url=receiver.url, webhook_secret=SIGNING)
    site.chat().say("return the rain jacket", "yes", "cancel 7302", "yes")
    site.agent.mark_received(reference := site.agent.open_requests()[0].reference, by="kim")
    site.agent.decide(site.agent.approvals()[0].id, "reject", by="lee")
    until(lambda: len(receiver.calls) == 4)
    asked, _, received, dropped = (event["data"] for event in receiver.taken())
    assert [(it["reference"], [r["amount"] for r in it["refunds"]]) for it in (asked, received)] == [
        (reference, []),
        (reference, [9000]),
    ]
    assert (dropped["status"], dropped["decided_by"]) == ("rejected", "lee")


def test_an_event_outlives_a_killed_server(open_agent, configure, receiver, home, tmp_path):
    agent = open_agent()  # as a staff command would be, without the webhook's settings
    configure(webhook_url=receiver.url, webhook_secret=SIGNING)
    receiver.failures += [503] * 99
    with command(home, tmp_path) as site:
        site.chat().say("cancel 7301", "yes")
        until(lambda: "webhook_failed" in site.log.read_text())
    Customer(agent).say("talk to a person")
    receiver.failures.clear()
    with serving(open_agent()):
        until(lambda: len(receiver.taken()) == 2, 60)
    assert json.loads(receiver.calls[0][1]) in receiver.taken()


def test_an_event_that_a_dead_worker_had_claimed_is_claimed_again(open_agent, configure):
    configure(webhook_url="https://shop.example/hook")
    Customer(agent := open_agent()).say("talk to a person")
    outbox, now = Outbox(agent.home.database), datetime.now(UTC)
    claimed = outbox.claim(now, now + LEASE)
    assert outbox.claim(now, now + LEASE) is None and outbox.claim(now + LEASE, now + 2 * LEASE).id == claimed.id


def test_events_stop_being_stored_long_after_the_webhook_is_removed(open_agent, configure):
    configure(webhook_url="https://shop.example/hook")
    Customer(agent := open_agent()).say("talk to a person")
    outbox, now = Outbox(agent.home.database), datetime.now(UTC)
    outbox.abandon_if_older_than(now - LEASE)
    assert outbox.claim(now, now)
    outbox.abandon_if_older_than(now)
    Customer(agent, "omar").say("talk to a person")
    assert outbox.claim(now + LEASE, now) is None


def test_metrics_count_tokens_tools_steps_and_queues(serve, monkeypatch, clock):
    with Endpoint() as endpoint:
        endpoint.reads_every_message(monkeypatch)
        endpoint.will_answer(start("cancel_order", order="7302"))
        site = serve(input_price=2)
        chat = site.chat()
        chat("POST", "/messages", {"button": chat.say("drop 7302")["buttons"][0]["id"]})
        endpoint.will_answer(start("order_status", order="9999"))
        chat.say("and 9999?")
    clock.advance(hours=2)
    families = list(text_string_to_metric_families(site.request("GET", "/metrics").text))
    found = {(it.name.removeprefix("aftercart_"), *it.labels.values()): it.value for f in families for it in f.samples}
    assert found["tokens_total", "input", "cancel_order", "builtin"] == 500
    assert found["cost_usd_total", "cancel_order", "builtin"] == pytest.approx(0.001)
    assert found["task_steps_count", "cancel_order"] == 2 and found["tool_errors_total", "not_found", "get_order"] >= 1
    assert found["tool_seconds_count", "get_order"] > 2 and found["queue_age_seconds", "approvals"] == 7200
    assert not any(chat.id in str(key) for key in found)
    rules = (Path(__file__).parents[2] / "examples/alerts.yml").read_text()
    assert {key for it in yaml.safe_load(rules)["groups"][0]["rules"] for key in it["annotations"]} == {"summary"}
    used = {re.sub("_(total|count|bucket)$", "", name) for name in re.findall(r"aftercart_\w+", rules)}
    assert len(used) > 6 and used <= {family.name.removesuffix("_total") for family in families}


def test_spans_follow_the_trace(open_agent, configure, receiver):
    configure(otlp_url=receiver.url)
    with serving(open_agent()) as site:
        site.chat().say("track 7304, from Ines Park")
    [(_, body, _)] = receiver.calls
    spans = {it.name: it for it in ExportTraceServiceRequest.FromString(body).resource_spans[0].scope_spans[0].spans}
    assert spans["tools.track_order"].parent_span_id == spans["track_shipment.look_up_parcels"].span_id
    assert spans["router.plan"].parent_span_id == spans["turn"].span_id
    assert b"Ines" not in body and b"ines" not in body


def test_a_fault_is_logged_with_a_code_and_without_its_words(site, monkeypatch, caplog):
    def fail(text, **_):
        raise RuntimeError(text)

    monkeypatch.setattr(site.agent, "send", fail)
    monkeypatch.setattr(caplog.handler, "formatter", logs.formatter())
    with caplog.at_level(logging.ERROR):
        answer = site.chat()("POST", "/messages", {"text": "5 Fern Road"})
    line = json.loads(caplog.text)
    assert (answer.status_code, answer.json()["code"], line["code"]) == (500, "internal", "internal")
    assert (line["exception"], line["request_id"]) == ("RuntimeError", answer.headers["X-Request-Id"])
    assert "Fern" not in caplog.text + answer.text


def test_the_first_start_and_a_clean_stop(agent, configure, home, tmp_path, monkeypatch):
    with Endpoint() as endpoint, ThreadPoolExecutor() as pool:
        endpoint.reads_every_message(monkeypatch)
        endpoint.script.append(slow := completion(commands(start("order_status", order="7301"))))
        slow.delay = 1.5
        with command(home, tmp_path) as site:
            assert site.url.startswith("http://127.0.0.1:") and site.request("GET", "/v1/approvals").status_code == 401
            invitation = re.search(r"join#(\S+)", site.out)[1]
            site.request(
                "POST", "/v1/invitation", json={"invitation": invitation, "name": "kimberly", "password": PASSWORD}
            )
            site.request("GET", "/console/conversations?q=ines@example.com")
            chat = site.chat()
            with chat.events() as events:
                answered = pool.submit(chat.say, "I live at 5 Fern Road, what of my hose?")
                until(lambda: endpoint.requests)
                site.process.terminate()
                list(events)
            assert "Garden Hose" in answered.result()["text"] and site.process.wait(30) == 0
    log = site.log.read_text()
    assert {"turn", "request"} <= {json.loads(line)["event"] for line in log.splitlines()}
    assert not re.search(rf"(?i)\bines\b|fern|hose|kimberly|127\.0|{chat.id}|{re.escape(invitation)}|{PASSWORD}", log)
    with command(home, tmp_path) as again:
        assert "join" not in again.out


def test_a_port_in_use_is_explained(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = [AFTERCART, "serve", "--home", home, "--port", str(taken.getsockname()[1])]
        done = subprocess.run(arguments, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and done.stderr.startswith("aftercart: Cannot listen")
