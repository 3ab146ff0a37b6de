"""Turns a response into a visit: its status, its redirect, or what a worker reads in it."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.fetching import header, headers, last_modified_of, location_of
from sitesearch.crawl.session import Session
from sitesearch.crawl.visit import Lead, Refused, Visit
from sitesearch.extract.packing import digest, unpack_page
from sitesearch.extract.sniff import ContentKind, kind_of
from sitesearch.model import address
from sitesearch.model.errors import Unreadable
from sitesearch.model.fetch import PackedContent, ParseData, Validators
from sitesearch.policy import responses
from sitesearch.policy.directives import header_canonical

if TYPE_CHECKING:
    from sitesearch.crawl.browser.renderer import Renderer

_NOT_RENDERED = responses.needs_javascript(
    "It is an empty shell that scripts would fill, and render or render_never turns the browser "
    "off for it."
)


class Reception:
    def __init__(self, crawler: Crawler, session: Session) -> None:
        self._crawler, self._session = crawler, session

    async def receive(self, response: Response, lead: Lead) -> Visit:
        visit = Visit(lead, lead.url, status=response.status)
        if location := location_of(response):
            self._redirect(visit, str(response.status), location)
            return visit
        try:
            await self._read(visit, response)
        except Refused as refusal:
            visit.verdict = refusal.verdict
        except Unreadable as error:
            visit.verdict = responses.unreadable(f"It cannot be read: {str(error).rstrip('.')}.")
        if visit.parse_data and visit.parse_data.refresh:
            self._redirect(visit, "by a refresh in the page", visit.parse_data.refresh)
        return visit

    async def _read(self, visit: Visit, response: Response) -> None:
        known, stored = visit.lead.known, visit.lead.parse_data
        if response.status == 304 and known and stored:
            visit.parse_data = stored
            visit.validators = Validators(
                known.etag, known.last_modified, known.body_digest, known.extraction_hash
            )
        else:
            await self._read_body(visit, response)
        parse_data, content = visit.parse_data, visit.content
        # A page that is found unchanged needed no browser when it was read.
        if visit.kind is not ContentKind.HTML or not (parse_data and content and visit.lead.record):
            return
        mode = self._session.gate.rules.render_mode(visit.url)
        if parse_data.refresh or not (parse_data.shell or mode == "always"):
            return
        if mode == "never" and _has_any_text(parse_data, content):
            return
        # The response does not tell whether such a page has changed, nor is it the page's content.
        visit.validators, visit.content = Validators(), None
        if mode == "never":
            raise Refused(_NOT_RENDERED)
        await self._render(visit, response, parse_data)

    async def _render(self, visit: Visit, response: Response, raw: ParseData) -> None:
        from sitesearch.crawl.browser.acceptance import objection
        from sitesearch.crawl.browser.outcome import Departure

        lead, render = visit.lead, await self._renderer.render(response, visit.lead)
        result, verdict = render.result, objection(self._session, render, lead.known)
        if not isinstance(result, Departure):
            # A script cannot take back what the page has told crawlers, and an app whose data is
            # down may call its error page noindex.
            added = () if verdict and render.troubles.outages else result.parse_data.robots
            robots = tuple(dict.fromkeys([*raw.robots, *added]))
            # Links count even where the text does not, as on a page that is only a menu.
            visit.parse_data = msgspec.structs.replace(result.parse_data, robots=robots, refresh="")
        if verdict:
            raise Refused(verdict)
        if isinstance(result, Departure):
            pairs = (cookie.partition("=") for cookie in result.cookies.split("; ") if cookie)
            lead.cookies.update({name: value for name, _, value in pairs})
            self._redirect(visit, "by a script in the page", result.location)
        else:
            visit.content = result.content

    @cached_property
    def _renderer(self) -> "Renderer":
        from sitesearch.crawl.browser.renderer import Renderer

        return Renderer(self._crawler)

    async def _read_body(self, visit: Visit, response: Response) -> None:
        session, lead, content_type = self._session, visit.lead, header(response, "Content-Type")
        kind = self._kind(visit, response, content_type)
        directives = headers(response, "X-Robots-Tag")
        if canonical := header_canonical(visit.url, headers(response, "Link")):
            directives.append(canonical)
        validators = Validators(
            etag=header(response, "ETag"),
            last_modified=last_modified_of(response),
            body_digest=digest(repr((content_type, directives)).encode(), response.body),
            extraction_hash=session.extraction_hash,
        )
        if lead.known and lead.parse_data and lead.known.body_digest == validators.body_digest:
            visit.parse_data = lead.parse_data
        else:
            parse_data, visit.content = await session.readers.read(
                response.body, visit.url, content_type, kind
            )
            visit.parse_data = msgspec.structs.replace(
                parse_data, directed_by_headers=bool(directives)
            )
        visit.validators = validators

    def _kind(self, visit: Visit, response: Response, content_type: str) -> ContentKind:
        if verdict := responses.status_verdict(response.status):
            raise Refused(verdict)
        if not response.body or response.body.isspace():
            raise Refused(responses.BLANK)
        kind = visit.kind = kind_of(response.body, visit.url, content_type)
        if kind in (ContentKind.SITEMAP, ContentKind.FEED):
            raise Refused(responses.unsupported(f"a {kind}"))
        if kind is ContentKind.UNSUPPORTED:
            raise Refused(responses.unsupported(content_type[:100] or "of no known type"))
        limit = self._session.settings.max_page_size
        if kind is ContentKind.HTML and len(response.body) > limit:
            raise Refused(responses.too_large("max_page_size", limit))
        return kind

    def _redirect(self, visit: Visit, how: str, location: str) -> None:
        """Give this address its verdict, and go on to the next unless the crawl has met it."""
        session, lead = self._session, visit.lead
        target, via = address.normalise(location) or location, (*lead.via, lead.url)
        # A page may send us away once, for a cookie, and then let us in.
        if via.count(target) > 1 or len(via) > session.settings.max_redirects:
            visit.verdict = responses.endless_redirect([*via, target])
            return
        visit.verdict = responses.redirect(how, target)
        fresh = not lead.record or session.frontier.claim(target)
        bounce = lead.cookies and visit.status in responses.TEMPORARY_REDIRECTS
        if fresh or lead.start or target in via or bounce:
            visit.redirected = True
            session.frontier.lead_with(
                replace(
                    lead,
                    url=target,
                    location=location,
                    found_on=lead.url,
                    via=via,
                    displaces=lead.displaces or bool(lead.known and lead.known.eligible),
                    known=None,
                    parse_data=None,
                )
            )


def _has_any_text(parse_data: ParseData, content: PackedContent) -> bool:
    from sitesearch.extract.html.shell import is_placeholder

    blocks = unpack_page(content.page).blocks
    return not parse_data.empty and not (blocks and all(is_placeholder(b.text) for b in blocks))
