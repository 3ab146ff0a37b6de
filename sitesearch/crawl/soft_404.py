"""Recognise a "not found" page in any language, by the site's answer to a made-up address."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestRejected
from sitesearch.crawl.frontier.entry import FrontierEntry, Purpose
from sitesearch.crawl.http.downloads import download, download_following_redirects
from sitesearch.crawl.http.headers import header
from sitesearch.extract.packing import unpack_page
from sitesearch.extract.sniff import ContentKind, sniff_content_kind
from sitesearch.model import address
from sitesearch.model.errors import Unreadable
from sitesearch.model.fetch import PackedContent
from sitesearch.model.page import Page
from sitesearch.model.verdict import Verdict
from sitesearch.policy import responses
from sitesearch.policy.catch_all import is_the_same, made_up_name, may_be_a_notice

if TYPE_CHECKING:
    from sitesearch.crawl.browser.renderer import Renderer

_MAX_PACKED_NOTICE = 1500  # bytes; a larger page is not even unpacked


class Soft404Check(Component):
    """Compares pages with the answer to one made-up address, or to one made-up route of their app.

    That is asked for once in a run, and only when a page needs it.
    """

    def __init__(self, crawler: Crawler, renderer: Callable[[], "Renderer"]) -> None:
        super().__init__(crawler)
        self._renderer, self._name = renderer, made_up_name()
        self._answers: dict[str, asyncio.Future[Page | None]] = {}
        # For each small text that has not been compared, the first page that showed it, or None
        # once a second one has.
        self._first_with_text: dict[str, FrontierEntry | None] = {}

    async def check_page(self, entry: FrontierEntry, content: PackedContent) -> Verdict | None:
        """Return the verdict on a short page that the site also gives for any other address."""
        url_filter = self.context.url_filter
        if len(content.page) > _MAX_PACKED_NOTICE or entry.is_start or entry.feed_html:
            return None
        # The probe is in the start folder. Deeper down, a site may ignore the end of an address.
        home = address.split(entry.url)[0] + address.split(url_filter.scope.root)[1]
        page = unpack_page(content.page)
        if "#" in page.url or not may_be_a_notice(page, is_repeated=True):
            return None
        text, first = content.soft_error_hash, None
        if not may_be_a_notice(page):
            own = FrontierEntry(
                entry.url,
                entry.found_on,
                entry.depth,
                follow=False,
                store=entry.store,
                is_recheck=True,
            )
            first = self._first_with_text.setdefault(text, own)
            if first and first.url == entry.url:
                return None
            self._first_with_text[text] = None
        if url_filter.check_site(home + self._name):
            return None
        # Copies of the home page are duplicates, and a notice that it shows too is an outage.
        verdict = await self._compare(page, home, if_like_home=None)
        if verdict and first:  # it has passed for a page, so it is read again
            self.context.frontier.add_first(first)
            first.stored_parse_data = None
        return verdict

    async def check_route(self, page: Page) -> Verdict | None:
        """Return the verdict on a route that shows what any other route would."""
        document, _, route = page.url.partition("#")
        home = f"{document}#{route.partition('/')[0]}/"
        return await self._compare(page, home, if_like_home=responses.not_a_route(document))

    async def _compare(self, page: Page, home: str, if_like_home: Verdict | None) -> Verdict | None:
        """Compare a page with a made-up address under `home`, and then with `home` itself."""
        if not is_the_same(page, await self._answer(home + self._name)):
            return None
        if (home_page := await self._answer(home)) is None:
            return None
        return if_like_home if is_the_same(page, home_page) else responses.LIKE_ANY_ADDRESS

    async def _answer(self, url: str) -> Page | None:
        if url not in self._answers:
            self._answers[url] = asyncio.ensure_future(self._read(url))
        return await asyncio.shield(self._answers[url])

    async def _read(self, url: str) -> Page | None:
        """Return the page that a visitor gets for this URL, or None if there is none.

        The request passes the scheduler by, since the pages that wait for it may fill its queue.
        """
        try:
            response = await self._download(url)
            content_type, body = header(response, "Content-Type"), response.body
            if response.status != 200 or len(body) > self.context.settings.max_page_size:
                return None
            if sniff_content_kind(body, response.url, content_type) is not ContentKind.HTML:
                return None
            raw, content = await self.context.parsers.parse(
                body, url, content_type, ContentKind.HTML
            )
            mode = self.context.url_filter.rules.render_mode(url)
            if mode == "never" or not (raw.shell or mode == "always" or "#" in url):
                return unpack_page(content.page)
            return await self._render(response, url)
        except (RequestRejected, Unreadable):
            return None

    async def _download(self, url: str) -> Response:
        if not url.endswith(self._name):
            return await download_following_redirects(self, url, Purpose.FOUND_SEED)
        # Where a made-up address redirects to is a real page, as often as not.
        meta = {"fetch_purpose": Purpose.FOUND_SEED, "verbatim_url": True}
        return await download(self, Request(url, meta=meta))

    async def _render(self, response: Response, url: str) -> Page | None:
        from sitesearch.crawl.browser.render import Snapshot

        render = await self._renderer().render(response, FrontierEntry(url))
        is_whole = not (render.problems.outages or render.problems.incomplete)
        return render.result.page if is_whole and isinstance(render.result, Snapshot) else None
