"""What sitemaps and feeds list."""

from msgspec import Struct


class SeedEntry(Struct, frozen=True):
    url: str  # absolute and normalised
    modified: float | None = None  # seconds since the epoch
    is_sitemap: bool = False  # an entry of a sitemap index
    html: str = ""  # from a feed that carries full text: the entry as a whole HTML page
