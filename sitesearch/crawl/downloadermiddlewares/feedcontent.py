"""Answers the request for a page with the full text that a feed carries for it."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import entry_of


class FeedContentMiddleware(Component):
    """For a site with `feed_content`. The page then passes the components that any other does."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.context.settings.feed_content:
            raise NotConfigured

    def process_request(self, request: Request) -> Response | None:
        if (entry := entry_of(request)) is None or not entry.feed_html:
            return None
        return HtmlResponse(
            request.url,
            headers={"Content-Type": "text/html; charset=utf-8"},
            body=entry.feed_html.encode(errors="replace"),
            flags=["feed"],
            request=request,
        )
