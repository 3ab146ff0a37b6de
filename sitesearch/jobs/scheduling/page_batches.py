"""The pages that a `pages` job is given, and what is noted of them when it ends."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from sitesearch.catalog.db.database import Connection
from sitesearch.catalog.scheduling import pings
from sitesearch.catalog.scheduling.pings import INDEXNOW, OWNER, PING, PingedPage
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages, staged_changes
from sitesearch.jobs.pings.refetch import next_backoff_level
from sitesearch.jobs.scheduling.schedule import HOUR, MINUTE, stale_before
from sitesearch.model.document import page_id
from sitesearch.model.fetch import PageRecord
from sitesearch.model.run import Run, RunStatus
from sitesearch.model.verdict import Reason

MAX_CHARACTERS = 100_000  # Scrapyd passes them in one argument, which Linux holds to 128 KB
SHARES = {OWNER: 100, PING: 8, INDEXNOW: 100}  # of one job, so that no source starves another
MAX_SWEPT = 1000
SECONDS_FOR_A_PING = 0.25  # so that pings cost a site at most four pages a second
MAX_TRIES = 4
FIRST_RETRY = 30.0


def take_pinged(
    connection: Connection, site: StoredSite, job_id: str, now: float
) -> tuple[list[str], float]:
    """The pages for one job, and the seconds that must pass before the site's next."""
    due = [
        row for s, most in SHARES.items() for row in pings.due(connection, site.id, s, now, most)
    ]
    strayed = [row for row in due if not site.scope.contains(row.url)]
    pings.save(connection, [replace(r, due_at=None, reason=Reason.OFF_SITE.value) for r in strayed])
    urls = list(_fitting(site, (row.url for row in due if row not in strayed)))
    taken = [
        replace(
            row,
            job=job_id,
            due_at=None,
            views=0,
            fetched_at=now,
            backoff_level=next_backoff_level(row, now),
        )
        for row in due
        if row.url in urls
    ]
    pings.save(connection, taken)
    return urls, SECONDS_FOR_A_PING * sum(row.source == PING for row in taken)


def conclude_pinged(
    connection: Connection, site_id: int, job_id: str, run: Run | None, now: float
) -> bool:
    """Note each page's verdict, and queue again those left without. False if none got one."""
    rows = pings.of_job(connection, job_id)
    found = pages.find(connection, site_id, (row.url for row in rows))
    held = {proposal.url for proposal in staged_changes.held(connection, site_id)}
    checked = {
        url: page for url, page in found.items() if run and page.checked_at >= run.started_at
    }
    # A page is not to blame for a job that broke off.
    whole = run is not None and run.status is RunStatus.SUCCEEDED
    concluded = []
    for row in (replace(row, job="") for row in rows):
        page = found.get(row.url)
        if page and row.url in held:
            evidence = "The guard holds a change of this page, for the owner to confirm."
            concluded.append(replace(row, reason=page.reason.value, evidence=evidence))
        elif page and (whole or row.url in checked):
            concluded.append(_judged(row, page, now))
            if row.undiscovered:
                _forget_junk(connection, site_id, page)
        elif whole:
            concluded.append(replace(row, reason=Reason.OFF_SITE.value, evidence=""))
        else:
            concluded.append(replace(row, due_at=now + _pause_after_break(row, now)))
    pings.save(connection, concluded)
    pings.forget_oldest(connection, site_id)
    return whole or bool(checked) or any(row.url in held for row in rows)


def take_stale(
    connection: Connection, site: StoredSite, cursor: str, now: float
) -> tuple[list[str], str]:
    """The next pages that have gone unchecked for too long, and where to go on from."""
    urls = pages.stale_urls(connection, site.id, stale_before(site, now), cursor, MAX_SWEPT)
    stale = list(_fitting(site, urls))
    return [url for url in stale if site.scope.contains(url)], page_id(stale[-1]) if stale else ""


def _fitting(site: StoredSite, urls: Iterable[str]) -> Iterator[str]:
    characters = 0
    for url in islice(urls, site.settings.max_pages):
        if characters and characters + len(url) > MAX_CHARACTERS:
            return
        characters += len(url) + 5
        yield url


def _pause_after_break(row: PingedPage, now: float) -> float:
    """It grows with the ping's age, so a page that breaks every job soon leaves the rest alone."""
    age = now - row.pinged_at
    return min(age / 10, HOUR) if age > MINUTE else 0


def _judged(row: PingedPage, page: PageRecord, now: float) -> PingedPage:
    if not page.failure:
        return replace(row, tries=0, reason=page.reason.value, evidence=page.evidence)
    row = replace(row, tries=row.tries + 1, reason=Reason.FETCH_FAILED.value, evidence=page.failure)
    if row.tries >= MAX_TRIES or row.due_at is not None:
        return row
    return replace(row, due_at=now + FIRST_RETRY * 4 ** (row.tries - 1))


def _forget_junk(connection: Connection, site_id: int, page: PageRecord | None) -> None:
    """Drop the row of an address that only a ping knows and that led nowhere, with its hops."""
    found_on = ""
    while page and page.found_on == found_on and page.reason is not Reason.INDEXED:
        if not page.eligible and page.eligible_at:  # it was in the index once
            return
        pages.delete(connection, site_id, [page.id])
        found_on, target = page.url, page.target if page.reason is Reason.REDIRECT else ""
        page = pages.find(connection, site_id, [target]).get(target)
