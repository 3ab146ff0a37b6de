"""The routes that start, stop and show crawls, and that settle what the guard holds."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from sitesearch.admin import crawls, holds
from sitesearch.admin.holds import ConfirmedHold
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.urls.staged_changes import HeldChange
from sitesearch.explain.holds import describe_hold
from sitesearch.jobs.scheduling.control import CrawlState
from sitesearch.model.run import Run
from sitesearch.web.keyed.admin.paging import Listing, Paging
from sitesearch.web.keyed.call import Call
from sitesearch.web.keyed.inputs import Input
from sitesearch.web.keyed.router import admin_router

router = admin_router("Crawls")

_MAX_RUNS = 1000


class CrawlChange(Struct, frozen=True):
    """`changed` is false if the crawl was under way already, or if there was none to stop."""

    changed: bool
    crawl: CrawlState


class Count(Struct, frozen=True):
    count: int


class RunFilter(Paging):
    spider: Annotated[
        Literal["", "site", "sitemap", "feed", "pages"],
        Meta(description="Only one kind of run. A full crawl is `site`."),
    ] = ""


class Hold(Listing[HeldChange], frozen=True):
    """The held changes, with their cause and what confirming them would do."""

    summary: str
    figures: str
    digest: str


class Review(Input):
    digest: Annotated[str, Meta(description="That of the hold which was reviewed.")]


@router.route("GET", "/sites/{site_id}/crawl")
def get_crawl(call: Call) -> CrawlState:
    """Show the state of a site's crawl, with its live counts."""
    return call.site_state.crawl


@router.route("POST", "/sites/{site_id}/crawl", status=202)
def start_crawl(call: Call) -> CrawlChange:
    """Queue a crawl, and put the site on the schedule."""
    return CrawlChange(crawls.request_crawl(call.catalog, call.site), call.site_state.crawl)


@router.route("DELETE", "/sites/{site_id}/crawl", status=202)
def stop_crawl(call: Call) -> CrawlChange:
    """Stop the site's crawl. The next one goes on from there."""
    return CrawlChange(crawls.stop_crawl(call.catalog, call.site), call.site_state.crawl)


@router.route("POST", "/collections/{collection}/crawl", status=202)
def crawl_collection(call: Call) -> Count:
    """Queue a crawl of each of a collection's scheduled sites, and count those that were queued."""
    return Count(crawls.request_collection_crawl(call.catalog, call.collection.name))


@router.route("GET", "/sites/{site_id}/runs")
def list_runs(call: Call, query: RunFilter) -> Listing[Run]:
    """List the site's latest runs, the newest first."""
    site = call.site
    with call.catalog.read() as connection:
        return query.cut(runs.history(connection, site.id, query.spider or None, _MAX_RUNS))


@router.route("GET", "/sites/{site_id}/hold")
def get_hold(call: Call, query: Paging) -> Hold:
    """List the changes that the guard holds. With none, the total is 0."""
    site = call.site
    with call.catalog.read() as connection:
        if not (hold := describe_hold(connection, site.id)):
            return Hold(0, None, [], "", "", "")
    page = query.cut(hold.changes)
    return Hold(page.total, page.next_page, page.items, hold.summary, hold.figures, hold.digest)


@router.route("POST", "/sites/{site_id}/hold/confirm")
def confirm_hold(call: Call, body: Review) -> ConfirmedHold:
    """Carry out the held changes. If their `digest` has changed, the answer is 409."""
    return holds.confirm_hold(call.catalog, call.site, reviewed=body.digest)


@router.route("POST", "/sites/{site_id}/hold/dismiss")
def dismiss_hold(call: Call) -> Count:
    """Drop the held changes, so that the pages stay indexed."""
    return Count(holds.dismiss_hold(call.catalog, call.site))
