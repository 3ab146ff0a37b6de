"""Rate limits, and identifying the client that they apply to."""

import ipaddress
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import lru_cache

from starlette.exceptions import HTTPException
from starlette.requests import Request

LOCAL = "local"


class RateLimiter:
    """A token bucket for each of the `max_keys` most recently seen keys. It is thread-safe."""

    def __init__(
        self,
        per_second: float,
        burst: float,
        *,
        max_keys: int = 50_000,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._per_second, self._burst = per_second, burst
        self._max_keys, self._clock = max_keys, clock
        self._buckets: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, key: Hashable, cost: float = 1, *, keep: bool = False) -> float:
        """Take `cost` tokens and return 0, or take none and return the seconds to wait.

        With `keep`, the answer is the same but the tokens stay.
        """
        with self._lock:
            now = self._clock()
            tokens, updated_at = self._buckets.pop(key, (self._burst, now))
            tokens = min(self._burst, tokens + (now - updated_at) * self._per_second)
            self._buckets[key] = (tokens - cost if tokens >= cost and not keep else tokens, now)
            if len(self._buckets) > self._max_keys:
                self._buckets.popitem(last=False)
        return max(0.0, (cost - tokens) / self._per_second)

    def require(self, key: Hashable, cost: float = 1) -> None:
        """Take `cost` tokens, or answer 429."""
        if seconds := math.ceil(self.take(key, cost)):
            message = f"There are too many requests. Try again in {seconds} s."
            raise HTTPException(429, message, {"Retry-After": str(seconds)})


class WrongKeyLimiter:
    """Lets a client try ten wrong keys of each kind, and then one every 30 seconds.

    The kinds are counted apart, so that a CMS with an old write key locks no owner out.
    """

    def __init__(self) -> None:
        self._limiter = RateLimiter(per_second=1 / 30, burst=10)

    def wait_after(self, kind: str, client: str, *, is_right: bool) -> float:
        """Count a try if it was wrong. Returns 0, or the seconds for which the client must wait.

        A client that must wait is refused its right key too, or its guesses would go on.
        """
        return self._limiter.take((kind, client), keep=is_right)


def client_of(request: Request) -> str:
    """Identify the request's client: an IPv4 address, an IPv6 network, or LOCAL.

    Behind a trusted proxy, this is the client that the proxy names. LOCAL is a program on this
    machine, or a proxy there that does not say whom it serves. Either way it is not one visitor.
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
    # One IPv6 subscriber has a whole /64 to pick addresses from, so the network is the client.
    return str(address) if address.version == 4 else address.packed[:8].hex()
