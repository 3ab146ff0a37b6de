"""Limits on how often a client may ask, and on how much it may send."""

import ipaddress
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOCAL = "local"


class RateLimiter:
    """A token bucket for each of the keys that were seen last. Threads may share it."""

    def __init__(
        self,
        per_second: float,
        burst: float,
        *,
        keys: int = 50_000,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._per_second, self._burst, self._keys, self._clock = per_second, burst, keys, clock
        self._buckets: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, key: Hashable, cost: float = 1) -> float:
        """0 when `key` may go ahead; otherwise the seconds until it may."""
        with self._lock:
            now = self._clock()
            tokens, then = self._buckets.pop(key, (self._burst, now))
            tokens = min(self._burst, tokens + (now - then) * self._per_second)
            self._buckets[key] = (tokens - cost if tokens >= cost else tokens, now)
            if len(self._buckets) > self._keys:
                self._buckets.popitem(last=False)
        return max(0.0, (cost - tokens) / self._per_second)

    def require(self, key: Hashable, cost: float = 1) -> None:
        """Go ahead, or answer 429."""
        if seconds := math.ceil(self.take(key, cost)):
            message = f"There are too many requests. Try again in {seconds} s."
            raise HTTPException(429, message, {"Retry-After": str(seconds)})


def client_of(request: Request) -> str:
    """Who asks, as a trusted proxy tells it: an IPv4 address, an IPv6 network, or LOCAL.

    LOCAL is a program on this machine, or a proxy there that does not say whom it serves. Either
    way it is not one visitor.
    """
    return _client(request.client.host[:64]) if request.client else LOCAL


@lru_cache(maxsize=4096)
def _client(host: str) -> str:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return "unknown"
    address = getattr(address, "ipv4_mapped", None) or address
    if address.is_loopback:
        return LOCAL
    # One subscriber has a whole /64 to pick addresses from.
    return str(address) if address.version == 4 else address.packed[:8].hex()


class BodyLimit:
    """Answers 413 as soon as a route reads a body that is, or claims to be, too long.

    `limits` gives the bytes for each path prefix. The first prefix that matches decides.
    """

    def __init__(self, app: ASGIApp, limits: Mapping[str, int]) -> None:
        self._app, self._limits = app, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def limited() -> Message:
            nonlocal received
            limit = next(n for start, n in self._limits.items() if scope["path"].startswith(start))
            if int(dict(scope["headers"]).get(b"content-length", 0)) <= limit:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit:
                    return message
            raise HTTPException(413, f"The request is too long. Keep its body to {limit} bytes.")

        await self._app(scope, limited if scope["type"] == "http" else receive, send)
