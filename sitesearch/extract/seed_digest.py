"""The hash by which a sitemap or a feed is known to be unchanged."""

import re

from sitesearch.extract.packing import digest

_GZIP, _GZIP_HEADER_SIZE = b"\x1f\x8b", 10
# Generators and caches put the time of the request in these. They say nothing of any page.
_TIMESTAMPS = (re.compile(rb"<!--[^<>]*+>"), re.compile(rb"<lastBuildDate>[^<]*+"))


def seed_file_digest(body: bytes, url: str) -> str:
    """Hash a file's content, without the time at which it was made, and the URL that served it."""
    if body.startswith(_GZIP):
        body = body[_GZIP_HEADER_SIZE:]
    else:
        for timestamp in _TIMESTAMPS:
            body = timestamp.sub(b"", body)
    # Relative entries depend on the URL's path. A signed address has a new query each time.
    return digest(url.partition("?")[0].encode(), body)
