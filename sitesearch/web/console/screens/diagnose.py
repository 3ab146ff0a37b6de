"""Why a page is or is not indexed, and indexing it now."""

import os
import signal
import subprocess
import sys
import threading

import msgspec
from fastapi import Response

from sitesearch.catalog.scheduling import pings
from sitesearch.catalog.sites import registry, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages, pending
from sitesearch.config.site import web_address
from sitesearch.explain.diagnosis import Diagnosis
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Selection, Term
from sitesearch.jobs.pings.ping_queue import request_pages, secured
from sitesearch.jobs.runners.base import output_tail
from sitesearch.model.document import page_id
from sitesearch.model.errors import ConfigError, SitesearchError
from sitesearch.model.verdict import Reason
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import AtDesk, Desk

router = site_router()

SECONDS = 55  # proxies commonly give up after 60
_turns = threading.BoundedSemaphore(2)


@router.get("/diagnose")
def diagnose(desk: AtDesk, site_id: int) -> Response:
    site = desk.site(site_id)
    # It fetches with the site's credentials, so a link from elsewhere only fills in the form.
    if not desk.asked("url") or not desk.is_own_request:
        return desk.show("diagnose", found=None)
    try:
        url, owner = _locate(desk, site, desk.asked("url"))
        if owner.id != site.id:
            return desk.go(f"sites/{owner.id}/diagnose", url=url)
        return desk.show("diagnose", found=_rehearse(url))
    except SitesearchError as error:
        return desk.show("diagnose", 400, found=None, error=str(error))


@router.post("/index")
def index_page(desk: AtDesk, site_id: int) -> Response:
    url, site = _locate(desk, desk.site(site_id), desk.typed("url"))
    request_pages(desk.catalog, site, [url])
    return desk.go(f"sites/{site.id}/index", url=secured(site, url))


@router.get("/index")
def watch_indexing(desk: AtDesk, site_id: int) -> Response:
    site, url = desk.site(site_id), desk.asked("url")
    collection = site.settings.collection
    with desk.catalog.read() as connection:
        asked = pings.find(connection, site.id, [url]).get(url)
        page = pages.find(connection, site.id, [url]).get(url)
        refusal = pending.refusal(connection, collection, page_id(url))
    if not (asked and asked.status):
        return desk.go(f"sites/{site.id}/diagnose")
    # Only the index itself can say that a page is searchable.
    selection = Selection(clause=Term(Field.ID, page_id(url)), limit=1)
    searchable = (
        asked.status == Reason.INDEXED
        and refusal is None
        and bool(desk.service.searcher(collection).index.select(selection).hits)
    )
    return desk.show("index_page", asked=asked, page=page, searchable=searchable, refusal=refusal)


def page_of(site: StoredSite, typed: str) -> str:
    """A page's address as an owner typed it: in full, without its scheme, or as a path."""
    if "://" in typed.partition("?")[0]:
        return typed
    if typed.removeprefix("www.").partition("/")[0] == site.scope.authority:
        return f"{site.scope.origin.partition('//')[0]}//{typed}"
    return (site.scope.origin if typed.startswith("/") else site.scope.root) + typed


def _locate(desk: Desk, site: StoredSite, typed: str) -> tuple[str, StoredSite]:
    url = web_address(page_of(site, typed))
    if owner := registry.covering(sites.listing(desk.catalog), url):
        return url, owner
    raise ConfigError(
        f"{url} is outside {site.scope.root} and your other sites. Add its site first."
    )


def _rehearse(url: str) -> Diagnosis:
    """In a process of its own, since Scrapy starts only once in each."""
    if not _turns.acquire(timeout=3):
        raise SitesearchError("Two other pages are being diagnosed. Try again in a moment.")
    try:
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "sitesearch", "diagnose", "--json", "--", url],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                output, log = process.communicate(timeout=SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise SitesearchError(
                    f"{url} took over {SECONDS} seconds to fetch. Check that the site is up."
                ) from None
    finally:
        _turns.release()
    if not output:
        raise SitesearchError(output_tail(log) or f"{url} could not be diagnosed.")
    return msgspec.json.decode(output, type=Diagnosis)
