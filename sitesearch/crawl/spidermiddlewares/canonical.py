"""Notes a page's canonical link, and has its target fetched."""

from scrapy.http import Response

from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.http.headers import header_values
from sitesearch.crawl.spidermiddlewares.base import PageMiddleware
from sitesearch.model.fetch import FetchResult
from sitesearch.model.verdict import Action
from sitesearch.policy.directives import header_canonical


class CanonicalMiddleware(PageMiddleware):
    """The link is only a hint, so the page is stored whole.

    `policy.deduplication` decides whether it gives way to the target, once the site is known.
    """

    def process_page(self, response: Response, entry: FrontierEntry, page: FetchResult) -> None:
        # The routes of an app all have the canonical link of their one document.
        if page.parse_data is None or page.verdict.action is not Action.INDEX or "#" in page.url:
            return
        in_header = header_values(response, "Link")
        target = page.parse_data.canonical or header_canonical(page.url, in_header)
        if not target or target == page.url:
            return
        page.canonical = target
        context, record = self.context, entry.record
        # A run of some pages has no need to fetch a target that it knew of already.
        is_news = context.full or record is None or record.canonical != target
        if is_news and entry.store and "links" in context.settings.sources:
            context.frontier.add_link(FrontierEntry(target, page.url, entry.depth, entry.chain + 1))
