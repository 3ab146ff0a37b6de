"""What a crawl learns of one URL, and what the catalog already knows of it."""

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.model.verdict import Action, Reason, Verdict


class ParseData(Struct, frozen=True, omit_defaults=True):
    """All that a crawl needs of a page in order to go on, kept for when it is unchanged."""

    links: tuple[str, ...] = ()  # those on the site's host and its twins
    robots: tuple[tuple[str, str], ...] = ()
    canonical: str = ""
    refresh: str = ""
    feeds: tuple[str, ...] = ()
    shell: bool = False
    empty: bool = False
    # Its headers held directives. A 304 need not repeat them, so it is always fetched in full.
    directed_by_headers: bool = False


class PackedContent(Struct, frozen=True):
    """A page as it was extracted, packed for the catalog."""

    page: bytes
    links: bytes
    digest: str  # of the page, without its links
    fingerprint: str  # of its title and main text; duplicates share it
    template_digest: str  # of the template that the fingerprint was taken under
    soft_error_hash: (
        str  # shared by pages of one title that differ only in numbers or in their address
    )
    title: str
    problems: tuple[str, ...] = ()


class Validators(Struct, frozen=True):
    """How the next crawl tells that a response is unchanged."""

    etag: str = ""
    last_modified: str = ""
    body_digest: str = ""
    extraction_hash: str = ""  # a digest of the extractor's version and the settings that it obeyed


class FetchResult(Struct, kw_only=True):
    """What a run has learned of one URL. The components that a page passes fill it in."""

    url: str
    verdict: Verdict
    at: float
    status: int = 0
    validators: Validators = Validators()
    parse_data: ParseData | None = None  # given when the response was read afresh
    content: PackedContent | None = None
    canonical: str = ""
    found_on: str = ""
    displaces: bool = False  # an indexed page redirected here
    imported: bool = False
    kind: str = ""  # a ContentKind, where the response had a body
    follow: bool = True  # False when its robots tags say nofollow

    @property
    def is_indexable(self) -> bool:
        """Whether it has new content, and nothing has spoken against indexing that."""
        return self.content is not None and self.verdict.action is Action.INDEX


class PageRecord(Struct, frozen=True, kw_only=True):
    """A row of the catalog's pages. Times are seconds since the epoch."""

    id: str
    url: str
    reason: Reason
    evidence: str = ""
    target: str = ""
    eligible: bool = False  # it has content, and is indexed unless it folds into another page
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
    problems: str = ""  # one on each line
    canonical: str = ""
    canonical_fault: str = ""  # why the canonical link is ignored
    found_on: str = ""
    failure: str = ""  # what went wrong at the last check, where that left the page as it was
    failing_since: float | None = None
    checked_at: float = 0
    changed_at: float = 0
    eligible_at: float = 0

    def differs_only_in_time(self, other: "PageRecord") -> bool:
        """Whether this is `other`, checked again. Which link was met first is mere chance."""
        times = {"checked_at": other.checked_at, "eligible_at": other.eligible_at}
        return replace(self, **times, found_on=other.found_on) == other
