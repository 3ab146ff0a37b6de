"""Find how a collection's pins, boosts and field weights apply to one query."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Self

from msgspec import Struct

from sitesearch.index import tokenizer
from sitesearch.index.analysis import MAX_PATH_LENGTH, Field, host_term
from sitesearch.index.clauses import Bool, Clause, Prefix, Term
from sitesearch.model.address import normalise_page, split
from sitesearch.model.collection import Tuning
from sitesearch.model.document import page_id

MAX_PINNED = 20
# The standard fields that an owner can weight, by the names that a document has for them.
WEIGHTED_FIELDS = {
    "title": Field.TITLE,
    "headings": Field.HEADINGS,
    "description": Field.SUMMARY,
    "keywords": Field.KEYWORDS,
    "link_texts": Field.LINKS,
}


class BoostPrefix(Struct, frozen=True):
    """The pages that a boost covers: those whose path starts with `path`, on one host or on all."""

    path: str  # in the form in which paths are indexed
    host: str = ""  # a `host_term`, or "" for every host

    @classmethod
    def parse(cls, prefix: str) -> Self:
        """Read the start of a path, or of a URL."""
        if url := normalise_page(prefix):
            return cls(split(url)[1][:MAX_PATH_LENGTH], host_term(url))
        url = normalise_page(f"http://host/{prefix.lstrip('/')}") or ""
        return cls(split(url)[1][:MAX_PATH_LENGTH])

    @property
    def clause(self) -> Clause:
        on_path = (Term if self.path.endswith("/") else Prefix)(Field.PATHS, self.path)
        return Bool(must=(Term(Field.PATHS, self.host), on_path)) if self.host else on_path

    def covers(self, url: str) -> bool:
        return split(url)[1].startswith(self.path) and self.host in ("", host_term(url))


def pinned_urls(query: str, pins: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the URLs of the pages that are pinned for the query, in their pinned order."""
    typed = _query_key(query)
    urls = [
        url
        for pinned, urls in pins.items()
        if typed and _query_key(pinned) == typed
        for url in urls
    ]
    return list(dict.fromkeys(normalise_page(url) or url for url in urls))[:MAX_PINNED]


def pinned_ids(query: str, pins: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the ids of the pages that `pinned_urls` lists."""
    return [page_id(url) for url in pinned_urls(query, pins)]


def path_boosts(boosts: Mapping[str, float]) -> tuple[tuple[Clause, float], ...]:
    """Return a clause and a factor for each boost. Only the first that matches a page applies."""
    factors = {BoostPrefix.parse(prefix): factor for prefix, factor in boosts.items()}
    return tuple((prefix.clause, factors[prefix]) for prefix in by_precedence(factors))


def by_precedence(prefixes: Iterable[BoostPrefix]) -> list[BoostPrefix]:
    """Sort the longest path first, and of equal paths the one that names a host."""
    return sorted(prefixes, key=lambda prefix: (len(prefix.path), bool(prefix.host)), reverse=True)


def field_factors(tuning: Tuning) -> dict[Field, float]:
    """Return the owner's factor for each standard field that can be weighted."""
    return {field: tuning.weights.get(name, 1) for name, field in WEIGHTED_FIELDS.items()}


def custom_field_weights(tuning: Tuning) -> dict[str, float]:
    """Return the weight of the signal for each weighted custom field, by its qualified name."""
    return {name: f - 1 for name, f in tuning.weights.items() if name not in WEIGHTED_FIELDS}


@lru_cache(maxsize=10_000)
def _query_key(query: str) -> tuple[str, ...]:
    return tuple(tokenizer.tokenize(query))
