"""Downloading what is not a page: robots.txt, sitemaps, feeds and a rendered page's resources."""

import logging
from collections.abc import Mapping

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled, RequestRejected
from sitesearch.crawl.frontier.entry import Purpose, purpose_of
from sitesearch.crawl.http.headers import location_of
from sitesearch.crawl.internals import engine
from sitesearch.policy import responses

logger = logging.getLogger(__name__)

MAX_REDIRECTS = 10


async def download(component: Component, request: Request) -> Response:
    """One response, through the downloader middlewares but past the scheduler and the spider.

    Raises RequestRejected, also for an exception from a user's middleware, or RequestCancelled.
    """
    try:
        return await component.crawler.engine.download_async(request)
    except (RequestRejected, RequestCancelled):
        raise
    except Exception as error:
        if not isinstance(error, IgnoreRequest):
            logger.exception("Error downloading %s", request)
        verdict = component.result.verdict_for(error, request.url)
    if purpose_of(request) is not Purpose.ROBOTS:
        raise RequestRejected(verdict)
    # A middleware that filters pages must not keep the crawl from learning what it may fetch.
    return await engine.download_through(component.crawler, request, is_not_a_filter)


def is_not_a_filter(middleware: type) -> bool:
    """Whether a middleware is sitesearch's or Scrapy's own, or stands in for one of those."""
    return any(
        each.__module__.startswith(("sitesearch.", "scrapy.")) for each in middleware.__mro__
    )


async def download_following_redirects(
    component: Component, url: str, purpose: Purpose, headers: Mapping[str, str] | None = None
) -> Response:
    """The response at the end of the redirects. Each hop passes the middlewares afresh."""
    chain = [url]
    while len(chain) <= MAX_REDIRECTS + 1:
        meta = {"fetch_purpose": purpose, "verbatim_url": True}
        response = await download(component, Request(chain[-1], headers=headers, meta=meta))
        if (location := location_of(response)) is None:
            return response
        chain.append(location)
    raise RequestRejected(responses.endless_redirect(chain))
