"""Describing what the guard holds for a site: its cause, and what confirming it would do."""

from collections import Counter

from msgspec import Struct

from sitesearch.catalog.db.database import Connection
from sitesearch.catalog.urls import pages, staged_changes
from sitesearch.catalog.urls.staged_changes import HeldChange
from sitesearch.model.verdict import Reason
from sitesearch.model.wording import pluralize
from sitesearch.policy.decider import Risk

MAX_CAUSES_NAMED = 3


class HeldChanges(Struct, frozen=True):
    """All of a site's held changes."""

    count: int
    summary: str  # a sentence with their number and their cause
    figures: str  # a sentence on what confirming them would do to the index
    changes: list[HeldChange]
    digest: str  # by which a confirmation names the list that was reviewed


def describe_hold(connection: Connection, site_id: int) -> HeldChanges | None:
    """Describe the site's held changes, or return None if it has none."""
    if not (changes := staged_changes.held_with_causes(connection, site_id)):
        return None
    indexed = pages.count_by_reason(connection, site_id).get(Reason.INDEXED, 0)
    # A duplicate can be held too, but it is not in the index.
    risks = Counter(c.risk for c in changes if c.was_indexed or c.risk is Risk.ARRIVAL)
    digest = staged_changes.digest(changes)
    return HeldChanges(len(changes), _summary(changes), _figures(risks, indexed), changes, digest)


def _summary(changes: list[HeldChange]) -> str:
    """Runs may have held the changes for different causes, of which the commonest are named."""
    start = f"The guard holds {pluralize(len(changes), 'change')}"
    named = Counter(each.cause for each in changes if each.cause).most_common(MAX_CAUSES_NAMED)
    if not named:
        return f"{start}."
    if named[0][1] == len(changes):
        return f"{start}, because {named[0][0]}."
    parts = [f"{count:,} because {cause}" for cause, count in named]
    if rest := len(changes) - sum(count for _, count in named):
        parts.append(f"{rest:,} for other causes")
    return f"{start}: {'; '.join(parts)}."


def _figures(risks: Counter[Risk], indexed: int) -> str:
    verbs = {Risk.REMOVAL: "remove", Risk.REPLACEMENT: "replace", Risk.ARRIVAL: "add"}
    effects = [f"{verb} {risks[risk]:,}" for risk, verb in verbs.items() if risks[risk]]
    return (
        f"The site has {pluralize(indexed, 'indexed page')}, and confirming would "
        f"{' and '.join(effects) or 'change none'}."
    )
