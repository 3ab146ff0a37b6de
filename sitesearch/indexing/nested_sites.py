"""Keeping the copies that nested sites have of one page in step."""

import time
from collections.abc import Sequence

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.sites import registry
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import outer_copies, pages
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.extract.packing import extraction_hash
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.model.fetch import FetchResult
from sitesearch.model.site import Site
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy.guard import StagedChange

# The reasons that hold for every site that has the page, whatever its selectors and components.
_ABOUT_THE_PAGE = (
    Reason.GONE,
    Reason.FORBIDDEN,
    Reason.REDIRECT,
    Reason.NOINDEX,
    Reason.ROBOTS_TXT,
)


def share_removals(catalog: Catalog, site: StoredSite, removals: list[StagedChange]) -> None:
    """Remove other sites' copies of the pages that this site has found to be gone."""
    for other in registry.overlapping(catalog, site) if removals else ():
        _remove_copies(catalog, other, _binding_on(other, site, removals))


def share_texts(catalog: Catalog, site: StoredSite) -> None:
    """Give the sites around this one its newer texts.

    Their copy is served once this site's is not, and must not bring back a text that was changed.
    """
    for other in registry.overlapping(catalog, site):
        if not (other.scope.contains(site.scope.root) and _read_alike(other, site)):
            continue
        with catalog.read() as connection:
            outdated = outer_copies.outdated(connection, site.id, other.id)
        for ids in batches(outdated):
            with catalog.write() as connection:
                outer_copies.refresh(connection, site.id, other.id, ids)
        if outdated:
            postprocess(catalog, other, analyse=False)


def _binding_on(
    other: StoredSite, site: StoredSite, removals: list[StagedChange]
) -> list[StagedChange]:
    """Return those of a site's removals that also hold for a site that overlaps it."""
    if _access(other.settings) != _access(site.settings):
        return []
    # A small share of this site may be all of an inner one, which has its own guard.
    if not other.scope.contains(site.scope.root):
        return [change for change in removals if change.is_withdrawal]
    if _read_alike(other, site):
        return removals
    return [change for change in removals if change.reason in _ABOUT_THE_PAGE]


def _read_alike(*pair: StoredSite) -> bool:
    """Whether two sites get the same answer for a page, and extract the same text from it."""
    first, second = (
        (_access(site.settings), extraction_hash(site.settings, ""), site.project) for site in pair
    )
    return first == second


def _access(site: Site) -> object:
    """Return the settings by which two sites could get different answers for one page."""
    credentials = site.auth, site.headers, site.cookies, site.login, site.oauth
    return credentials, site.signature_agent, site.robots_agent, site.access


def _remove_copies(catalog: Catalog, site: StoredSite, removals: Sequence[StagedChange]) -> None:
    """Remove this site's copies of pages that another site has found to be gone."""
    writer = PageWriter(catalog, site)
    for batch in batches(removals):
        with catalog.read() as connection:
            records = pages.find(connection, site.id, (change.url for change in batch))
        results = [
            FetchResult(
                url=change.url,
                verdict=Verdict(Action.REMOVE, change.reason, change.evidence, change.target),
                at=time.time(),
                status=change.status,
            )
            for change in batch
            if change.url in records and records[change.url].eligible
        ]
        writer.record(results, guarded=False)
    postprocess(catalog, site, analyse=False)
