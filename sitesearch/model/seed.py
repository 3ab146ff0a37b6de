"""The entries of seed files, which are sitemaps and feeds."""

from msgspec import Struct


class SeedEntry(Struct, frozen=True):
    """One URL that a sitemap or a feed lists."""

    url: str  # absolute and normalised
    modified: float | None = None  # seconds since the epoch
    is_sitemap: bool = False  # an entry of a sitemap index
    html: str = ""  # the entry as a whole HTML page, if its feed carries the full text
    # The page's own dates, in ISO 8601. An entry for a part of a page, such as a comment, has none.
    published: str = ""
    updated: str = ""
