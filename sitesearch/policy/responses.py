"""The verdicts that follow from a response's status, type and size, or from a failure."""

from collections.abc import Sequence
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus

from sitesearch.model.site import MEGABYTE
from sitesearch.model.verdict import Action, Reason, Verdict

TEMPORARY_REDIRECTS = frozenset({302, 303, 307})
REDIRECTS = TEMPORARY_REDIRECTS | {301, 308}
OVERLOADED = frozenset({429, 503})
TRANSIENT = OVERLOADED | {408, 500, 502, 504, 520, 521, 522, 523, 524}  # worth a retry
THE_PROXY = "The proxy"  # how the evidence starts where a fetch did not get past the crawl's proxy

EMPTY = Verdict(Action.REMOVE, Reason.EMPTY, "The page has no text to index.")
# A body of no bytes is far more often a crashed script than a page that was emptied on purpose.
EMPTY_RESPONSE = Verdict(Action.KEEP, Reason.EMPTY, "The server sent an empty response.")
SOFT_ERRORS = {
    "not-found": Verdict(
        Action.REMOVE, Reason.SOFT_404, 'It is a "not found" page, though its status is not 404.'
    ),
    "login": Verdict(
        Action.REMOVE, Reason.LOGIN_FORM, "It is a login form, with no content of its own."
    ),
}
LIKE_ANY_ADDRESS = Verdict(
    Action.REMOVE, Reason.SOFT_404, "It shows the same as a made-up address of the site does."
)


def status_verdict(status: int) -> Verdict | None:
    """Return the verdict for an HTTP status, or None if the response has a page to read."""
    if 200 <= status < 300:
        return None
    evidence = f"The server answered {describe(status)}."
    if status in (404, 410):
        return Verdict(Action.REMOVE, Reason.GONE, evidence)
    if status in (401, 403):
        return Verdict(Action.REMOVE, Reason.FORBIDDEN, evidence)
    return failure(evidence)


def describe(status: int) -> str:
    """Return a status with its phrase, such as "404 Not Found"."""
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)


def failure(evidence: str) -> Verdict:
    """Return the verdict on a failed fetch, which leaves an indexed page in the index."""
    return Verdict(Action.KEEP, Reason.FETCH_FAILED, evidence)


def when_to_crawl_again(evidence: str) -> str:
    """Return the remedy for a failed fetch that has ended a run."""
    awaited = "proxy works" if evidence.startswith(THE_PROXY) else "site answers"
    return f"Crawl again once the {awaited}."


def redirect(how: str, target: str) -> Verdict:
    """Return the verdict on a URL that redirects. `how` names the status or the mechanism."""
    return Verdict(Action.REMOVE, Reason.REDIRECT, f"It redirects ({how}) to {target}.", target)


def not_a_route(document: str) -> Verdict:
    """Return the verdict on a URL with a fragment such as "#/x" that selects no other page."""
    evidence = f"Its fragment is not a route of an app, so it is the page {document}."
    return Verdict(Action.REMOVE, Reason.REDIRECT, evidence, document)


def endless_redirect(chain: Sequence[str]) -> Verdict:
    """Return the verdict on a chain of redirects that loops or is too long."""
    route = " > ".join(dict.fromkeys(chain))
    fault = "loop" if len(set(chain)) < len(chain) else "are more than max_redirects allows"
    return Verdict(Action.REMOVE, Reason.REDIRECT, f"Its redirects {fault}: {route}.")


def unsupported(what: str) -> Verdict:
    """Return the verdict on a type of content that is not indexed. `what` names the type."""
    return Verdict(Action.REMOVE, Reason.UNSUPPORTED_TYPE, f"It is {what}, which is not indexed.")


def unreadable(cause: str) -> Verdict:
    return Verdict(Action.KEEP, Reason.UNREADABLE, cause)


def too_large(key: str, limit: int) -> Verdict:
    """Return the verdict on a response over `limit` bytes. `key` names that setting."""
    size = f"{limit / MEGABYTE:g} MB" if limit >= MEGABYTE else f"{limit} bytes"
    return Verdict(Action.KEEP, Reason.TOO_LARGE, f"It is larger than {key}, {size}.")


def needs_javascript(evidence: str) -> Verdict:
    return Verdict(Action.KEEP, Reason.NEEDS_JAVASCRIPT, evidence)


def dropped(component: str, message: str) -> Verdict:
    """Return the verdict on a page that a user's pipeline or middleware has dropped."""
    detail = f": {message.rstrip('.')}" if message else ""
    return Verdict(Action.REMOVE, Reason.DROPPED, f"{component} dropped it{detail}.")


def component_error(evidence: str) -> Verdict:
    return Verdict(Action.KEEP, Reason.COMPONENT_ERROR, evidence)


def retry_after(header: str, now: float) -> float:
    """Return the seconds that a Retry-After header asks for, or 0."""
    header = header.strip()
    try:
        if header.replace(".", "", 1).isdecimal():
            return float(header)
        date = parsedate_tz(header)
        return max(mktime_tz(date) - now, 0) if date else 0
    except (ValueError, OverflowError):
        return 0
