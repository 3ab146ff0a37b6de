"""Passing a run's staged changes to the guard, and confirming or dismissing what it holds."""

import time
from collections.abc import Container, Sequence

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.monitoring import alerts
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import applied_changes, staged_changes
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.indexing.nested_sites import share_removals, share_texts
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.model.errors import ErrorCode, SitesearchError
from sitesearch.policy.decider import Risk
from sitesearch.policy.guard import Hold, SiteHealth, StagedChange, review


class HoldChanged(SitesearchError):
    """The held changes are no longer the ones that the owner reviewed."""

    code = ErrorCode.CHANGES_HELD


def apply_or_hold(writer: PageWriter, health: SiteHealth, requested: Container[str]) -> Hold | None:
    """Apply the changes that a run has staged, except those that the guard holds.

    `requested` are the URLs that the owner has asked the run for.
    """
    catalog, site_id, now = writer.catalog, writer.site.id, time.time()
    with catalog.read() as connection:
        staged = staged_changes.of_run(connection, site_id, writer.run_id)
        all_held = staged_changes.held(connection, site_id)
        applied = applied_changes.recent(connection, site_id, now)
    ours = {change.url for change in staged}
    held = [change for change in all_held if change.awaits_owner and change.url not in ours]
    hold = review(staged, health, held, applied, requested)
    passed = [change for change in staged if not (hold and change.url in hold.urls)]
    with catalog.write() as connection:
        if hold:
            staged_changes.hold(connection, site_id, hold)
        if sites.lock_row(connection, site_id):
            counted = (change for change in passed if change.url not in requested)
            applied_changes.add(connection, site_id, counted, now)
    _apply(writer, passed)
    writer.retract_copies(change for change in staged if hold and change.url in hold.urls)
    writer.counts.held = len(hold.urls) if hold else 0
    writer.counts.withdrawn = sum(change.is_withdrawal for change in passed)
    return hold


def confirm(catalog: Catalog, site: StoredSite, reviewed: str | None = None) -> int:
    """Apply the held changes, and return their number. The caller must flush afterwards.

    If their digest is not `reviewed`, HoldChanged is raised and nothing is applied.
    """
    with catalog.write() as connection:
        held = staged_changes.held(connection, site.id)
        if reviewed not in (None, staged_changes.digest(held)):
            raise HoldChanged("Nothing was confirmed, because the list has changed. Review it.")
        if held:
            alerts.note_decision(connection, site.id, "confirmed", time.time())
    _apply(PageWriter(catalog, site), held)
    if held:
        # The owner has accepted the site as it is now, so the guard starts afresh from that.
        with catalog.write() as connection:
            applied_changes.clear(connection, site.id)
            sites.set_start_page(connection, site.id, None)
    share_texts(catalog, site)
    postprocess(catalog, site, analyse=True)
    return len(held)


def dismiss(catalog: Catalog, site: StoredSite) -> int:
    """Discard the held changes, and return their number.

    The next crawl checks those pages again.
    """
    with catalog.write() as connection:
        urls = [change.url for change in staged_changes.held(connection, site.id)]
        staged_changes.drop(connection, site.id, urls)
        if urls:
            alerts.note_decision(connection, site.id, "dismissed", time.time())
    return len(urls)


def _apply(writer: PageWriter, changes: Sequence[StagedChange]) -> None:
    removals = [change for change in changes if change.risk is Risk.REMOVAL]
    # The other sites go first. Otherwise an older copy of theirs could take a page's place.
    share_removals(writer.catalog, writer.site, removals)
    writer.apply_staged(change.url for change in changes)
