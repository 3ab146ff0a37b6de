"""The hashes by which a sitemap or a feed is known to be unchanged."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from sitesearch.extract.packing import digest

_GZIP, _GZIP_HEADER_SIZE = b"\x1f\x8b", 10
# Generators and caches put the time of the request in these. They say nothing of any page.
_TIMESTAMPS = (re.compile(rb"<!--[^<>]*+>"), re.compile(rb"<lastBuildDate>[^<]*+"))
_CLOCK_TOLERANCE = 2.0  # seconds
_DAY = 86400
_MAX_REMOVALS = 100_000  # two for each entry that a sitemap may hold; each costs time and memory


def seed_file_digest(body: bytes, url: str) -> str:
    """Hash a file's content, without the time at which it was made, and the URL that served it."""
    if body.startswith(_GZIP):
        body = body[_GZIP_HEADER_SIZE:]
    else:
        for timestamp in _TIMESTAMPS:
            body = timestamp.sub(b"", body, count=_MAX_REMOVALS)
    # Relative entries depend on the URL's path. A signed address has a new query each time.
    return digest(url.partition("?")[0].encode(), body)


def stampless_digest(body: bytes, url: str, asked_at: float, answered_at: float) -> str:
    """Hash a file without the dates that lie between these times. Returns "" if it has none.

    Many generators give an entry the time of the request, which tells nothing of its page. A true
    date that happens to be so recent is older at the next request, and then counts.
    """

    def unless_stamp(found: re.Match[bytes]) -> bytes:
        parse = datetime.fromisoformat if found["iso"] else parsedate_to_datetime
        try:
            date = parse((found["iso"] or found["mail"]).decode())
            at = date.replace(tzinfo=date.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError):
            return found[0]
        is_stamp = asked_at - _CLOCK_TOLERANCE <= at <= answered_at + _CLOCK_TOLERANCE
        return b"" if is_stamp else found[0]

    # Only the dates that are today's in some time zone are worth parsing.
    days = "|".join(f"{datetime.fromtimestamp(asked_at + by, UTC):%F}" for by in (-_DAY, 0, _DAY))
    dates = (
        rf"<(?:(?:lastmod|updated|dc:date)>\s*+(?P<iso>(?:{days})T[^<\s]{{5,30}})"
        r"|pubDate>(?P<mail>[^<]{20,40}))"
    )
    rest = re.sub(dates.encode(), unless_stamp, body, count=_MAX_REMOVALS)
    return seed_file_digest(rest, url) if len(rest) < len(body) else ""
