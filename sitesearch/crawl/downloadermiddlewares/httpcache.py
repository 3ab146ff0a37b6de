"""Scrapy's HTTP cache, kept away from what must be fresh or secret."""

from typing import TYPE_CHECKING, Self, cast

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import httpcache
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response

from sitesearch.crawl.exceptions import RequestRejected
from sitesearch.crawl.frontier.entry import Identity, Purpose, entry_of, identity_of, purpose_of
from sitesearch.crawl.http.headers import body_digest, crawler_directives
from sitesearch.policy import responses

if TYPE_CHECKING:
    from sitesearch.crawl.spiders.base import BaseSpider

_NOT_CACHED = responses.failure("It is not in the HTTP cache, and HTTPCACHE_IGNORE_MISSING is set.")


class HttpCacheMiddleware(httpcache.HttpCacheMiddleware):
    """Serves full crawls only, since other runs exist to see what has changed.

    robots.txt is always fetched, and so is a page that is about to be removed, or that is compared
    with what an anonymous request gets. Errors are not
    kept, or a retry would get the same one. Nor are redirects, since a page may send the crawler
    away for a cookie and then let it in.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = cast("BaseSpider", crawler.spider).crawl_context
        if not (crawler.settings.getbool("HTTPCACHE_ENABLED") and context.full):
            raise NotConfigured
        if context.credentials.has_login:
            raise NotConfigured(
                "HTTPCACHE_ENABLED is ignored for a site with credentials, since the cache would "
                "give its private pages to a crawl that has none."
            )
        return super().from_crawler(crawler)

    def process_request(
        self, request: Request, spider: Spider | None = None
    ) -> Request | Response | None:
        entry = entry_of(request)
        is_special = entry and (entry.is_recheck or entry.is_side_fetch)
        is_member = identity_of(request) is Identity.MEMBER
        if purpose_of(request) is Purpose.ROBOTS or is_special or not is_member:
            request.meta["dont_cache"] = True
        try:
            cached = super().process_request(request)
        except IgnoreRequest:
            raise RequestRejected(_NOT_CACHED) from None
        return None if isinstance(cached, Response) and _is_outdated(cached, request) else cached

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        is_lasting = response.status < 300 or response.status in (404, 410)
        if "feed" in response.flags or not is_lasting:
            return response
        return super().process_response(request, response)


def _is_outdated(cached: Response, request: Request) -> bool:
    """Whether a later run, such as one for a ping, has found the page changed or taken down."""
    entry = entry_of(request)
    record = entry and entry.record
    if not (record and record.eligible_at) or record.checked_at <= request.meta.get(
        "cache_timestamp", 0
    ):
        return False
    if record.status != cached.status:
        return True
    return record.body_digest not in (
        "",
        body_digest(cached, crawler_directives(cached, record.url)),
    )
