"""Why a page is private, from the answer that a request with no credentials gets."""

from sitesearch.model.fetch import NOT_COMPARED, FetchResult
from sitesearch.model.verdict import Action, Reason
from sitesearch.policy import responses

VISITOR = "A visitor with no credentials"
OTHER_TEXT = f"{VISITOR} gets another text, or only a part of this one."
_BROWSER_FAILED = ("It kept the browser busy", "The browser failed")
_INSTEAD = {
    Reason.LOGIN_FORM: "gets a login form",
    Reason.SOFT_404: 'gets a "not found" page',
    Reason.NOINDEX: "gets it with noindex",
}


def is_inconclusive(result: FetchResult) -> bool:
    """Whether the server or the crawler failed, which says nothing about who gets the page."""
    verdict, status = result.verdict, result.status
    if verdict.reason is Reason.NEEDS_JAVASCRIPT:
        return verdict.evidence.startswith(_BROWSER_FAILED)
    if verdict.reason is Reason.FETCH_FAILED:
        return status in responses.TRANSIENT or not 400 <= status < 500
    return verdict.reason is Reason.COMPONENT_ERROR


def why_withheld(anonymous: FetchResult) -> str:
    """Say what the anonymous request got in the place of a page, or return "" if it got one."""
    verdict = anonymous.verdict
    if verdict.action is Action.INDEX:
        return ""
    if is_inconclusive(anonymous):
        return f"{NOT_COMPARED}, because that request failed. {verdict.evidence}"
    if verdict.target:
        return f"{VISITOR} is redirected to {verdict.target.partition('?')[0]}."
    if verdict.reason in _INSTEAD:
        return f"{VISITOR} {_INSTEAD[verdict.reason]}."
    if anonymous.status >= 400:
        return f"{VISITOR} gets {responses.describe(anonymous.status)}."
    return f"{VISITOR} does not get its text. {verdict.evidence}"
