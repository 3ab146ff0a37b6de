"""Decides which pages go through the browser, and puts what it shows in their results."""

from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestRejected
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.routes import RouteLinks
from sitesearch.crawl.soft_404 import Soft404Check
from sitesearch.extract.packing import unpack_page
from sitesearch.extract.sniff import ContentKind
from sitesearch.model.address import without_route
from sitesearch.model.fetch import FetchResult, PackedContent, ParseData, Validators
from sitesearch.model.verdict import Reason, Verdict
from sitesearch.policy import responses

if TYPE_CHECKING:
    from sitesearch.crawl.browser.render import Render
    from sitesearch.crawl.browser.renderer import Renderer

_NOT_RENDERED = responses.needs_javascript(
    "It is an empty shell that scripts would fill, and render or render_never turns the browser "
    "off for it."
)


class PageRendering(Component):
    """Nothing of the browser is imported until a page needs it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.route_links = RouteLinks()
        self.soft_404 = Soft404Check(crawler, lambda: self._renderer)

    async def render_if_needed(
        self, response: Response, entry: FrontierEntry, result: FetchResult
    ) -> str:
        """Return the address that a script redirects to, or "". Raises RequestRejected."""
        raw, content, is_route = result.parse_data, result.content, "#" in entry.url
        # A page that is found unchanged needed no browser when it was read.
        is_wanted = entry.store or entry.answers is not None
        if not (raw and content and is_wanted) or raw.refresh or entry.feed_html:
            return ""
        mode = self.context.url_filter.rules.render_mode(entry.url)
        is_needed = result.kind == ContentKind.HTML and (raw.shell or mode == "always")
        if not (is_needed or _has_routes(raw, entry.url, response)):
            if is_route:
                result.validators, result.content = Validators(), None
                raise RequestRejected(responses.not_a_route(without_route(entry.url)))
            return ""
        if mode == "never" and not is_route and _has_any_text(raw, content):
            return ""
        # The response does not tell whether such a page has changed, nor is it the page's content.
        result.validators, result.content = Validators(), None
        if mode == "never":
            raise RequestRejected(_NOT_RENDERED)
        self.route_links.note_rendered(entry.url)
        try:
            return await self._render(response, entry, result, raw)
        except RequestRejected as rejection:
            if is_needed or is_route or rejection.verdict.reason is not Reason.NEEDS_JAVASCRIPT:
                raise
            result.parse_data, result.content = raw, content  # it has text without a browser
            return ""

    async def _render(
        self, response: Response, entry: FrontierEntry, result: FetchResult, raw: ParseData
    ) -> str:
        from sitesearch.crawl.browser.render import ScriptRedirect
        from sitesearch.crawl.browser.render_check import check_render
        from sitesearch.crawl.downloadermiddlewares.cookies import keep_script_cookies

        render = await self._renderer.render(response, entry)
        shown, verdict = render.result, check_render(self.context, render, entry.record)
        if not isinstance(shown, ScriptRedirect):
            # A script cannot take back what the page has told crawlers, and an app whose data is
            # down may call its error page noindex.
            added = () if verdict and render.problems.outages else shown.parse_data.robots
            robots = tuple(dict.fromkeys([*raw.robots, *added]))
            # Links count even where the text does not, as on a page that is only a menu.
            result.parse_data = replace(shown.parse_data, robots=robots, refresh="")
        if verdict := await self._missing_page(render, entry.url, verdict) or verdict:
            raise RequestRejected(verdict)
        if isinstance(shown, ScriptRedirect):
            keep_script_cookies(entry, shown.location, shown.cookies)
            return shown.location
        result.content = shown.content
        return ""

    async def _missing_page(
        self, render: "Render", url: str, doubt: Verdict | None
    ) -> Verdict | None:
        """Return the verdict on a render that shows no page at this URL, with what it did not get.

        `doubt` is the verdict of `check_render`, which takes an app's empty view for a failure.
        """
        from sitesearch.crawl.browser.render import Snapshot

        shown, problems = render.result, render.problems
        if not isinstance(shown, Snapshot) or (doubt and (problems.outages or problems.incomplete)):
            return None
        verdict = None
        if shown.parse_data.soft_error == "not-found":
            verdict = responses.SOFT_ERRORS["not-found"]
        elif "#" in url and not shown.parse_data.soft_error:
            verdict = await self.soft_404.check_route(shown.page)
        # An app that is broken shows the same for every route, and that removes none of them.
        if verdict is None or (doubt and verdict.reason is Reason.REDIRECT):
            return None
        return replace(verdict, evidence=f"{verdict.evidence} {problems}".strip())

    @cached_property
    def _renderer(self) -> "Renderer":
        from sitesearch.crawl.browser.renderer import Renderer

        return Renderer(self.crawler)


def _has_routes(raw: ParseData, url: str, response: Response) -> bool:
    """Whether a page that has text of its own is also an app with routes."""
    if "#" not in url and f"{url}#" not in "".join(raw.links):
        return False
    from sitesearch.extract.html.app_shell import has_router

    return has_router(response.body)


def _has_any_text(parse_data: ParseData, content: PackedContent) -> bool:
    from sitesearch.extract.html.app_shell import is_placeholder

    blocks = unpack_page(content.page).blocks
    return not parse_data.empty and not (blocks and all(is_placeholder(b.text) for b in blocks))
