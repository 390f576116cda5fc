import pytest

from aftercart import Agent


@pytest.fixture
def agent(home, clock):
    with Agent.open(home, clock=clock) as opened:
        yield opened


@pytest.fixture
def load(agent, tmp_path):
    """Imports a file with this content, and returns the shop's orders by id."""

    def load_(content, name="orders.csv", encoding="utf-8", **mapping):
        (tmp_path / name).write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        agent.import_orders(tmp_path / name, mapping=mapping)
        return {order["id"]: order for order in agent.export_orders()["orders"]}

    return load_
