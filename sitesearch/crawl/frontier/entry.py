"""One URL in the frontier, and how a component finds it and the purpose of a request."""

import asyncio
import time
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from sitesearch.model.fetch import FetchResult, PageRecord, ParseData
from sitesearch.model.verdict import Verdict

if TYPE_CHECKING:
    from scrapy.http.cookies import CookieJar

    from sitesearch.crawl.members.side_fetch import SideAnswer


ENTRY_KEY = "frontier_entry"


class Purpose(Enum):
    """Why a request is made, which decides the rules that it obeys."""

    PAGE = auto()
    ROBOTS = auto()
    NAMED_SEED = auto()  # a sitemap or feed that the owner or robots.txt names
    FOUND_SEED = auto()  # one that was guessed or that a page announced, so robots.txt applies
    RESOURCE = auto()  # a script, a style or data that a page in the browser asks for
    LOGIN = auto()  # a step of logging in
    OTHER = auto()  # a download that a user's component makes for itself


SEED_PURPOSES = (Purpose.NAMED_SEED, Purpose.FOUND_SEED)


class Identity(Enum):
    """Whose request it is, which decides the credentials that it carries."""

    MEMBER = auto()  # all of them
    LOGGED_OUT = auto()  # all but the login, to see what difference that makes
    ANONYMOUS = auto()  # none, and no token


@dataclass(slots=True, eq=False)
class FrontierEntry:
    """A URL to fetch as a page. It travels in its request's meta, and collects the result."""

    url: str
    found_on: str = ""
    depth: int = 0  # the number of links between a seed and this page
    chain: float = 0  # see Traps.check
    follow: bool = True  # whether its links are wanted
    store: bool = True  # False when the response is only looked at, as in a health check
    is_start: bool = False  # the start page, or where its redirects lead
    is_recheck: bool = False  # its earlier answer is in doubt, so no stored one may stand in for it
    request: Request | None = None  # what a user's spider yielded for it
    # Given for a page that is fetched only to compare it with another. Each hop's result is put in
    # it, by URL. A user's callbacks and pipelines never see such a page.
    answers: dict[str, FetchResult] | None = None
    feed_html: str = ""  # the page's text as a feed carries it, which saves the download
    identity: Identity = Identity.MEMBER
    is_side_fetch: bool = False  # a component awaits the response, which no callback gets
    is_exempt: bool = False  # the site's settings name it, so no rule keeps it from being fetched
    lost_sessions: int = 0  # how often it was fetched in vain, because the session had ended

    # Carried along a chain of redirects
    location: str = ""  # what to request, where that is spelled otherwise than `url`
    via: tuple[str, ...] = ()  # the URLs that redirected here
    displaces: bool = False  # one of those was an indexed page
    cookies: "CookieJar | None" = None

    # From the catalog
    record: PageRecord | None = None
    stored_parse_data: ParseData | None = None  # given if it holds for an unchanged response

    # Filled in on the way
    requested_at: float = 0  # a response is no fresher than its request
    prepared_url: str = ""  # the URL that the next two, and `lost_sessions`, are about
    earlier_parse_data: ParseData | None = None  # the stored one, even if the page is read anew
    anonymous: "SideAnswer | None" = None  # what a request with no credentials got
    has_user_credentials: bool = False  # a user's component has put some on its request
    result: FetchResult | None = None
    is_page: bool = False  # the response has a page or a file that can be parsed
    is_parsed: bool = False
    redirected: bool = False  # another entry goes on from this one
    finished: bool = False  # its result has gone to the item pipelines or to the catalog

    def set_result(self, verdict: Verdict, status: int = 0) -> FetchResult:
        """Give the entry a new result that holds only this verdict."""
        self.result = FetchResult(
            url=self.url,
            verdict=verdict,
            at=self.requested_at or time.time(),
            status=status,
            found_on=self.found_on,
            displaces=self.displaces,
        )
        if self.answers is not None:
            self.answers[self.url] = self.result
        return self.result


def entry_of(message: Request | Response) -> FrontierEntry | None:
    return message.meta.get(ENTRY_KEY)


def purpose_of(request: Request) -> Purpose:
    meta = request.meta
    return Purpose.PAGE if ENTRY_KEY in meta else meta.get("fetch_purpose") or Purpose.OTHER


def identity_of(request: Request) -> Identity:
    entry = request.meta.get(ENTRY_KEY)
    return entry.identity if entry else request.meta.get("identity") or Identity.MEMBER


def tab_closed(request: Request) -> "asyncio.Future[None] | None":
    """For a request from a page in the browser: a future that is done once that page is closed."""
    return request.meta.get("tab_closed")


def is_tab_closed(request: Request) -> bool:
    return (closed := tab_closed(request)) is not None and closed.done()
