"""Sending the requests of a login, which no component of a user's sees and no log names."""

from collections.abc import Mapping

from scrapy import Request
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled, RequestRejected
from sitesearch.crawl.frontier.entry import Identity, Purpose
from sitesearch.crawl.http.downloads import is_not_a_filter
from sitesearch.crawl.internals import engine
from sitesearch.crawl.login.errors import LoginFailed, shown


async def send(
    component: Component,
    url: str,
    *,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: bytes = b"",
) -> Response:
    """Return one response. Raises LoginFailed if there is none, or RequestCancelled."""
    if component.result.halted.is_set():  # as it is once an attempt has been refused
        raise RequestCancelled
    meta = {
        "fetch_purpose": Purpose.LOGIN,
        "identity": Identity.LOGGED_OUT,
        "verbatim_url": True,
        "dont_retry": method != "GET",  # each would count as an attempt to log in
    }
    request = Request(url, method=method, headers=headers, body=body, meta=meta)
    try:
        response = await engine.download_through(component.crawler, request, is_not_a_filter)
    except RequestRejected as rejection:
        raise LoginFailed(
            f"The login at {shown(url)} failed. {rejection.verdict.evidence}"
        ) from None
    component.result.site_answered = True
    return response
