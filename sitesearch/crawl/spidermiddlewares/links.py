"""Puts a page's links in the frontier."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from sitesearch.crawl.frontier.entry import ENTRY_KEY, FrontierEntry, entry_of
from sitesearch.crawl.spidermiddlewares.base import PageMiddleware
from sitesearch.model.fetch import FetchResult


class LinksMiddleware(PageMiddleware):
    """Links go to the frontier as URLs, since a `Request` for each would cost more than the parse.

    A `Request` that a user's spider yields is marked with its depth and the page that it came
    from. The scheduler then puts it in the frontier, before the page's plain links.
    """

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        entry = entry_of(response)
        async for output in result:
            if isinstance(output, Request) and entry:
                if not (entry.follow and entry.result and entry.result.follow):
                    continue
                output.meta.pop(ENTRY_KEY, None)  # it may have been copied from the response
                output.meta.update(found_on=entry.url, depth=entry.depth + 1)
            yield output
        if entry and entry.result:
            self.process_page(response, entry, entry.result)

    def process_page(self, response: Response, entry: FrontierEntry, page: FetchResult) -> None:
        context, frontier = self.context, self.context.frontier
        wanted = context.full and entry.store and "links" in context.settings.sources
        if not (wanted and entry.follow and page.follow and page.parse_data):
            return
        known = page.content or entry.record
        fingerprint = known.fingerprint if known else ""
        route_links = self.spider.response_parser.route_links
        links = route_links.to_follow(page.url, frontier.unseen(page.parse_data.links))
        for url, chain in frontier.traps.record_page(page.url, entry.chain, fingerprint, links):
            frontier.add_link(FrontierEntry(url, page.url, entry.depth + 1, chain))
