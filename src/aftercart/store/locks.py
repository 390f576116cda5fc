"""Locks that hold across threads and processes, and that a killed process lets go of."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from aftercart.errors import Busy

WAIT_SECONDS = 120


class Locks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def hold(
        self, kind: Literal["home", "conversation", "record", "training"], key: str = "", *, last: bool = False
    ) -> Iterator[None]:
        """A conversation is always taken before a record, so two holders cannot wait on each other.

        `last` removes the lock's file. Whoever is waiting on it notices, and makes another.
        """
        lock = FileLock(self._folder / f"{kind}-{hashlib.sha256(key.encode()).hexdigest()[:24]}")
        try:
            lock.acquire(timeout=WAIT_SECONDS, poll_interval=0.01)
        except Timeout as error:
            raise Busy(f"Another worker has held this {kind} for {WAIT_SECONDS} seconds.") from error
        try:
            yield
            if last:
                Path(lock.lock_file).unlink()
        finally:
            lock.release()
