"""Validate and apply the owner's changes to a collection's synonyms, pins and boosts.

Each public function returns a new `Tuning`, or raises a ConfigError that names the remedy.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from sitesearch.index import tokenizer
from sitesearch.model.address import normalise
from sitesearch.model.collection import Tuning
from sitesearch.model.errors import ConfigError
from sitesearch.search.tuning import MAX_PINNED, boosted_path

MAX_BOOSTS = 50
LOWEST_BOOST, HIGHEST_BOOST = 0.01, 100


class InvalidBoostFactor(ConfigError):
    """A boost was refused for its factor, and not for its path."""


def add_synonyms(tuning: Tuning, members: Sequence[str]) -> Tuning:
    """Add a group of synonyms, in place of any group that has the same members."""
    group = tuple({_checked_words(member): " ".join(member.split()) for member in members}.values())
    if len(group) < 2:
        raise ConfigError("Give two or more different words or phrases, such as: sofa couch")
    keys = set(map(_checked_words, group))
    kept = (other for other in tuning.synonyms if set(map(_checked_words, other)) != keys)
    return replace(tuning, synonyms=(*kept, group))


def remove_synonyms(tuning: Tuning, member: str) -> Tuning:
    """Remove every group of synonyms that has this word or phrase."""
    kept = tuple(
        group
        for group in tuning.synonyms
        if _checked_words(member) not in map(_checked_words, group)
    )
    if kept == tuning.synonyms:
        raise ConfigError(f"{member!r} has no synonyms. List them with: sitesearch tuning show")
    return replace(tuning, synonyms=kept)


def pin(tuning: Tuning, query: str, urls: Sequence[str]) -> Tuning:
    """Put these pages first for the query, in place of any that were pinned for it before."""
    if not 0 < len(urls) <= MAX_PINNED:
        raise ConfigError(f"Pin from 1 to {MAX_PINNED} pages for one query.")
    pinned = tuple(dict.fromkeys(map(_checked_url, urls)))
    return replace(tuning, pins=_other_pins(tuning, query) | {" ".join(query.split()): pinned})


def unpin(tuning: Tuning, query: str) -> Tuning:
    if (pins := _other_pins(tuning, query)) == tuning.pins:
        raise ConfigError(f"{query!r} has no pins. List them with: sitesearch tuning show")
    return replace(tuning, pins=pins)


def boost(tuning: Tuning, prefix: str, factor: float) -> Tuning:
    """Multiply the scores of the pages whose path starts with `prefix` by `factor`."""
    if not LOWEST_BOOST <= factor <= HIGHEST_BOOST:
        raise InvalidBoostFactor(
            f"The factor is {factor:g}. Use {LOWEST_BOOST} to {HIGHEST_BOOST}: "
            "above 1 lifts the pages, and below 1 lowers them."
        )
    boosts = tuning.boosts | {_checked_path(prefix): factor}
    if len(boosts) > MAX_BOOSTS:
        raise ConfigError(f"A collection can have {MAX_BOOSTS} boosts. Remove one first.")
    return replace(tuning, boosts=boosts)


def unboost(tuning: Tuning, prefix: str) -> Tuning:
    boosts = {
        path: f for path, f in tuning.boosts.items() if boosted_path(path) != _checked_path(prefix)
    }
    if boosts == tuning.boosts:
        raise ConfigError(f"{prefix!r} has no boost. List them with: sitesearch tuning show")
    return replace(tuning, boosts=boosts)


def _other_pins(tuning: Tuning, query: str) -> dict[str, tuple[str, ...]]:
    """Return the pins of every query but this one, comparing queries by their folded words."""
    key = _checked_words(query)
    return {
        other: urls
        for other, urls in tuning.pins.items()
        if tuple(tokenizer.tokenize(other)) != key
    }


def _checked_words(text: str) -> tuple[str, ...]:
    if not (found := tokenizer.tokenize(text)) or not " ".join(text.split()).isprintable():
        raise ConfigError(f"{text!r} cannot be searched for. Use letters or digits.")
    return tuple(found)


def _checked_url(text: str) -> str:
    if not (url := normalise(text)):
        raise ConfigError(f"{text!r} is not a page's address. Write it in full, with https://.")
    return url


def _checked_path(prefix: str) -> str:
    if "*" in prefix or not (prefix.startswith("/") or normalise(prefix)):
        raise ConfigError(f"{prefix!r} is not the start of a path. Write it as /docs/, with no *.")
    return boosted_path(prefix)
