import json
from contextlib import ExitStack

import pytest
from support.service import SECRET, serving


@pytest.fixture
def configure(monkeypatch):
    def set_(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"AFTERCART_{name.upper()}", value if isinstance(value, str) else json.dumps(value))

    set_(customer_secret=SECRET)
    return set_


@pytest.fixture
def serve(open_agent, configure):
    with ExitStack() as running:

        def start(*orders, agent=None, **settings):
            configure(**settings)
            site = running.enter_context(serving(agent := agent or open_agent(*orders)))
            site.agent = agent
            return site

        yield start


@pytest.fixture
def site(serve):
    return serve()
