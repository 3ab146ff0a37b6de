"""The throttle, which spaces out the requests to a site and backs off when it is overloaded."""

# The backoff is in seconds between requests. A 503 may concern only its own page, so its maximum is
# lower than that of a 429.
INITIAL_BACKOFF, MAX_BACKOFF = 0.1, {429: 5.0, 503: 0.5}
BACKOFF_DECAY = 0.85  # each successful response multiplies the backoff by this


class Throttle:
    """Decides when the next request to one site may start.

    All times are seconds on one clock, which the caller reads.
    """

    def __init__(self) -> None:
        self._last_start = float("-inf")
        self._paused_until = float("-inf")
        self._backoff = 0.0
        self._backed_off_at = float("-inf")

    def wait(self, now: float, delay: float) -> float:
        """Return the seconds that the next request must wait, given the site's usual `delay`.

        If that is 0, the request is counted as started.
        """
        due = max(self._paused_until, self._last_start + max(delay, self._backoff))
        if due > now:
            return due - now
        self._last_start = now
        return 0

    def note_overload(self, now: float, sent_at: float, status: int, retry_after: float) -> None:
        """Record a 429 or 503: pause for `retry_after` seconds, and double the backoff."""
        self._paused_until = max(self._paused_until, now + retry_after)
        # A request that was sent before the last increase does not show whether that was enough.
        if sent_at > self._backed_off_at:
            increased = min(max(2 * self._backoff, INITIAL_BACKOFF), MAX_BACKOFF[status])
            self._backoff = max(self._backoff, increased)
            self._backed_off_at = self._last_start = now

    def note_success(self) -> None:
        """Record a successful response, which shortens the backoff."""
        self._backoff = self._backoff * BACKOFF_DECAY if self._backoff > 0.005 else 0
