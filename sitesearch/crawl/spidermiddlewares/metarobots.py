"""Obeys robots meta tags and X-Robots-Tag."""

from scrapy.http import Response

from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.http.headers import header_values
from sitesearch.crawl.spidermiddlewares.base import PageMiddleware
from sitesearch.model.fetch import FetchResult
from sitesearch.model.verdict import Action, Reason
from sitesearch.policy.directives import read_directives


class MetaRobotsMiddleware(PageMiddleware):
    """`noindex` keeps a page's item from going on, and `nofollow` its links."""

    def process_page(self, response: Response, entry: FrontierEntry, page: FetchResult) -> None:
        if not page.kind and page.parse_data is None:
            return
        tags = page.parse_data.robots if page.parse_data else ()
        agent = self.context.settings.robots_agent
        directives = read_directives(tags, header_values(response, "X-Robots-Tag"), agent)
        page.follow = directives.follow
        # noindex also removes a page that could not be read this time. Unlike a soft error, it is
        # the owner's word, which the guard does not doubt.
        is_soft_error = page.verdict.reason in (Reason.SOFT_404, Reason.LOGIN_FORM)
        if directives.noindex and (
            page.verdict.action in (Action.INDEX, Action.KEEP) or is_soft_error
        ):
            page.verdict = directives.noindex
