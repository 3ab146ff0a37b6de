"""Collections, and the tuning of their search results."""

from msgspec import Struct


class Tuning(Struct, frozen=True, omit_defaults=True):
    """The owner's adjustments to how a collection's pages are matched and ranked."""

    synonyms: tuple[tuple[str, ...], ...] = ()  # groups of words or phrases that mean the same
    pins: dict[str, tuple[str, ...]] = {}  # a query, and the URLs that come first for it
    boosts: dict[str, float] = {}  # a path prefix, and the factor for its pages' scores


class Collection(Struct, frozen=True):
    """A group of sites that share an index and are searched together."""

    name: str
    search_key: str  # the public key that search requests must carry
    tuning: Tuning = Tuning()
