"""Search requests and their answers. The API sends an answer as JSON, field for field."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from sitesearch.model.document import FieldValue
from sitesearch.model.errors import ErrorCode, SitesearchError

MAX_QUERY_LENGTH = 1000
MAX_LIMIT = 100
MAX_DEPTH = 10_000  # how far paging reaches: Elasticsearch's default window
MAX_FILTERS = 50
MAX_FACETS = 10
MAX_STATS = 10
FACET_VALUES = 50

# A custom field is named "fields.NAME", or just NAME if no standard field has that name.
KEYWORD_FIELDS = (
    "url", "site", "title", "keywords", "language", "site_section", "dir1", "dir2", "content_type",
)  # fmt: skip
DATE_FIELDS = ("published_at", "modified_at", "crawled_at")


class BadRequest(SitesearchError):
    """A search's parameter is wrong, or past a limit."""

    code = ErrorCode.BAD_REQUEST


class Filter(Struct, frozen=True):
    """Matches the pages whose field has one of the values. A hit must match every filter."""

    field: str
    values: tuple[str, ...]
    negated: bool = False


class Range(Struct, frozen=True):
    """Matches the pages whose field lies within the inclusive bounds. Dates are epoch seconds."""

    field: str
    low: float | None = None
    high: float | None = None
    negated: bool = False
    local: bool = False  # compare a date's local time, so that it counts on the day that it shows


class Sort(Struct, frozen=True):
    """The field by which hits are ordered, in place of their relevance."""

    field: str
    descending: bool = False


class ValueBoost(Struct, frozen=True):
    """Multiplies a page's score by a function of the number in one of its custom fields."""

    field: str
    function: Literal["logarithmic", "linear", "exponential"]


class SearchRequest(Struct, frozen=True):
    """The parameters of a search, of suggestions or of the word cloud.

    With an empty `q`, a search finds every page.
    """

    q: str = ""
    limit: int = 10  # hits on a page, or terms in the cloud
    page: int = 1
    filters: tuple[Filter | Range, ...] = ()
    facets: tuple[str, ...] = ()
    sort: Sort | None = None  # None: the best match first
    with_body: bool = False
    # The reader's own. They choose among a page's translations and versions, and filter nothing.
    language: str = ""
    version: str = ""
    stats: tuple[str, ...] = ()  # the fields whose lowest and highest values are wanted
    prefix: bool = False  # for the cloud: take the last word as suggestions do
    searched_fields: tuple[str, ...] = ()  # where a word counts as a match; with none, everywhere
    weights: tuple[tuple[str, float], ...] = ()  # these replace the tuning's for the same fields
    value_boosts: tuple[ValueBoost, ...] = ()

    def __post_init__(self) -> None:
        if len(self.q) > MAX_QUERY_LENGTH:
            raise BadRequest(f"The query is too long. Keep it to {MAX_QUERY_LENGTH} characters.")
        if not 1 <= self.limit <= MAX_LIMIT:
            raise BadRequest(f"limit is {self.limit}. Use a number from 1 to {MAX_LIMIT}.")
        if not 1 <= self.page <= MAX_DEPTH // self.limit:
            raise BadRequest(
                f"page is {self.page}. Use a number from 1 to {MAX_DEPTH // self.limit}: "
                f"paging reaches the first {MAX_DEPTH} results."
            )
        if sum(len(f.values) if isinstance(f, Filter) else 1 for f in self.filters) > MAX_FILTERS:
            raise BadRequest(f"There are too many filters. Use at most {MAX_FILTERS}.")
        if len(self.facets) > MAX_FACETS:
            raise BadRequest(f"There are too many facets. Use at most {MAX_FACETS}.")
        if dates := set(self.facets).intersection(DATE_FIELDS):
            raise BadRequest(f"{min(dates)} is a date, and has no facet. Filter it by a range.")
        if len(self.stats) > MAX_STATS:
            raise BadRequest(f"stats names too many fields. Use at most {MAX_STATS}.")
        if texts := set(self.stats).intersection(KEYWORD_FIELDS):
            raise BadRequest(f"{min(texts)} is text, and has no stats. Count it by a facet.")


class SectionLink(Struct, frozen=True):
    """A link to the section of a page that matches the query."""

    title: str
    url: str


class Alternate(Struct, frozen=True):
    """A hit's page in another language or version."""

    url: str
    language: str
    version: str


class Hit(Struct, frozen=True, kw_only=True):
    """One search result.

    `snippet` and `highlighted_title` are escaped HTML with <mark>. The rest is plain text.
    """

    url: str
    title: str
    snippet: str
    section: SectionLink | None
    link: str  # `url`, with the fragment that makes a browser scroll to the match
    heading: str  # of the part of the page that `link` leads to, or ""
    thumbnail: str  # `image`, unless it is a logo or a default that other pages have too
    date: str | None  # the date to show: one that the page states, and that is its own
    highlighted_title: str
    id: str
    score: float  # 0 in a sorted search
    pinned: bool
    site: str
    description: str
    keywords: tuple[str, ...]
    image: str
    language: str
    version: str
    alternates: list[Alternate]
    content_type: str
    site_section: str
    dir1: str
    dir2: str
    published_at: str | None
    modified_at: str | None
    crawled_at: str | None
    fields: dict[str, FieldValue]
    body: str | UnsetType = UNSET  # only for a request `with_body`


class FieldStats(Struct, frozen=True):
    """The bounds of a field's numbers or dates, among the pages that match."""

    type: Literal["number", "date"]
    min: float | str  # a date is its day, as in 2024-01-31
    max: float | str


class SearchAnswer(Struct, frozen=True, kw_only=True):
    """One page of search results, with the total and the facet counts."""

    total: int
    corrected: str | None  # the query that was searched for instead, if a typo was corrected
    partial: bool  # no page has all the words, so these are the closest
    prefix: bool  # the last word was taken as the start of a word
    page: int
    limit: int
    hits: list[Hit]
    facets: dict[str, dict[str, int]]  # the commonest values first
    stats: dict[str, FieldStats]  # without the fields in which no match has a number or a date


def partial_note(q: str) -> str:
    """Return what a reader is told of an answer to this query that is `partial`."""
    missing = "all the words" if len(q.split()) > 1 else "this word"
    return f"No page has {missing}. These are the closest."


class CloudTerm(Struct, frozen=True):
    """One term of the word cloud."""

    text: str
    weight: float  # above 0, and 1 for the strongest


class CloudAnswer(Struct, frozen=True):
    """The terms of a word cloud."""

    terms: list[CloudTerm]
