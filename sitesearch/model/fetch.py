"""The result of fetching one URL, and the record that the catalog keeps of that URL.

The catalog stores these records by their field names, so no field may be renamed without a
migration.
"""

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.model.page import SoftError
from sitesearch.model.verdict import Action, Reason, Verdict

# How a `private_reason` starts if nothing is known of what a visitor with no credentials gets.
NOT_COMPARED = "It has not been compared with what a visitor with no credentials gets"


class Comparison(Struct, frozen=True):
    """How a page compared with what an anonymous request got for it.

    It holds for as long as neither of the two answers changes.
    """

    private_reason: str
    anonymous_digest: str  # a hash of the anonymous response
    anonymous_text_hash: str  # its `PackedContent.soft_error_hash`, if it had a text of its own
    member_digest: str  # `PackedContent.digest` of the page as the crawler's credentials got it


class ParseData(Struct, frozen=True, omit_defaults=True):
    """The links and directives that a crawl needs from a page in order to go on.

    The catalog stores them, so that an unchanged page need not be parsed again. `Page` describes
    the fields that it shares with this record.
    """

    links: tuple[str, ...] = ()  # only the links to the site's host and its twins
    robots: tuple[tuple[str, str], ...] = ()
    canonical: str = ""
    refresh: str = ""
    feeds: tuple[str, ...] = ()
    shell: bool = False
    empty: bool = False  # the page has no text to index
    # The response's headers held directives. A 304 need not repeat them, so such a page is always
    # fetched in full.
    directed_by_headers: bool = False
    soft_error: SoftError = ""
    # For a PDF with scanned pages, how OCR was set up. The file is read again when that changes.
    ocr_setup: str = ""
    comparison: Comparison | None = None
    action_links: tuple[str, ...] = ()  # those of `links` whose text says that they log out or act
    unmatched_selectors: tuple[tuple[str, str], ...] | None = None


class PackedContent(Struct, frozen=True):
    """An extracted page, packed for the catalog, with the hashes that pages are compared by."""

    page: bytes  # the packed Page, without its links and directives
    links: bytes  # the packed links, with their texts
    digest: str  # a hash of the page without its links, which shows whether it has changed
    fingerprint: str  # a hash of the title and main text, which duplicates share
    template_digest: str  # a hash of the template that was removed before taking the fingerprint
    # A hash that pages share if they have one title and differ only in numbers or in quoting their
    # own URL. It reveals an error or login page that is served with status 200 at many URLs.
    soft_error_hash: str
    title: str
    problems: tuple[str, ...] = ()
    language: str = ""
    version: str = ""
    # A hash of the URLs of the page and its translations, a space, and the first of them in
    # alphabetical order. It is "" if the page names none.
    translation_key: str = ""
    groups: tuple[str, ...] = ()


class Validators(Struct, frozen=True):
    """The values by which the next crawl tells that a response is unchanged."""

    etag: str = ""
    last_modified: str = ""
    body_digest: str = ""
    extraction_hash: str = ""  # a hash of the extractor's version and the settings that it obeyed


class FetchResult(Struct, kw_only=True):
    """What a run has learned about one URL. The components that handle the page fill it in."""

    url: str
    verdict: Verdict
    at: float  # when the URL was checked, in seconds since the epoch
    status: int = 0  # the HTTP status, or 0 if there was no response
    validators: Validators = Validators()
    parse_data: ParseData | None = None  # set only if the response was parsed in this run
    content: PackedContent | None = None  # None if the page is unchanged, or was not extracted
    canonical: str = ""
    found_on: str = ""  # the URL that led the crawl to this one
    displaces: bool = False  # an indexed page redirected to this URL
    imported: bool = False  # the page comes from an import, and not from a crawl
    kind: str = ""  # a ContentKind, where the response had a body
    follow: bool = True  # False if the page's robots directives say nofollow
    private_reason: str | None = None  # as in `PageRecord`, or None if this run has not found out

    @property
    def is_indexable(self) -> bool:
        """Whether the page has new content, and no component has rejected it so far."""
        return self.content is not None and self.verdict.action is Action.INDEX


class StartPage(Struct, frozen=True, kw_only=True):
    """What a site's start page looked like, at the end of its redirects."""

    url: str
    title: str
    soft_error_hash: str  # "" if the page has no text that was read
    links: tuple[str, ...]
    noindex: bool = False


class PageRecord(Struct, frozen=True, gc=False):
    """The stored state of one URL: a row of the catalog's pages table.

    Many fields are copied from `Verdict`, `FetchResult`, `Validators` and `PackedContent`, which
    describe them. Times are seconds since the epoch.
    """

    id: str
    url: str
    reason: Reason
    evidence: str = ""
    target: str = ""
    # The page has content that may be indexed. It is in the index unless deduplication finds that
    # another page stands for it.
    eligible: bool = False
    imported: bool = False
    status: int = 0
    etag: str = ""
    last_modified: str = ""
    body_digest: str = ""
    extraction_hash: str = ""
    digest: str = ""
    fingerprint: str = ""
    template_digest: str = ""
    soft_error_hash: str = ""
    title: str = ""
    problems: str = ""  # the extraction's problems, one on each line
    language: str = ""
    version: str = ""
    translation_key: str = ""
    groups: str = ""  # those of `Page.groups`, one on each line
    # Why a visitor with no credentials is not known to get this page, as a sentence for the owner.
    # It is "" for a page that anyone gets.
    private_reason: str = ""
    canonical: str = ""
    canonical_fault: str = ""  # why the canonical link is ignored
    found_on: str = ""
    failure: str = ""  # what went wrong at the last check, where that left the page as it was
    failing_since: float | None = None  # when the current series of failed checks began
    checked_at: float = 0
    changed_at: float = 0  # when the content last changed
    eligible_at: float = 0  # when a check last found the page eligible, or 0 if none has

    def differs_only_in_time(self, other: "PageRecord") -> bool:
        """Whether this record equals `other` except for the times of its last check.

        `found_on` is ignored too, because it is chance which link to a page a crawl finds first.
        """
        times = {"checked_at": other.checked_at, "eligible_at": other.eligible_at}
        return replace(self, **times, found_on=other.found_on) == other
