"""How often each caller may do what. The counts are each process's own."""

import math
import time
from ipaddress import ip_network
from typing import Literal

from fastapi import Request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from aftercart.server.problems import Refused
from aftercart.settings import Settings

Rate = Literal["requests", "messages", "guest_messages", "conversations", "passwords", "passwords_overall"]

_GUESTS_AT_ONE_ADDRESS = 10


class Rates:
    def __init__(self, settings: Settings) -> None:
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._rates = {
            "requests": RateLimitItemPerMinute(settings.requests_per_minute),
            "messages": RateLimitItemPerMinute(settings.messages_per_minute),
            "guest_messages": RateLimitItemPerMinute(settings.messages_per_minute * _GUESTS_AT_ONE_ADDRESS),
            "conversations": RateLimitItemPerMinute(settings.messages_per_minute),
            "passwords": RateLimitItemPerMinute(10, 15),
            "passwords_overall": RateLimitItemPerMinute(100, 15),
        }

    def spend(self, rate: Rate, who: str) -> None:
        if not self._limiter.hit(self._rates[rate], rate, who):
            reset = self._limiter.get_window_stats(self._rates[rate], rate, who).reset_time
            raise too_many(max(1, math.ceil(reset - time.time())))

    def forgive(self, rate: Rate, who: str) -> None:
        self._limiter.clear(self._rates[rate], rate, who)


def too_many(seconds: int) -> Refused:
    message = f"Too many requests. Try again in {seconds} seconds."
    return Refused(429, "rate_limited", message, {"Retry-After": str(seconds)})


def address_of(request: Request) -> str:
    """One household has a whole /64 of IPv6."""
    host = request.client.host if request.client else ""
    try:
        return f"address {ip_network(f'{host}/64', strict=False) if ':' in host and '.' not in host else host}"
    except ValueError:
        return f"address {host}"
