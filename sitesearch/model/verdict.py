"""What becomes of a URL, and why."""

from enum import StrEnum

from msgspec import Struct


class Reason(StrEnum):
    """One spelling serves code, stats, JSON and docs."""

    INDEXED = "indexed"
    OFF_SITE = "off-site"
    PATH_RULE = "path-rule"
    ROBOTS_TXT = "robots-txt"
    NOINDEX = "noindex"
    CANONICAL = "canonical"
    DUPLICATE = "duplicate"
    REDIRECT = "redirect"
    GONE = "gone"
    FORBIDDEN = "forbidden"
    FETCH_FAILED = "fetch-failed"
    UNSUPPORTED_TYPE = "unsupported-type"
    UNREADABLE = "unreadable"
    TOO_LARGE = "too-large"
    EMPTY = "empty"
    NEEDS_JAVASCRIPT = "needs-javascript"
    TRAP = "trap"
    LIMIT = "limit"
    NOT_LINKED = "not-linked"
    DROPPED = "dropped"  # by a user's item pipeline or middleware
    COMPONENT_ERROR = "component-error"  # a Scrapy component raised an exception


class Action(StrEnum):
    INDEX = "index"
    KEEP = "keep"  # no news of the page: whatever the index holds for it stays
    REMOVE = "remove"  # evidence that the page does not belong in the index
    SKIP = "skip"  # not looked at: the catalog notes why only if it knows nothing better


class Verdict(Struct, frozen=True):
    action: Action
    reason: Reason
    evidence: str = ""
    target: str = ""  # where a redirect leads, or the page that this one folds into


INDEXED = Verdict(Action.INDEX, Reason.INDEXED)
