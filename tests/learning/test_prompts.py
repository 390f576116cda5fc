import pytest
from support.endpoint import Endpoint, commands, start
from support.shop import Customer

from aftercart import InvalidInput, NotFound


@pytest.fixture
def endpoint(monkeypatch):
    with Endpoint() as endpoint:
        endpoint.reads_every_message(monkeypatch)
        endpoint.mind = lambda asked: commands(start("order_status", order="7301"))
        yield endpoint


@pytest.fixture
def agent(endpoint, open_agent):
    return open_agent()


def draft(agent, name):
    folder = agent.prompts.new(name, model=f"model-{name}")
    (folder / "core.md").write_text(f"Prompt {name}.")
    return folder


def test_a_conversation_keeps_its_version_and_its_model(agent, endpoint, open_agent):
    def used(conversation):
        turn, asked = Customer(worker, conversation=conversation).say("what of 7301"), endpoint.requests[-1]
        return turn.versions.prompts, asked["model"], asked["messages"][0]["content"].startswith("Prompt v2.")

    worker, old, new = open_agent(), ("builtin", "scripted", False), ("v2", "model-v2", True)
    folder = draft(agent, "v2")
    assert used("before") == old
    agent.prompts.release("v2", 100, by="kim")
    (folder / "core.md").write_text("Edited.")
    assert (used("before"), used("during")) == (old, new)
    with pytest.raises(InvalidInput, match="edited since"):
        agent.prompts.release("v2", 50, by="kim")
    assert agent.prompts.roll_back(by="kim") == "v2"
    assert (used("during"), used("after")) == (new, old)
    figures = {name: (it.conversations, it.input_tokens) for name, it in agent.report().prompts.items()}
    assert figures == {"builtin": (2, 1500), "v2": (1, 1000)}


def test_a_share_is_stable_and_only_grows(agent, open_agent):
    def getting(name, asked=agent):
        return {n for n in range(1000) if asked.home.services.rollout.assign(f"customer {n}") == name}

    for name in ("v2", "v3"):
        draft(agent, name)
    agent.prompts.release("v2", 10, by="kim")
    few = getting("v2")
    assert 70 < len(few) < 130 and few == getting("v2", open_agent())
    agent.prompts.release("v2", 50, by="kim")
    assert few < (half := getting("v2"))
    agent.prompts.release("v3", 20, by="kim")
    assert getting("v2") == half - getting("v3") and 150 < len(getting("v3")) < 250
    assert agent.prompts.roll_back(by="kim") == "v3" and getting("v2") == half


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [("core.md.txt", "x", "is no prompt"), ("core.md", " ", "1 to 50,000"), ("version.toml", "", "model")],
)
def test_a_broken_version_is_not_released(agent, file, text, message):
    (draft(agent, "v2") / file).write_text(text)
    with pytest.raises(InvalidInput, match=message):
        agent.prompts.release("v2", 10, by="kim")
    with pytest.raises(NotFound):
        agent.prompts.roll_back(by="kim")


def test_a_model_with_no_price_is_not_released_beside_priced_ones(endpoint, open_agent, monkeypatch):
    monkeypatch.setenv("AFTERCART_PRICES", '{"scripted": {"input": 1, "output": 2}}')
    draft(agent := open_agent(), "v2")
    with pytest.raises(InvalidInput, match="model-v2 has no price"):
        agent.prompts.release("v2", 10, by="kim")


@pytest.mark.parametrize("name", ["../v2", "builtin", "", ".."])
def test_a_name_cannot_leave_the_folder(agent, name):
    with pytest.raises(InvalidInput):
        agent.prompts.new(name)
