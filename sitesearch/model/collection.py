"""A collection: the sites that are searched together, and how its owner tuned that search."""

from msgspec import Struct


class Tuning(Struct, frozen=True, omit_defaults=True):
    synonyms: tuple[tuple[str, ...], ...] = ()  # groups of words or phrases that mean the same
    pins: dict[str, tuple[str, ...]] = {}  # a query, and the URLs that come first for it
    boosts: dict[str, float] = {}  # a path prefix, and the factor for its pages' scores


class Collection(Struct, frozen=True):
    name: str
    search_key: str
    tuning: Tuning = Tuning()
