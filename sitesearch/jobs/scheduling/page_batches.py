"""Page batches: choosing the pages for a job of the pages spider, and recording their results."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from sitesearch.catalog.db.database import Connection
from sitesearch.catalog.scheduling import pings
from sitesearch.catalog.scheduling.pings import INDEXNOW, OWNER, PING, PingedPage
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages, staged_changes
from sitesearch.jobs.pings.refetch import next_backoff_level
from sitesearch.jobs.scheduling.schedule import HOUR, MINUTE
from sitesearch.model.fetch import PageRecord
from sitesearch.model.run import Run, RunStatus
from sitesearch.model.verdict import Reason

MAX_CHARACTERS = 100_000  # Scrapyd passes the URLs in one argument, which Linux limits to 128 KB
# The most pages that one job takes from each source, so that no source starves another.
MAX_PER_SOURCE = {OWNER: 100, PING: 8, INDEXNOW: 100}
SECONDS_PER_PING = 0.25  # so that pings cost a site at most four pages a second
MAX_TRIES = 4
FIRST_RETRY = 30.0
_IMPORTED = "It was imported, and crawls leave it alone."
_NOT_FETCHED = "The crawler passed over it. Diagnose it to see why."


def take_pinged(
    connection: Connection, site: StoredSite, job_id: str, now: float
) -> tuple[list[str], float]:
    """Assign due pages from the ping queue to a job.

    Returns their URLs, and the seconds that must pass before the site's next such job.
    """
    due = [
        row
        for source, limit in MAX_PER_SOURCE.items()
        for row in pings.due(connection, site.id, source, now, limit)
    ]
    off_site = [row for row in due if not site.scope.contains(row.url)]
    pings.save(
        connection, [replace(row, due_at=None, reason=Reason.OFF_SITE.value) for row in off_site]
    )
    urls = list(_within_limits(site, (row.url for row in due if row not in off_site)))
    taken = [
        replace(
            row,
            job=job_id,
            due_at=None,
            views=0,
            skipped="",
            fetched_at=now,
            backoff_level=next_backoff_level(row, now),
        )
        for row in due
        if row.url in urls
    ]
    pings.save(connection, taken)
    return urls, SECONDS_PER_PING * sum(row.source == PING for row in taken)


def finish_pinged(
    connection: Connection, site_id: int, job_id: str, run: Run | None, now: float
) -> bool:
    """Store the verdict of each page of an ended job, and queue again those that got none.

    Returns False if the job broke off before any page got a verdict.
    """
    rows = pings.of_job(connection, job_id)
    found = pages.find(connection, site_id, (row.url for row in rows))
    held = {change.url for change in staged_changes.held(connection, site_id)}
    checked = {
        url: page for url, page in found.items() if run and page.checked_at >= run.started_at
    }
    # If the job broke off, the pages that it did not reach are queued again, and not counted as
    # failed.
    succeeded = run is not None and run.status is RunStatus.SUCCEEDED
    updated = []
    for row in (replace(row, job="") for row in rows):
        page = found.get(row.url)
        if page and row.url in held:
            evidence = "The guard holds a change of this page, for the owner to confirm."
            updated.append(replace(row, reason=page.reason.value, evidence=evidence))
        elif page and succeeded and page.eligible and row.url not in checked:
            skipped = _IMPORTED if page.imported else _NOT_FETCHED
            updated.append(replace(row, reason=page.reason.value, evidence="", skipped=skipped))
        elif page and (succeeded or row.url in checked):
            updated.append(_with_verdict(row, page, now))
            if row.undiscovered:
                _delete_dead_end(connection, site_id, page)
        elif succeeded:
            updated.append(replace(row, reason=Reason.OFF_SITE.value, evidence=""))
        else:
            updated.append(replace(row, due_at=now + _pause_after_lost_job(row, now)))
    pings.save(connection, updated)
    pings.trim_history(connection, site_id)
    return succeeded or bool(checked) or any(row.url in held for row in rows)


def _within_limits(site: StoredSite, urls: Iterable[str]) -> Iterator[str]:
    """Yield the first URLs, as far as max_pages and MAX_CHARACTERS allow."""
    characters = 0
    for url in islice(urls, site.settings.max_pages):
        if characters and characters + len(url) > MAX_CHARACTERS:
            return
        characters += len(url) + 5
        yield url


def _pause_after_lost_job(row: PingedPage, now: float) -> float:
    """Return how long a page waits after its job broke off.

    The pause grows with the ping's age, so a page that breaks every job soon stops delaying the
    others.
    """
    age = now - row.pinged_at
    return min(age / 10, HOUR) if age > MINUTE else 0


def _with_verdict(row: PingedPage, page: PageRecord, now: float) -> PingedPage:
    """Copy a page's verdict to its row, and queue a retry if the fetch failed."""
    if not page.failure:
        return replace(row, tries=0, reason=page.reason.value, evidence=page.evidence)
    row = replace(row, tries=row.tries + 1, reason=Reason.FETCH_FAILED.value, evidence=page.failure)
    if row.tries >= MAX_TRIES or row.due_at is not None:
        return row
    return replace(row, due_at=now + FIRST_RETRY * 4 ** (row.tries - 1))


def _delete_dead_end(connection: Connection, site_id: int, page: PageRecord | None) -> None:
    """Delete the page record of a URL that only a ping named and that led to no indexed page.

    The records of the redirects that it led through are deleted too.
    """
    found_on = ""
    while page and page.found_on == found_on and page.reason is not Reason.INDEXED:
        if not page.eligible and page.eligible_at:  # it was in the index once
            return
        pages.delete(connection, site_id, [page.id])
        found_on, target = page.url, page.target if page.reason is Reason.REDIRECT else ""
        page = pages.find(connection, site_id, [target]).get(target)
