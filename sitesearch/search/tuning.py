"""Find how a collection's pins, boosts and field weights apply to one query."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from sitesearch.index import tokenizer
from sitesearch.index.analysis import MAX_PATH_LENGTH, Field
from sitesearch.index.clauses import Clause, Prefix, Term
from sitesearch.model.address import normalise, normalise_page, split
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


def pinned_ids(query: str, pins: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the ids of the pages that are pinned for the query, in their pinned order."""
    typed = _query_key(query)
    urls = [
        url
        for pinned, urls in pins.items()
        if typed and _query_key(pinned) == typed
        for url in urls
    ]
    return list(dict.fromkeys(page_id(normalise_page(url) or url) for url in urls))[:MAX_PINNED]


def path_boosts(boosts: Mapping[str, float]) -> tuple[tuple[Clause, float], ...]:
    """Return a clause and a factor for each boosted path.

    The longest prefix comes first, because only the first boost that matches a page applies.
    """
    paths = {boosted_path(prefix): factor for prefix, factor in boosts.items()}
    return tuple(
        ((Term if path.endswith("/") else Prefix)(Field.PATHS, path), paths[path])
        for path in sorted(paths, key=len, reverse=True)
    )


def boosted_path(prefix: str) -> str:
    """Normalise a path prefix or a URL to the form in which paths are indexed."""
    url = normalise(prefix) or normalise(f"http://host/{prefix.lstrip('/')}") or ""
    return split(url)[1][:MAX_PATH_LENGTH]


def field_factors(tuning: Tuning) -> dict[Field, float]:
    """Return the owner's factor for each standard field that can be weighted."""
    return {field: tuning.weights.get(name, 1) for name, field in WEIGHTED_FIELDS.items()}


def custom_field_weights(tuning: Tuning) -> dict[str, float]:
    """Return the weight of the signal for each weighted custom field, by its qualified name."""
    return {name: f - 1 for name, f in tuning.weights.items() if name not in WEIGHTED_FIELDS}


@lru_cache(maxsize=10_000)
def _query_key(query: str) -> tuple[str, ...]:
    return tuple(tokenizer.tokenize(query))
