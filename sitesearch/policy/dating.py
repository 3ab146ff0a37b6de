"""Which of the dates that a site's feeds, sitemaps and Last-Modified headers give can be trusted.

Such a date often says when the site was deployed or the response was made, and nothing about the
page. That shows in two ways: many pages share it, or it is no earlier than the text that it dates.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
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
    """The dates of one kind that a site gives."""

    def __init__(self, times: Iterable[float], window: int, least: int) -> None:
        """It takes `least` pages to share a stamp."""
        self._times, self._window, self._least = sorted(times), window, least

    def is_shared(self, date: str) -> bool:
        times, at = self._times, _seconds(date)
        count = bisect_right(times, at + self._window) - bisect_left(times, at - self._window)
        is_most = count >= self._least and count > len(times) / 2
        return is_most or count >= max(_MANY_PAGES, _LARGE_SHARE * len(times))

    def trusted(
        self, page: DatedPage, date: str, read_at: float, *, may_be_fresh: bool = False
    ) -> str:
        """Return the date that was read for the page at that time, or "" if it cannot be trusted.

        With `may_be_fresh`, the date need not be earlier than the page's text.
        """
        if not date or self.is_shared(date):
            return ""
        latest = read_at if may_be_fresh else min(read_at, page.changed_at) - _RESPONSE_TIME
        if may_be_fresh or date.endswith("T00:00:00Z"):  # the latter is a day with no zone
            latest += _LARGEST_OFFSET
        return date if _EARLIEST <= _seconds(date) <= latest else ""


class _ListedSource(_Source):
    """The dates of one kind in sitemaps or feeds, by page id, each with the time it was read."""

    def __init__(self, dates: Mapping[str, tuple[str, float]], window: int, least: int) -> None:
        super().__init__((_seconds(date) for date, _ in dates.values()), window, least)
        self._dates = dates

    def date_of(self, page: DatedPage, *, may_be_fresh: bool = False) -> str:
        date, read_at = self._dates.get(page.id, ("", 0))
        return self.trusted(page, date, read_at, may_be_fresh=may_be_fresh)


class SiteDates:
    """Judges each page's dates by comparing them with those of the whole site."""

    def __init__(self, headers: Iterable[str], entries: Iterable[DatedEntry]) -> None:
        """`headers` has the Last-Modified header of each page."""
        listed: defaultdict[tuple[str, str], dict[str, tuple[str, float]]] = defaultdict(dict)
        for entry in entries:
            for name, date in (("published", entry.published), ("updated", entry.updated)):
                if date:
                    listed[entry.kind, name].setdefault(_listed_id(entry), (date, entry.listed_at))
        self._publication = _ListedSource(listed["feed", "published"], _FEED_WINDOW, 3)
        self._feed = _ListedSource(listed["feed", "updated"], _FEED_WINDOW, 3)
        self._sitemap = _ListedSource(listed["sitemap", "updated"], _SITEMAP_WINDOW, 2)
        self._headers = _Source(map(_seconds, filter(None, map(_iso, headers))), _HEADER_WINDOW, 2)

    def of(self, page: DatedPage, old: ServerDates) -> ServerDates:
        """Return a page's trusted dates, given the previous result.

        A page keeps its date of publication when it has left the feed, and its date of change for
        as long as its content is the same.
        """
        published = (
            self._publication.date_of(page)
            or _unless_shared(old.published, [self._publication])
            or self._publication.date_of(page, may_be_fresh=True)
        )
        kept = old.modified if old.digest == page.digest else ""
        modified = (
            self._feed.date_of(page)
            or self._sitemap.date_of(page)
            or _unless_shared(kept, (self._feed, self._sitemap, self._headers))
            or self._headers.trusted(page, _iso(page.last_modified), page.changed_at)
        )
        return ServerDates(published, modified, page.digest if modified else "")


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
