import pytest
from support.desk import shop


@pytest.fixture
def open_agent(open_agent):
    """As for the other tests, on the shop that has a catalogue."""

    def open_(*orders, policy=None, **options):
        return open_agent(policy=policy, snapshot=shop(*orders, **options))

    return open_
