"""An address on its way through the crawl: first a lead, then a visit."""

import asyncio
from dataclasses import dataclass, field
from enum import Enum, auto

from scrapy import Request
from scrapy.exceptions import IgnoreRequest

from sitesearch.extract.sniff import ContentKind
from sitesearch.model.fetch import FetchResult, PackedContent, PageRecord, ParseData, Validators
from sitesearch.model.verdict import Verdict


class Purpose(Enum):
    """Why a request is made, which decides the rules that it obeys."""

    PAGE = auto()
    ROBOTS = auto()
    NAMED_LISTING = auto()  # a sitemap or feed that the owner or robots.txt names
    FOUND_LISTING = auto()  # one that we guessed or that a page announced: robots.txt applies
    RESOURCE = auto()  # a script, a style or data that a page in the browser asks for


class Refused(IgnoreRequest):
    """A request that ends without a response, and the verdict that says why."""

    def __init__(self, verdict: Verdict, *, transient: bool = False) -> None:
        super().__init__(verdict.evidence)
        self.verdict, self.transient = verdict, transient


class Abandoned(IgnoreRequest):
    """The run is stopping, so the request says nothing about its page."""


@dataclass(slots=True)
class Lead:
    url: str
    found_on: str = ""
    chain: float = 0  # see Traps.check
    follow: bool = True  # whether its links are wanted
    record: bool = True  # False when the page is read only to find its feeds
    # Set for the start page, and carried along its redirects. It gets the last hop's visit.
    start: "asyncio.Future[Visit] | None" = None

    location: str = ""  # what to request, where a redirect spelled the address in its own way
    via: tuple[str, ...] = ()  # the redirects that led here
    displaces: bool = False
    cookies: dict[str, str] = field(default_factory=dict)

    asked_at: float = 0  # when its request was made; an answer is no fresher than that
    known: PageRecord | None = None
    parse_data: ParseData | None = (
        None  # the stored one, if it still holds for an unchanged response
    )


@dataclass(slots=True)
class Visit:
    """The item. Each component that has a say fills in a little; the first verdict stands."""

    lead: Lead = field(repr=False)
    url: str
    verdict: Verdict | None = None
    status: int = 0
    kind: ContentKind | None = None
    redirected: bool = False  # another request goes on from here
    validators: Validators = field(default=Validators(), repr=False)
    parse_data: ParseData | None = field(default=None, repr=False)
    content: PackedContent | None = field(default=None, repr=False)  # none when it is unchanged
    follow: bool = True
    canonical: str = ""
    observation: FetchResult | None = field(default=None, repr=False)


def purpose_of(request: Request) -> Purpose:
    purpose: Purpose = request.meta.get("purpose", Purpose.PAGE)
    return purpose


def unwanted(request: Request) -> "asyncio.Future[None] | None":
    """For a request from a page in the browser: done once that page is closed."""
    return request.meta.get("unwanted")


def is_unwanted_now(request: Request) -> bool:
    return (closed := unwanted(request)) is not None and closed.done()


def lead_of(request: Request) -> Lead | None:
    return request.meta.get("lead")
