"""Groups, by which pages are kept for some visitors, and what one visitor may read."""

from collections.abc import Iterable

from msgspec import Struct

from sitesearch.model.query import Filter, Range

MEMBERS = "members"  # the group of a private page that is given no other
PUBLIC = "public"  # a page that is given this group is for everyone

# The groups that alone may read a page, sorted and one on each line, or "" for a public page.
Audience = str


class Visitor(Struct, frozen=True):
    """What a request may read: the public pages and those of its groups, within its filters."""

    groups: frozenset[str] = frozenset()
    filters: tuple[Filter | Range, ...] = ()


def audience_of(groups: Iterable[str]) -> Audience:
    return "" if PUBLIC in (names := set(groups)) else "\n".join(sorted(names))


def groups_in(audience: Audience) -> tuple[str, ...]:
    return tuple(audience.split("\n")) if audience else ()


def may_read(groups: frozenset[str], audience: Audience) -> bool:
    return not (audience and groups.isdisjoint(groups_in(audience)))


def covers(wider: Audience, narrower: Audience) -> bool:
    """Whether everyone who may read a page of `narrower` may also read one of `wider`."""
    if not wider or wider == narrower:
        return True
    return bool(narrower) and set(groups_in(narrower)) <= set(groups_in(wider))
