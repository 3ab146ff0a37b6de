"""The checks that a page must pass in order to be indexed, as a diagnosis lists them."""

from msgspec import Struct

from sitesearch.model.verdict import Reason

# The checks in the order in which the crawl makes them, with the reasons that each can give.
_CHECKS = {
    "Within the site": (Reason.OFF_SITE,),
    "Allowed by the path rules": (Reason.PATH_RULE,),
    "Safe to open while logged in": (Reason.ACTION_LINK,),
    "Allowed by robots.txt": (Reason.ROBOTS_TXT,),
    "Within the limits": (Reason.TRAP, Reason.LIMIT),
    "Answered with a page": (Reason.GONE, Reason.FORBIDDEN, Reason.FETCH_FAILED, Reason.REDIRECT),
    "Readable": (Reason.UNSUPPORTED_TYPE, Reason.TOO_LARGE, Reason.UNREADABLE),
    "Rendered, if it needs to be": (Reason.NEEDS_JAVASCRIPT,),
    "Not marked noindex": (Reason.NOINDEX,),
    'Not a "not found" page or a login form': (Reason.SOFT_404, Reason.LOGIN_FORM),
    "Has text": (Reason.EMPTY,),
    "Kept by your Scrapy components": (Reason.DROPPED, Reason.COMPONENT_ERROR),
    "Not a variant of another page": (Reason.CANONICAL,),
    "Not a duplicate": (Reason.DUPLICATE,),
    "Found by the crawl": (Reason.NOT_LINKED,),
}


class Check(Struct, frozen=True):
    """One of the checks that a page must pass in order to be indexed."""

    name: str
    passed: bool | None  # None when an earlier check had failed


def checks_for(reason: Reason) -> list[Check]:
    """List the checks, with the one that gives this reason as the one that failed."""
    checks, failed = [], False
    for name, reasons in _CHECKS.items():
        checks.append(Check(name, None if failed else reason not in reasons))
        failed = failed or reason in reasons
    return checks
