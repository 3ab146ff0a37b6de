"""Find the synonyms, pins and boosts of a collection that apply to one query."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from sitesearch.index import tokenizer
from sitesearch.index.analysis import MAX_PATH_LENGTH, Field
from sitesearch.index.clauses import Clause, Prefix, Term
from sitesearch.model.address import normalise, split
from sitesearch.model.document import page_id

Words = tuple[str, ...]

MAX_PINNED = 20
_MAX_ALTERNATIVES = 10


class Synonym(Struct, frozen=True):
    """A run of the query's words, and the other words or phrases that may match in its place."""

    positions: range  # the positions of the run in the query's words
    alternatives: tuple[Words, ...]


def find_synonyms(
    query: Sequence[str], groups: tuple[Words, ...], stemmers: frozenset[str]
) -> list[Synonym]:
    """Find the longest runs of query words that have synonyms, in any inflection."""
    tables = [
        (tuple(map(tokenizer.stemmer(name), query)), _synonym_table(groups, name))
        for name in sorted(stemmers)
        if groups
    ]
    found, start, remaining = [], 0, _MAX_ALTERNATIVES
    while tables and remaining and start < len(query):
        for end in range(len(query), start, -1):
            others = [other for stems, table in tables for other in table.get(stems[start:end], ())]
            if others:
                found.append(Synonym(range(start, end), tuple(dict.fromkeys(others))[:remaining]))
                remaining -= len(found[-1].alternatives)
                break
        start = end
    return found


def pinned_ids(query: str, pins: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the ids of the pages that are pinned for the query, in their pinned order."""
    typed = _query_key(query)
    urls = [
        url
        for pinned, urls in pins.items()
        if typed and _query_key(pinned) == typed
        for url in urls
    ]
    return list(dict.fromkeys(page_id(normalise(url) or url) for url in urls))[:MAX_PINNED]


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


@lru_cache(maxsize=10_000)
def _query_key(query: str) -> Words:
    return tuple(tokenizer.tokenize(query))


@lru_cache(maxsize=64)
def _synonym_table(groups: tuple[Words, ...], stemmer: str) -> dict[Words, list[Words]]:
    """Map the stems of each member of a synonym group to the group's other members."""
    table: dict[Words, list[Words]] = {}
    for group in groups:
        members = [member for member in map(_query_key, group) if member]
        for member in members:
            stems = tuple(map(tokenizer.stemmer(stemmer), member))
            table.setdefault(stems, []).extend(other for other in members if other != member)
    return table
