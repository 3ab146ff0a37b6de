"""The throttle's backoff, and the Retry-After header."""

import pytest

from sitesearch.policy import responses
from sitesearch.policy.throttle import Throttle


def test_overload_slows_every_request_until_the_site_recovers():
    throttle = Throttle()
    assert throttle.wait(0, 0) == throttle.wait(0, 0) == 0
    for _ in range(8):  # eight requests that were under way together count once
        throttle.note_overload(1, sent_at=0, status=429, retry_after=2)
    assert throttle.wait(1, 0) == 2
    assert throttle.wait(3, 0) == 0
    assert throttle.wait(3, 0) == pytest.approx(0.1)
    for _ in range(30):
        throttle.note_success()
    assert throttle.wait(3, 0) == 0


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("120", 120), ("Thu, 01 Jan 1970 00:01:40 GMT", 60), ("soon", 0), ("-5", 0)],
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    assert responses.retry_after(header, now=40) == seconds
