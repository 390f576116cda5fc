"""The graphs as `langgraph dev` loads them: with no checkpointer, since the server brings its own."""

import os
from pathlib import Path

from aftercart.graphs import router as router_graph
from aftercart.home import open_for_trying

_home = open_for_trying(Path(os.environ.get("AFTERCART_HOME") or ".aftercart"))
_home.services.tiers.classifier()

router = router_graph.compiled(_home.services, _home.capabilities)
# The server looks each graph up by name in this module, a plug-in's too.
globals().update({name: it.build(_home.services).compile(name=name) for name, it in _home.capabilities.items()})
