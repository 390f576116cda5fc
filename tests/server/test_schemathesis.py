"""Generated requests against every operation. Schemathesis runs apart, since its pins clash with Studio's."""

import json
import subprocess

import pytest
from uv import find_uv_bin


@pytest.mark.parametrize("caller", ["customer", "staff"])
def test_no_request_gets_a_500_or_an_answer_outside_the_schema(serve, tmp_path, caller):
    site = serve(messages_per_minute=10**6, requests_per_minute=10**6)
    chat, held = site.chat(), site.chat()
    trace = chat.say("return the rain jacket", "yes", "cancel 7302", "yes")["trace_id"]
    held.say("talk to a person")
    agent, token = site.agent, chat.token if caller == "customer" else site.staff(admin=True).token
    # Real ids, so that requests get past the 404.
    ids = {"conversations": chat.id, "approvals": agent.approvals()[0].id, "tickets": agent.tickets()[0].id}
    ids |= {"unknown-writes": ids["approvals"], "reviews": trace, "traces": trace}
    (tmp_path / "schemathesis.toml").write_text(
        "".join(
            f'[[operations]]\ninclude-path-regex = "^/v1/{name}/"\nparameters = {{ "path.id" = {json.dumps(it)} }}\n'
            for name, it in ids.items()
        )
    )
    # An event stream never ends.
    paths = "^/v1/conversations(?!.*events)" if caller == "customer" else "^(?!/v1/conversations)"
    options = {
        "--header": f"Authorization: Bearer {token}",
        "--include-path-regex": paths,
        "--checks": "not_a_server_error,status_code_conformance,response_schema_conformance",
        "--phases": "coverage,fuzzing",
        "--max-examples": "30",
        "--seed": "1",
        "--request-timeout": "120",
    }
    tool = [find_uv_bin(), "tool", "run", "--quiet", "schemathesis>=4.32,<5", "run", f"{site.url}/openapi.json"]
    done = subprocess.run(
        [*tool, *(part for pair in options.items() for part in pair)],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        timeout=900,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    metrics = site.request("GET", "/metrics").text
    reached = "conversations/{id}/messages" if caller == "customer" else "approvals/{id}/decision"
    assert 'status="500"' not in metrics and f'route="/v1/{reached}",status="422"' in metrics
