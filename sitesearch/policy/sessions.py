"""Telling the answers of a session that works from those of one that has ended."""

import re

from msgspec import Struct

from sitesearch.model import address
from sitesearch.model.fetch import NOT_COMPARED, FetchResult, PageRecord, ParseData
from sitesearch.model.site import Site
from sitesearch.model.verdict import Action, Reason
from sitesearch.policy import privacy
from sitesearch.policy.actions import is_login_address, is_logout_address

_ENDED_STATUSES = (401, 419, 440)  # the last two are Laravel's and Microsoft's
_ADMINISTRATION = re.compile(r"(?i)/([a-z]+[-_])?(admin(istrator|istration)?|backend)(?![\w-])")
_SAYS_REFUSED = re.compile(r"(?i)(fail(ed|ure)?|error|invalid|incorrect|denied)(=(1|true))?(&|$)")


class Outline(Struct, frozen=True):
    """What stays the same in a page's answers to one reader, however its text changes."""

    status: int
    reason: Reason
    target: str
    offers_logout: bool
    title: str  # without its digits, which may count messages

    @property
    def is_page(self) -> bool:
        return self.reason in (Reason.INDEXED, Reason.NOINDEX)


def outline(result: FetchResult) -> Outline:
    verdict, offers_logout = result.verdict, _offers_logout(result.parse_data)
    title = re.sub(r"[\d()\s]+", "", result.content.title) if result.content else ""
    target = verdict.target.partition("?")[0]
    return Outline(result.status, verdict.reason, target, offers_logout, title)


def summary(result: FetchResult) -> str:
    """A string that two answers share if they are the same refusal, or have the same text."""
    return privacy.why_withheld(result) or (
        result.content.soft_error_hash if result.content else ""
    )


def is_for_administrators(url: str) -> bool:
    """Whether the address is one that turns away an ordinary account too."""
    return bool(_ADMINISTRATION.search(address.split(url)[1].partition("?")[0]))


def says_refused(landing: str) -> bool:
    """Whether the address that a login leads to reports a refusal, as /?login=failed does."""
    return bool(_SAYS_REFUSED.search(landing.partition("?")[2]))


def may_be_gone(result: FetchResult, site: Site) -> bool:
    """Whether the answer is one that a deleted or moved page gives."""
    if result.verdict.target:
        return not asks_to_log_in(result, site)
    return result.verdict.reason in (Reason.GONE, Reason.SOFT_404)


def asks_to_log_in(result: FetchResult, site: Site) -> bool:
    """Whether the answer is a 401, a login form, or a redirect to a login page."""
    target = result.verdict.target
    if result.status in _ENDED_STATUSES or result.verdict.reason is Reason.LOGIN_FORM:
        return not is_login_address(result.url)
    if not target or is_login_address(result.url):
        return False
    if login := site.login:
        origin, path = address.split(target.partition("?")[0])
        is_form = path != "/" and origin + path == login.url.partition("?")[0]
        if is_form or origin in login.hosts:
            return True
    return is_login_address(target)


def has_lost_access(
    result: FetchResult, record: PageRecord | None, stored: ParseData | None, site: Site
) -> bool:
    """Whether a stored page now answers the crawler as it would answer a logged-out one."""
    if not (record and record.eligible):
        return False
    content = result.content if result.verdict.action is Action.INDEX else None
    if content and stored and _offers_logout(stored) and not _offers_logout(result.parse_data):
        return True
    if not record.private_reason:
        return False
    if asks_to_log_in(result, site) or privacy.why_withheld(result) == record.private_reason:
        return True
    earlier = stored and stored.comparison
    return bool(
        earlier
        and content
        and content.soft_error_hash == earlier.anonymous_text_hash
        and content.digest != earlier.member_digest
    )


def is_uncompared(record: PageRecord | None) -> bool:
    """Whether the page is stored, and nothing is known of what visitors get for it."""
    return bool(record and record.eligible and record.private_reason.startswith(NOT_COMPARED))


def is_lost_or_replaced(result: FetchResult, record: PageRecord) -> bool:
    """Whether the answer would remove the stored page, or put another page in its place."""
    if result.verdict.action is not Action.INDEX:
        return result.verdict.action is not Action.SKIP
    return result.content is not None and result.content.title != record.title


def _offers_logout(data: ParseData | None) -> bool:
    return data is not None and (bool(data.action_links) or any(map(is_logout_address, data.links)))
