"""How fast a site may be asked, given what it has asked for."""

# Seconds between requests. A 503 may be about its page alone, so it brakes less than a 429.
FIRST_BRAKE, HARDEST_BRAKE = 0.1, {429: 5.0, 503: 0.5}
EASING = 0.85  # of the brake, at each good answer


class Throttle:
    """All times are seconds on one clock, which the caller reads."""

    def __init__(self) -> None:
        self._last_start = float("-inf")
        self._paused_until = float("-inf")
        self._brake = 0.0
        self._braked_at = float("-inf")

    def wait(self, now: float, delay: float) -> float:
        """How long the next request must wait. With 0, it is counted as started."""
        due = max(self._paused_until, self._last_start + max(delay, self._brake))
        if due > now:
            return due - now
        self._last_start = now
        return 0

    def note_overload(self, now: float, sent_at: float, status: int, retry_after: float) -> None:
        self._paused_until = max(self._paused_until, now + retry_after)
        # Requests that were already under way tell nothing about the brake that came after them.
        if sent_at > self._braked_at:
            harder = min(max(2 * self._brake, FIRST_BRAKE), HARDEST_BRAKE[status])
            self._brake = max(self._brake, harder)
            self._braked_at = self._last_start = now

    def note_success(self) -> None:
        self._brake = self._brake * EASING if self._brake > 0.005 else 0
