"""Verdicts: what happens to a URL, and why."""

from enum import StrEnum

from msgspec import Struct


class Reason(StrEnum):
    """Why a URL is or is not indexed. The same values appear in stats, JSON and the docs."""

    INDEXED = "indexed"
    OFF_SITE = "off-site"
    PATH_RULE = "path-rule"
    ACTION_LINK = "action-link"  # it would log out or change something
    ROBOTS_TXT = "robots-txt"
    NOINDEX = "noindex"
    CANONICAL = "canonical"
    DUPLICATE = "duplicate"
    REDIRECT = "redirect"
    GONE = "gone"
    FORBIDDEN = "forbidden"
    SOFT_404 = "soft-404"  # a "not found" page with status 200
    LOGIN_FORM = "login-form"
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
    """What a verdict asks the catalog and the index to do with a page."""

    INDEX = "index"
    KEEP = "keep"  # the page could not be checked, so whatever the index holds for it stays
    REMOVE = "remove"  # there is evidence that the page does not belong in the index
    SKIP = "skip"  # the URL was not fetched, which is recorded unless its page is eligible


class Verdict(Struct, frozen=True):
    """The decision about one URL: an action, its reason and the evidence for it."""

    action: Action
    reason: Reason
    evidence: str = ""  # a sentence for the site's owner
    target: str = ""  # where a redirect leads, or the page that this one is a duplicate of


INDEXED = Verdict(Action.INDEX, Reason.INDEXED)
