"""Which of the dates that a site's feeds, sitemaps and Last-Modified headers give can be trusted.

Such a date often says when the site was deployed or the response was made, and nothing about the
page. That shows in two ways: many pages share it, or it is no earlier than the text that it dates.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.model.document import page_id
from sitesearch.model.page import Page

# Dates that lie within this many seconds of each other count as one stamp. Posts of one morning are
# common in a feed, whereas a cache stamps each page at whatever hour it is first asked for.
_FEED_WINDOW, _SITEMAP_WINDOW, _HEADER_WINDOW = 60, 3600, 12 * 3600
# A stamp is shared if most of the dates have it, or at least this number and this share of them.
_MANY_PAGES, _LARGE_SHARE = 10, 0.1
_RESPONSE_TIME = 10  # a date this few seconds before a request is the time of the request
_LARGEST_OFFSET = 14 * 3600  # a day may begin this much earlier at the site than in UTC
_EARLIEST = datetime(1990, 1, 1, tzinfo=UTC).timestamp()  # build tools give files 1970 or 1980


class ServerDates(Struct, frozen=True, gc=False):
    """A page's trusted dates, each in ISO 8601 or ""."""

    published: str = ""
    modified: str = ""
    digest: str = ""  # that of the content which `modified` dates


class DatedPage(Struct, frozen=True, gc=False):
    """The fields of a page record that its dates depend on."""

    id: str
    digest: str
    changed_at: float
    last_modified: str


class DatedEntry(Struct, frozen=True, gc=False):
    """A dated entry of a sitemap or a feed, with the `target` of its page record."""

    url: str
    target: str
    kind: str
    published: str
    updated: str
    listed_at: float


class _Source:
    """The dates of one kind that a site gives, by page id, each with the time when it was read."""

    def __init__(self, dates: Mapping[str, tuple[str, float]], window: int, least: int) -> None:
        """It takes `least` pages to share a stamp."""
        self._dates, self._window, self._least = dates, window, least
        self._times = sorted(_seconds(date) for date, _ in dates.values())

    def is_shared(self, date: str) -> bool:
        times, at = self._times, _seconds(date)
        count = bisect_right(times, at + self._window) - bisect_left(times, at - self._window)
        is_most = count >= self._least and count > len(times) / 2
        return is_most or count >= max(_MANY_PAGES, _LARGE_SHARE * len(times))

    def trusted(self, page: DatedPage, *, may_be_fresh: bool = False) -> str:
        """Return the page's date, or "" if it has none that can be trusted.

        With `may_be_fresh`, the date need not be earlier than the page's text.
        """
        date, read_at = self._dates.get(page.id, ("", 0))
        if not date or self.is_shared(date):
            return ""
        latest = read_at if may_be_fresh else min(read_at, page.changed_at) - _RESPONSE_TIME
        if may_be_fresh or date.endswith("T00:00:00Z"):  # the latter is a day with no zone
            latest += _LARGEST_OFFSET
        return date if _EARLIEST <= _seconds(date) <= latest else ""


def trusted_dates(
    pages: Sequence[DatedPage], entries: Iterable[DatedEntry], stored: Mapping[str, ServerDates]
) -> dict[str, ServerDates]:
    """Return the dates of each of a site's pages, by page id.

    `stored` is the previous result. A page keeps its date of publication when it has left the feed,
    and its date of change for as long as its content is the same.
    """
    listed: dict[tuple[str, str], dict[str, tuple[str, float]]] = {}
    for entry in entries:
        for name, date in (("published", entry.published), ("updated", entry.updated)):
            if date:
                dates = listed.setdefault((entry.kind, name), {})
                dates.setdefault(_listed_id(entry), (date, entry.listed_at))
    headers = {
        page.id: (date, page.changed_at) for page in pages if (date := _iso(page.last_modified))
    }
    publication = _Source(listed.get(("feed", "published"), {}), _FEED_WINDOW, 3)
    changes = (
        _Source(listed.get(("feed", "updated"), {}), _FEED_WINDOW, 3),
        _Source(listed.get(("sitemap", "updated"), {}), _SITEMAP_WINDOW, 2),
        _Source(headers, _HEADER_WINDOW, 2),
    )
    found = {}
    for page in pages:
        old = stored.get(page.id, ServerDates())
        published = (
            publication.trusted(page)
            or _unless_shared(old.published, [publication])
            or publication.trusted(page, may_be_fresh=True)
        )
        kept = _unless_shared(old.modified, changes) if old.digest == page.digest else ""
        feed, sitemap, header = (source.trusted(page) for source in changes)
        modified = feed or sitemap or kept or header
        found[page.id] = ServerDates(published, modified, page.digest if modified else "")
    return found


def with_dates(page: Page, published: str | None = None, modified: str | None = None) -> Page:
    """Give a page those of the server's dates that it lacks, unless they contradict its own."""
    if published and not page.published_at and published[:10] <= (page.modified_at or published):
        page = replace(page, published_at=published)
    if modified and not page.modified_at and modified[:10] >= page.published_at[:10]:
        page = replace(page, modified_at=modified, modified_by_server=True)
    return page


def _unless_shared(date: str, sources: Iterable[_Source]) -> str:
    """Drop an earlier date that has turned out to be a shared stamp, as more pages were found."""
    return "" if not date or any(source.is_shared(date) for source in sources) else date


def _listed_id(entry: DatedEntry) -> str:
    """Return the id of the entry's page, which may be listed with a query or another last slash."""
    listed, target = (url.partition("?")[0].rstrip("/") for url in (entry.url, entry.target))
    return page_id(entry.target if listed == target and "?" not in entry.target else entry.url)


@lru_cache(maxsize=1024)
def _iso(http_date: str) -> str:
    try:
        moment = parsedate_to_datetime(http_date)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return ""
    return moment.replace(tzinfo=None).isoformat() + "Z"


def _seconds(date: str) -> float:
    return datetime.fromisoformat(date).timestamp()
