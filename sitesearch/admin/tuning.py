"""Changing a collection's synonyms, pins and boosts.

Each function stores its change, which the next search uses, and returns the whole new tuning.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.sites import collections
from sitesearch.model.collection import Tuning
from sitesearch.model.document import page_id
from sitesearch.search import tuning_changes
from sitesearch.search.tuning import pinned_ids


def add_synonyms(catalog: Catalog, collection: str, members: Sequence[str]) -> Tuning:
    """Add a group of words or phrases that mean the same."""
    return _update(catalog, collection, lambda old: tuning_changes.add_synonyms(old, members))


def remove_synonyms(catalog: Catalog, collection: str, member: str) -> Tuning:
    """Remove every group of synonyms that has this word or phrase."""
    return _update(catalog, collection, lambda old: tuning_changes.remove_synonyms(old, member))


def remove_synonym_group(catalog: Catalog, collection: str, members: Sequence[str]) -> Tuning:
    """Remove the group that has exactly these members. Groups that share a word with it stay."""

    def change(old: Tuning) -> Tuning:
        kept = tuple(group for group in old.synonyms if group != tuple(members))
        return replace(old, synonyms=kept)

    return _update(catalog, collection, change)


def set_pins(catalog: Catalog, collection: str, query: str, urls: Sequence[str]) -> Tuning:
    """Put these pages first for a query, in place of any that were pinned for it."""
    return _update(catalog, collection, lambda old: tuning_changes.pin(old, query, urls))


def remove_pins(catalog: Catalog, collection: str, query: str) -> Tuning:
    """Remove all of a query's pins."""
    return _update(catalog, collection, lambda old: tuning_changes.unpin(old, query))


def pin_page(catalog: Catalog, collection: str, query: str, url: str) -> Tuning:
    """Pin one more page for a query, after those that are pinned already."""

    def change(old: Tuning) -> Tuning:
        return tuning_changes.pin(old, query, [*_other_pinned_urls(old, query, url), url])

    return _update(catalog, collection, change)


def unpin_page(catalog: Catalog, collection: str, query: str, url: str) -> Tuning:
    """Unpin one page for a query, and keep its other pins."""

    def change(old: Tuning) -> Tuning:
        others = _other_pinned_urls(old, query, url)
        return (
            tuning_changes.pin(old, query, others) if others else tuning_changes.unpin(old, query)
        )

    return _update(catalog, collection, change)


def set_boost(catalog: Catalog, collection: str, prefix: str, factor: float) -> Tuning:
    """Multiply the scores of the pages whose paths start with `prefix`."""
    return _update(catalog, collection, lambda old: tuning_changes.boost(old, prefix, factor))


def remove_boost(catalog: Catalog, collection: str, prefix: str) -> Tuning:
    """Remove the boost of the path `prefix`."""
    return _update(catalog, collection, lambda old: tuning_changes.unboost(old, prefix))


def _update(catalog: Catalog, collection: str, change: Callable[[Tuning], Tuning]) -> Tuning:
    """Read, change and store the tuning under a lock, so that no concurrent change is lost."""
    collections.require(catalog, collection)  # so that no lock is made for an unknown name
    with lock(catalog, f"tuning {collection}"):
        tuning = change(collections.require(catalog, collection).tuning)
        collections.set_tuning(catalog, collection, tuning)
    return tuning


def _other_pinned_urls(tuning: Tuning, query: str, url: str) -> list[str]:
    by_id = {page_id(pinned): pinned for urls in tuning.pins.values() for pinned in urls}
    return [by_id[id] for id in pinned_ids(query, tuning.pins) if by_id.get(id, url) != url]
