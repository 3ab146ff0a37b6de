"""Telling the answers of a session that works from those of one that has ended."""

import re

from msgspec import Struct

from sitesearch.model import address
from sitesearch.model.fetch import FetchResult, PageRecord, ParseData
from sitesearch.model.site import Site
from sitesearch.model.verdict import Action, Reason
from sitesearch.policy import privacy
from sitesearch.policy.actions import is_login_address, is_logout_address

_ENDED_STATUSES = (401, 419, 440)  # the last two are Laravel's and Microsoft's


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
    if not (earlier := stored and stored.comparison):
        return result.status == 403
    return (
        content is not None
        and content.soft_error_hash == earlier.anonymous_text_hash
        and content.digest != earlier.member_digest
    )


def _offers_logout(data: ParseData | None) -> bool:
    return data is not None and (bool(data.action_links) or any(map(is_logout_address, data.links)))
