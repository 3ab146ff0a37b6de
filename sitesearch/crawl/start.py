"""The start page, by which a run judges whether the site is healthy."""

import asyncio
from typing import Any

from sitesearch.crawl.scheduler import FrontierScheduler
from sitesearch.crawl.session import Session
from sitesearch.crawl.visit import Lead, Visit
from sitesearch.extract.sniff import ContentKind
from sitesearch.model.run import RunStatus
from sitesearch.model.verdict import Reason
from sitesearch.policy import responses

LISTINGS = (ContentKind.SITEMAP, ContentKind.FEED)
_REMEDIES = {
    Reason.GONE: "Check the address.",
    Reason.FORBIDDEN: "Let the crawler in: allow-list what `sitesearch user-agent {url}` prints, "
    "or give it a login with the auth, headers or cookies setting.",
    Reason.ROBOTS_TXT: 'Allow the user agent "SiteSearchBot" in robots.txt.',
    Reason.REDIRECT: "Mend the redirects, or start from another address.",
    Reason.FETCH_FAILED: "Crawl again once the site answers.",
}


async def visit_start(
    session: Session, scheduler: FrontierScheduler, *, record: bool
) -> Visit | None:
    """Fetch the start page to the end of its redirects. A recorded visit counts as evidence."""
    visits: list[Visit] = []
    for url in session.gate.scope.starts:
        outcome: asyncio.Future[Visit] = asyncio.get_running_loop().create_future()
        if record:
            session.frontier.claim(url)
        session.frontier.lead_with(Lead(url, record=record, start=outcome))
        drained = asyncio.ensure_future(scheduler.drained())
        either: list[asyncio.Future[Any]] = [outcome, drained]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            drained.cancel()
        if not outcome.done():
            return None
        visits.append(outcome.result())
        if not (fault := _fault(visits[-1])) or fault is Reason.FETCH_FAILED:
            break
    visit = visits[-1]
    if visit.kind in LISTINGS:
        session.widen_to_host()
    if record:
        session.start, session.start_problem = visit, problem_with(visit)
        if is_unreachable(visit):
            session.halt(RunStatus.FAILED, f"{session.start_problem} Nothing was removed.")
    return visit


def problem_with(visit: Visit) -> str:
    if not (fault := _fault(visit)) or not visit.verdict:
        return ""
    first = (*visit.lead.via, visit.url)[0]
    if fault is Reason.OFF_SITE:
        return (
            f"The start page {first} redirects to {visit.url}, outside the site. If the site "
            "has moved there, crawl that address. If it is a login page, give the crawler a login."
        )
    route = f", which leads to {visit.url}," if visit.lead.via else ""
    remedy = _REMEDIES[fault].format(url=first)
    return f"The start page {first}{route} failed. {visit.verdict.evidence} {remedy}"


def is_unreachable(visit: Visit) -> bool:
    """A 500 may be that page's own. No answer, or an overloaded server, is the whole site's."""
    down = visit.status in responses.TRANSIENT - {500} or not visit.status
    return down and _fault(visit) is Reason.FETCH_FAILED


def _fault(visit: Visit) -> Reason | None:
    if visit.verdict is responses.BLANK:
        return Reason.FETCH_FAILED
    reason = visit.verdict.reason if visit.verdict else None
    return reason if reason in _REMEDIES or reason is Reason.OFF_SITE else None
