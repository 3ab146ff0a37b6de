"""Find the runs of a query's words for which the owner has given synonyms."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from sitesearch.index import stemming, tokenizer
from sitesearch.model.collection import OneWaySynonyms, Tuning

Words = tuple[str, ...]

_MAX_RUN = 8  # the most words that a synonym is looked for in


class Synonym(Struct, frozen=True):
    """A run of the query's words, and the other words or phrases that may match in its place."""

    positions: range  # the positions of the run in the query's words
    alternatives: tuple[Words, ...]
    parts: Words = ()  # of a compound: they may match in its place wherever they stand on a page
    # If the run is a code such as a part number, its own words match only side by side.
    is_code: bool = False
    version: str = ""  # the run as one word, if it is a version number


def find_synonyms(query: Sequence[str], tuning: Tuning, stemmers: Iterable[str]) -> list[Synonym]:
    """Find the longest runs of query words that have synonyms.

    Inflection and punctuation make no difference: "wifi" finds the synonyms of "Wi-Fi".
    The run's own term is among its alternatives, since pages may punctuate it differently too.
    """
    if not (tuning.synonyms or tuning.one_way_synonyms):
        return []
    tables = {name: _table(tuning.synonyms, tuning.one_way_synonyms, name) for name in stemmers}
    found, start = [], 0
    while start < len(query):
        for end in range(min(len(query), start + _MAX_RUN), start, -1):
            run = tuple(query[start:end])
            members = [
                member
                for name, table in tables.items()
                for key in _keys(run, name)
                for member in table.get(key, ())
            ]
            if members:
                found.append(Synonym(range(start, end), tuple(dict.fromkeys(members))))
                break
        start = end
    return found


def _keys(words: Words, stemmer: str) -> Iterator[Words]:
    """Yield the forms by which a phrase is looked up: its stems, and the stem of it as one word."""
    stem = stemming.stemmer(stemmer)
    yield tuple(map(stem, words))
    # Joined digits would make 1.2 a form of 12.
    if len(words) > 1 and not all(word.isdigit() for word in words):
        yield (stem("".join(words)),)


@lru_cache(maxsize=64)
def _table(
    groups: tuple[Words, ...], one_way: tuple[OneWaySynonyms, ...], stemmer: str
) -> dict[Words, list[Words]]:
    """Map the keys of each word or phrase that has synonyms to all that it finds, itself too."""
    table: dict[Words, list[Words]] = {}
    for sources, targets in [*((g, g) for g in groups), *((r.typed, r.found) for r in one_way)]:
        found = [tuple(tokenizer.tokenize(target)) for target in targets]
        for source in sources:
            words = tuple(tokenizer.tokenize(source))
            for key in _keys(words, stemmer):
                table.setdefault(key, []).extend(filter(None, (words, *found)))
    return table
