"""What a response's status and type mean for its page."""

from collections.abc import Sequence
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus

from sitesearch.model.site import MEGABYTE
from sitesearch.model.verdict import Action, Reason, Verdict

TEMPORARY_REDIRECTS = frozenset({302, 303, 307})
REDIRECTS = TEMPORARY_REDIRECTS | {301, 308}
OVERLOADED = frozenset({429, 503})
TRANSIENT = OVERLOADED | {408, 500, 502, 504, 520, 521, 522, 523, 524}

EMPTY = Verdict(Action.REMOVE, Reason.EMPTY, "The page has no text to index.")
# A body of no bytes is far more often a crashed script than a page that was emptied on purpose.
BLANK = Verdict(Action.KEEP, Reason.EMPTY, "The server sent an empty response.")


def status_verdict(status: int) -> Verdict | None:
    """None when the response has a page to read."""
    if 200 <= status < 300:
        return None
    evidence = f"The server answered {describe(status)}."
    if status in (404, 410):
        return Verdict(Action.REMOVE, Reason.GONE, evidence)
    if status in (401, 403):
        return Verdict(Action.REMOVE, Reason.FORBIDDEN, evidence)
    return failure(evidence)


def describe(status: int) -> str:
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)


def failure(evidence: str) -> Verdict:
    return Verdict(Action.KEEP, Reason.FETCH_FAILED, evidence)


def redirect(how: str, target: str) -> Verdict:
    return Verdict(Action.REMOVE, Reason.REDIRECT, f"It redirects ({how}) to {target}.", target)


def endless_redirect(chain: Sequence[str]) -> Verdict:
    route = " > ".join(dict.fromkeys(chain))
    fault = "loop" if len(set(chain)) < len(chain) else "are more than max_redirects allows"
    return Verdict(Action.REMOVE, Reason.REDIRECT, f"Its redirects {fault}: {route}.")


def unsupported(what: str) -> Verdict:
    return Verdict(Action.REMOVE, Reason.UNSUPPORTED_TYPE, f"It is {what}, which is not indexed.")


def unreadable(cause: str) -> Verdict:
    return Verdict(Action.KEEP, Reason.UNREADABLE, cause)


def too_large(key: str, limit: int) -> Verdict:
    size = f"{limit / MEGABYTE:g} MB" if limit >= MEGABYTE else f"{limit} bytes"
    return Verdict(Action.KEEP, Reason.TOO_LARGE, f"It is larger than {key}, {size}.")


def needs_javascript(evidence: str) -> Verdict:
    return Verdict(Action.KEEP, Reason.NEEDS_JAVASCRIPT, evidence)


def dropped(component: str, message: str) -> Verdict:
    detail = f": {message.rstrip('.')}" if message else ""
    return Verdict(Action.REMOVE, Reason.DROPPED, f"{component} dropped it{detail}.")


def component_error(evidence: str) -> Verdict:
    return Verdict(Action.KEEP, Reason.COMPONENT_ERROR, evidence)


def retry_after(header: str, now: float) -> float:
    """The seconds that a Retry-After header asks for, or 0."""
    header = header.strip()
    try:
        if header.replace(".", "", 1).isdecimal():
            return float(header)
        date = parsedate_tz(header)
        return max(mktime_tz(date) - now, 0) if date else 0
    except (ValueError, OverflowError):
        return 0
