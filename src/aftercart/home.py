"""A home folder, opened: the composition root that the Agent, Studio and the tests share."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from aftercart.connectors.embedded import EmbeddedShop
from aftercart.connectors.shop import Shop
from aftercart.demo.shop import demo_snapshot
from aftercart.errors import InvalidInput
from aftercart.files import read_toml, validate
from aftercart.graphs.registry import CAPABILITIES
from aftercart.nodes.services import Services
from aftercart.policy.model import Policy
from aftercart.replies.wording import Wording
from aftercart.settings import load_settings
from aftercart.store.checkpoints import Checkpoints
from aftercart.store.conversations import Conversations
from aftercart.store.database import Database
from aftercart.store.ledger import Ledger
from aftercart.store.locks import Locks
from aftercart.tools.runtime import ToolRuntime
from aftercart.tools.write_path import WritePath
from aftercart.understanding.tiers import Tiers

Clock = Callable[[], datetime]

DATABASE = "aftercart.sqlite"
_STARTER_FILES = {"aftercart.toml": "aftercart", "policy.toml": "aftercart.policy"}


def system_clock() -> datetime:
    return datetime.now(UTC)


class Home:
    def __init__(self, path: Path, clock: Clock = system_clock, connect: Callable[[Shop], Shop] | None = None) -> None:
        """`connect` is given the embedded shop and returns the one to use."""
        self.path = path
        with ExitStack() as opened:
            _make_private(path)
            self.locks = Locks(path / "locks")
            with self.locks.hold("home"):
                for name, package in _STARTER_FILES.items():
                    if not (path / name).exists():
                        (path / name).write_bytes((files(package) / name).read_bytes())
                policy = validate(Policy, read_toml(path / "policy.toml"), path / "policy.toml")
                tiers = Tiers(load_settings(path / "aftercart.toml"))
                self._database = Database(path / DATABASE)
                opened.callback(self._database.close)
                self.checkpoints = Checkpoints(path / "checkpoints.sqlite")
                opened.callback(self.checkpoints.close)
            self.shop = EmbeddedShop(self._database)
            shop = connect(self.shop) if connect else self.shop
            tools, ledger = ToolRuntime(shop, policy, clock), Ledger(self._database)
            opened.callback(tools.close)
            self.services = Services(
                tools=tools,
                writes=WritePath(tools, ledger, self.locks, policy, clock, shop.deduplicates),
                ledger=ledger,
                conversations=Conversations(self._database),
                policy=policy,
                clock=clock,
                tiers=tiers,
                wording=Wording(policy.timezone, clock),
                capabilities={name: capability.changes_order for name, capability in CAPABILITIES.items()},
            )
            self._closing = opened.pop_all()

    @property
    def is_demo(self) -> bool:
        return self._database.has_flag("demo")

    def stock_with_demo(self) -> None:
        with self.locks.hold("home"):
            if self.shop.is_empty():
                self._database.set_flag("demo")
                self.shop.load(demo_snapshot(self.services.clock()))
            elif not self.is_demo:
                raise InvalidInput(f"{self.path} holds your own orders. The demo shop needs a folder to itself.")

    def close(self) -> None:
        self._closing.close()


def _make_private(path: Path) -> None:
    """A home holds customers' addresses and conversations."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        (path / "locks").mkdir(exist_ok=True)
    except OSError as error:
        raise InvalidInput(f"{path} cannot be used as a home: {error.strerror}") from error


def open_for_trying(path: Path, *, demo: bool = False) -> Home:
    """The home at `path` if orders were imported there. Otherwise the demo shop, kept apart in `path/demo`."""
    if not demo:
        home = Home(path)
        if not home.shop.is_empty():
            return home
        home.close()
    _make_private(path)
    home = Home(path / "demo")
    home.stock_with_demo()
    return home
