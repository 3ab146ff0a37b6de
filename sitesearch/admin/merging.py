"""Merging one owner's edit of a site's settings with what others have saved since it began."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.model.errors import Conflict
from sitesearch.model.site import Site

_CONFLICT: Any = object()
_ABSENT: Any = object()


class SettingsConflict(Conflict):
    """An edit changes a setting that someone else has meanwhile changed in another way."""


class Merge(Struct, frozen=True):
    """The result of a three-way merge."""

    settings: Site  # where there is a conflict, with the edit's value
    conflicts: list[str]  # the keys of those settings


def merge_settings(base: Site, edited: Site, current: Site) -> Merge:
    """Apply to `current` what `edited` has changed in `base`.

    Lists and tables are merged item by item, so two edits that each add a rule keep both rules.
    """
    merged = {
        key: _merge(getattr(base, key), getattr(edited, key), getattr(current, key))
        for key in Site.__struct_fields__
    }
    conflicts = [key for key, value in merged.items() if value is _CONFLICT]
    merged |= {key: getattr(edited, key) for key in conflicts}
    return Merge(replace(current, **merged), conflicts)


def _merge(base: Any, ours: Any, theirs: Any) -> Any:
    if (whole := _choose(base, ours, theirs)) is not _CONFLICT:
        return whole
    if isinstance(base, tuple):
        return _merge_lists(base, ours, theirs)
    return _merge_tables(base, ours, theirs) if isinstance(base, dict) else _CONFLICT


def _choose(base: Any, ours: Any, theirs: Any) -> Any:
    if ours in (base, theirs):
        return theirs
    return ours if theirs == base else _CONFLICT


def _merge_tables(*tables: dict[str, Any]) -> Any:
    """An entry is not merged further, or a page could get readers whom neither edit meant."""
    _, ours, theirs = tables
    merged = {key: _choose(*(table.get(key, _ABSENT) for table in tables)) for key in theirs | ours}
    kept = {key: value for key, value in merged.items() if value is not _ABSENT}
    return _CONFLICT if _CONFLICT in kept.values() else kept


def _merge_lists(base: tuple[str, ...], ours: tuple[str, ...], theirs: tuple[str, ...]) -> Any:
    old, our_items, their_items = set(base), set(ours), set(theirs)
    merged = tuple(
        item
        for item in dict.fromkeys(theirs + ours)
        if item not in old or (item in our_items and item in their_items)
    )
    # Both have taken out one item, and put something different in its place.
    both_rewrote = old - our_items - their_items and our_items - old != their_items - old
    # An empty list often means "everything", which neither edit has asked for.
    both_kept_some = ours and theirs and not merged
    return _CONFLICT if both_rewrote or both_kept_some else merged
