"""Collections, and the tuning of their search results."""

from msgspec import Struct


class OneWaySynonyms(Struct, frozen=True):
    """A search for any of `typed` also finds each of `found`, but not the reverse."""

    typed: tuple[str, ...]
    found: tuple[str, ...]


# A plain tuple is a group of words or phrases that all mean the same.
SynonymRule = tuple[str, ...] | OneWaySynonyms


class Tuning(Struct, frozen=True, omit_defaults=True):
    """The owner's adjustments to how a collection's pages are matched and ranked."""

    synonyms: tuple[tuple[str, ...], ...] = ()  # groups of words or phrases that mean the same
    pins: dict[str, tuple[str, ...]] = {}  # a query, and the URLs that come first for it
    # How some pages' addresses begin, and the factor for their scores. A path applies to every
    # host, and a URL to its own.
    boosts: dict[str, float] = {}
    one_way_synonyms: tuple[OneWaySynonyms, ...] = ()
    weights: dict[str, float] = {}  # a field, and the factor for matches in it
    recency_days: int = 0  # the age at which a new page's advantage has halved, or 0 for none

    @property
    def synonym_rules(self) -> tuple[SynonymRule, ...]:
        return (*self.synonyms, *self.one_way_synonyms)


class Collection(Struct, frozen=True):
    """A group of sites that share an index and are searched together."""

    name: str
    search_key: str  # the public key that search requests must carry
    tuning: Tuning = Tuning()
