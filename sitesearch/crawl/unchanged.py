"""What a crawl does with a page that is known to be unchanged, and so has nothing to parse."""

from functools import cached_property

from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import FrontierEntry, entry_of
from sitesearch.crawl.spidermiddlewares.base import PageMiddleware
from sitesearch.crawl.spidermiddlewares.canonical import CanonicalMiddleware
from sitesearch.crawl.spidermiddlewares.links import LinksMiddleware
from sitesearch.crawl.spidermiddlewares.metarobots import MetaRobotsMiddleware


class UnchangedPages(Component):
    """Calls the spider middlewares directly, which is much faster than through their generators."""

    def take(self, response: Response) -> bool:
        """Deal with the response if it is a 304 that no user's code has to see."""
        context, entry = self.context, entry_of(response)
        if response.status != 304 or not entry or entry.request or entry.answers is not None:
            return False
        # On the usual way, a response also waits until the catalog has caught up.
        if context.has_user_output or self.spider.members or context.buffer.is_behind:
            return False
        self.apply_stored(response, entry)
        self.spider.note_answer(entry)
        context.buffer.add(entry)
        return True

    def apply_stored(self, response: Response, entry: FrontierEntry) -> None:
        """Give the entry its result for a 304, and apply the stored directives and links."""
        self.spider.response_parser.is_page(response, entry)
        for middleware in self._middlewares:
            if middleware and entry.result:
                middleware.process_page(response, entry, entry.result)

    @cached_property
    def _middlewares(self) -> list[PageMiddleware | LinksMiddleware | None]:
        find = self.crawler.get_spider_middleware
        return [find(MetaRobotsMiddleware), find(CanonicalMiddleware), find(LinksMiddleware)]
