"""A circuit breaker that never holds a lock during the call, so slow calls still run side by side."""

import threading
import time
from collections.abc import Callable


class Breaker:
    def __init__(
        self, failures: int = 5, rest_seconds: float = 30, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._limit, self._rest, self._clock = failures, rest_seconds, clock
        self._failures = 0
        self._opened_at = 0.0
        self._lock = threading.Lock()

    def allows(self) -> bool:
        """While open, lets one trial call through after each rest."""
        with self._lock:
            if self._failures < self._limit:
                return True
            if self._clock() - self._opened_at < self._rest:
                return False
            self._opened_at = self._clock()
            return True

    def record(self, *, healthy: bool) -> None:
        with self._lock:
            self._failures = 0 if healthy else self._failures + 1
            if self._failures >= self._limit:
                self._opened_at = self._clock()
