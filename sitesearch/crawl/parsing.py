"""Turns a response into a fetch result: from its status, or from one parse in a worker process."""

from dataclasses import replace

import msgspec
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestRejected
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.http.headers import (
    body_digest,
    crawler_directives,
    header,
    last_modified_of,
    linked_pages,
    location_of,
)
from sitesearch.crawl.rendering import PageRendering
from sitesearch.extract.sniff import ContentKind, sniff_content_kind
from sitesearch.model import address
from sitesearch.model.errors import Unreadable
from sitesearch.model.fetch import FetchResult, Validators
from sitesearch.model.verdict import INDEXED, Action, Reason, Verdict
from sitesearch.policy import responses


class ResponseParser(Component):
    """Each method leaves its findings in `entry.result`."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._rendering = PageRendering(crawler)
        self.route_links = self._rendering.route_links

    def is_page(self, response: Response, entry: FrontierEntry) -> bool:
        """Whether the response has a page or a file to parse. If not, the entry gets its result.

        A redirect also puts its target in the frontier.
        """
        result = entry.set_result(INDEXED, 0 if entry.feed_html else response.status)
        record, stored = entry.record, entry.stored_parse_data
        if location := location_of(response):
            # A browser takes the route along to the new address.
            location += address.route_of(entry.url)
            self._redirect(entry, result, str(response.status), location)
        elif response.status == 304 and record and stored:
            result.parse_data = stored
            result.validators = Validators(
                record.etag, record.last_modified, record.body_digest, record.extraction_hash
            )
            result.verdict = responses.SOFT_ERRORS.get(stored.soft_error, INDEXED)
            self._follow_refresh(entry, result)
        elif verdict := self._unreadable(response, result):
            result.verdict = verdict
        else:
            return True
        return False

    async def parse(self, response: Response, entry: FrontierEntry) -> bool:
        """Extract a page's content, links and directives, once, in a browser if it needs one.

        Returns whether that gave new content to index.
        """
        if not entry.is_page or entry.is_parsed or (result := entry.result) is None:
            return False
        entry.is_parsed = True
        try:
            await self._extract(response, entry, result)
            if location := await self._rendering.render_if_needed(response, entry, result):
                self._redirect(entry, result, "by a script in the page", location)
        except RequestRejected as rejection:
            result.verdict = verdict = rejection.verdict
            if verdict.reason is Reason.REDIRECT and verdict.target:
                self._go_on(entry, result, verdict.target)
        except Unreadable as error:
            result.verdict = responses.unreadable(f"It cannot be read: {str(error).rstrip('.')}.")
        if result.parse_data and (more := linked_pages(response, entry.url)):
            on_host = filter(self.context.url_filter.scope.on_host, more)
            links = tuple(dict.fromkeys([*result.parse_data.links, *on_host]))
            result.parse_data = msgspec.structs.replace(result.parse_data, links=links)
        if entry.feed_html and (result.parse_data is None or result.parse_data.empty):
            # The feed's copy is of no use, so the page itself is fetched.
            self.context.frontier.add_first(FrontierEntry(entry.url, entry.found_on, entry.depth))
            entry.store, result.content = False, None
        self._follow_refresh(entry, result)
        self.spider.vet(entry, result)
        await self._check_soft_error(entry, result)
        return result.is_indexable

    def _unreadable(self, response: Response, result: FetchResult) -> Verdict | None:
        if verdict := responses.status_verdict(response.status):
            return verdict
        if not response.body or response.body.isspace():
            return responses.EMPTY_RESPONSE
        content_type = header(response, "Content-Type")
        kind = result.kind = sniff_content_kind(
            response.body, address.without_route(result.url), content_type
        )
        if kind in (ContentKind.SITEMAP, ContentKind.FEED):
            return responses.unsupported(f"a {kind}")
        if kind is ContentKind.UNSUPPORTED:
            return responses.unsupported(content_type[:100] or "of no known type")
        limit = self.context.settings.max_page_size
        if kind is ContentKind.HTML and len(response.body) > limit:
            return responses.too_large("max_page_size", limit)
        return None

    async def _extract(self, response: Response, entry: FrontierEntry, result: FetchResult) -> None:
        directives = crawler_directives(response, entry.url)
        validators = Validators(
            etag=header(response, "ETag"),
            last_modified=last_modified_of(response),
            body_digest=body_digest(response, directives + linked_pages(response, entry.url)),
            extraction_hash=self.context.extraction_hash,
        )
        record, stored = entry.record, entry.stored_parse_data
        if record and stored and record.body_digest == validators.body_digest:
            result.parse_data = stored
        else:
            parse_data, result.content = await self.context.parsers.parse(
                response.body,
                entry.url,
                header(response, "Content-Type"),
                ContentKind(result.kind),
                header(response, "Content-Disposition"),
            )
            result.parse_data = msgspec.structs.replace(
                parse_data, directed_by_headers=bool(directives)
            )
        result.validators = validators

    async def _check_soft_error(self, entry: FrontierEntry, result: FetchResult) -> None:
        """Reject a "not found" page or a login form. Its links are still followed."""
        parse_data, content = result.parse_data, result.content
        if parse_data is None or result.verdict.action is not Action.INDEX:
            return
        if parse_data.soft_error:
            result.verdict = responses.SOFT_ERRORS[parse_data.soft_error]
        elif content is None or result.kind != ContentKind.HTML or parse_data.empty:
            return
        elif verdict := await self._rendering.soft_404.check_page(entry, content):
            # This is stored, so that an unchanged page needs no second comparison.
            result.parse_data = msgspec.structs.replace(parse_data, soft_error="not-found")
            result.verdict = verdict

    def _follow_refresh(self, entry: FrontierEntry, result: FetchResult) -> None:
        if result.parse_data and result.parse_data.refresh:
            self._redirect(
                entry, result, "by a refresh or a stub in the page", result.parse_data.refresh
            )

    def _redirect(self, entry: FrontierEntry, result: FetchResult, how: str, location: str) -> None:
        """Give this URL its verdict, and go on to the next."""
        target, via = address.normalise_page(location) or location, (*entry.via, entry.url)
        # A page may send us away once, for a cookie, and then let us in.
        if via.count(target) > 1 or len(via) > self.context.settings.max_redirects:
            result.verdict = responses.endless_redirect([*via, target])
            return
        result.verdict = responses.redirect(how, target)
        self._go_on(entry, result, location)

    def _go_on(self, entry: FrontierEntry, result: FetchResult, location: str) -> None:
        """Fetch the target of the URL's verdict next, unless the crawl has seen it."""
        frontier, request = self.context.frontier, entry.request
        target, via = result.verdict.target, (*entry.via, entry.url)
        if request and request.meta.get("dont_redirect"):
            return
        if request and request.method != "GET" and result.status not in (307, 308):
            request = request.replace(method="GET", body=b"")
        fresh = frontier.mark_seen(target) if entry.store else entry.follow
        cookie_bounce = entry.cookies and result.status in responses.TEMPORARY_REDIRECTS
        has_callback = request and request.callback
        if fresh or entry.is_start or target in via or cookie_bounce or has_callback:
            next_hop = replace(
                entry,
                url=target,
                location=location,
                found_on=entry.url,
                via=via,
                request=request,
                displaces=entry.displaces or bool(entry.record and entry.record.eligible),
                feed_html="",
                record=None,
                stored_parse_data=None,
                result=None,
                is_page=False,
                is_parsed=False,
            )
            entry.redirected = True
            frontier.add_first(next_hop)
