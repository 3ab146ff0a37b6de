"""Answers every request that one page makes, and notes what went wrong.

It speaks the DevTools protocol itself. Playwright's routes never see a redirect's next hop, and
add CORS headers that let a page read what a browser would keep from it.
"""

import asyncio
from base64 import b64decode, b64encode
from collections import Counter, defaultdict
from contextlib import nullcontext, suppress
from typing import Any

from playwright.async_api import Error, Page
from scrapy import Request
from scrapy.http import Response

from sitesearch.crawl.browser.admission import Wish
from sitesearch.crawl.browser.outcome import Departure, Troubles
from sitesearch.crawl.browser.resources import Resources, waits_its_turn
from sitesearch.crawl.visit import Abandoned, Refused
from sitesearch.extract.sniff import is_unwanted_address
from sitesearch.model import address
from sitesearch.policy import responses

MAX_REQUESTS = 1000
MAX_VARIANTS = 8  # of one path, with no new text, after which the page is taken to be polling
# The downloader has undone the encodings. The last two would make the browser act on its own.
_NOT_PASSED_ON = frozenset(
    {
        b"content-encoding",
        b"content-length",
        b"transfer-encoding",
        b"content-disposition",
        b"refresh",
    }
)


class Traffic:
    def __init__(self, resources: Resources, document: Response) -> None:
        self._resources, self._document = resources, document
        self._scope, self._site = resources.session.gate.scope, resources.session.settings
        loop = asyncio.get_running_loop()
        self.departure: asyncio.Future[Departure] = loop.create_future()
        self.troubles = Troubles()
        self.loads = 0  # how often the page itself was asked for
        self.awaited: dict[Request, Wish] = {}  # under way, and not mere polling
        self.under_way = 0
        self.active_at = 0.0  # when the last awaited request ended
        self._over: asyncio.Future[None] = loop.create_future()
        self._answered: Counter[object] = Counter()
        # One at a time, or a quick poll would fill the queue of a site with a slow pace.
        self._polls: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._requests = self._bytes = 0

    async def intercept(self, page: Page) -> None:
        await page.unroute_all()
        self._devtools = await page.context.new_cdp_session(page)
        tree = await self._devtools.send("Page.getFrameTree")
        self._main_frame = tree["frameTree"]["frame"]["id"]
        self._devtools.on("Fetch.requestPaused", self._on_request)
        await self._devtools.send("Fetch.enable")

    @property
    def is_held_back(self) -> bool:
        return any(map(waits_its_turn, self.awaited))

    def note_progress(self) -> None:
        """The page has new text, so a request that it repeats may bring more."""
        self._answered.clear()

    def end(self) -> None:
        if not self._over.done():
            self._over.set_result(None)

    async def _on_request(self, event: dict[str, Any]) -> None:
        wish, response = _wish_of(event), None
        if wish and not self._over.done():
            if wish.kind == "Document" and event["frameId"] == self._main_frame:
                response = await self._navigate(wish)
            elif wish.may_bring_text(on_site=self._scope.on_host(wish.url)):
                response = await self._fetch(wish)
        if self._over.done():
            return
        # Any other error would replace the page, or a frame, with an error page.
        error = "Aborted" if event["resourceType"] == "Document" else "BlockedByClient"
        refusal = {"requestId": event["requestId"], "errorReason": error}
        with suppress(Error):  # the page has gone, or the browser rejects the response
            if response is not None:
                answer = {"requestId": event["requestId"], **_fulfilment(response)}
                await self._devtools.send("Fetch.fulfillRequest", answer)
                return
        with suppress(Error):
            await self._devtools.send("Fetch.failRequest", refusal)

    async def _navigate(self, wish: Wish) -> Response | None:
        if not self.loads:
            self.loads = 1
            return self._document
        if wish.method != "GET":
            self.troubles.notes.append(f"Its form was not submitted to {_bare(wish.url)}.")
        elif is_unwanted_address(wish.url):  # "Your download will start shortly"
            self.troubles.notes.append(f"It offers the download {_bare(wish.url)}.")
        elif address.normalise(wish.url) != address.normalise(self._document.url):
            cookies = wish.headers.get("cookie", "") if self._scope.trusts(wish.url) else ""
            if not self.departure.done():
                self.departure.set_result(Departure(wish.url, cookies))
        elif self.loads == 1:  # a page may set a cookie and load itself again, but only once
            self.loads = 2
            response = await self._fetch(wish)
            return response if response and response.status < 400 else None
        return None

    async def _fetch(self, wish: Wish) -> Response | None:
        if not wish.only_reads:
            self.troubles.notes.append(
                f"Its {wish.method} to {_bare(wish.url)} was not sent, since it may change data."
            )
            return None
        self._requests += 1
        if self._requests > MAX_REQUESTS or self._bytes > self._site.max_file_size:
            self.troubles.doubts.append(
                f"It asks for more than {MAX_REQUESTS} files, or for more than max_file_size."
            )
            return None
        request = self._resources.request_for(wish, self._over)
        exact, path = (wish.method, wish.url, wish.body), _bare(wish.url)
        if not self._answered[exact] and self._answered[path] < MAX_VARIANTS:
            self.awaited[request] = wish
        self.under_way += 1
        try:
            async with nullcontext() if request in self.awaited else self._polls[path]:
                response = await self._resources.fetch(wish, request)
        except Abandoned:
            return None
        except Refused as refusal:
            self._note(wish, refusal.verdict.evidence, is_outage=refusal.transient)
            return None
        finally:
            self.under_way -= 1
            self._answered.update((exact, path))
            if self.awaited.pop(request, None):
                self.active_at = asyncio.get_running_loop().time()
        self._bytes += len(response.body)
        if (status := response.status) >= 400:
            cause = f"The server answered {responses.describe(status)}."
            self._note(wish, cause, is_outage=status >= 500 or status in responses.TRANSIENT)
        return response

    def _note(self, wish: Wish, cause: str, *, is_outage: bool) -> None:
        # Other hosts' scripts are mostly extras, and a page that lacks a needed one stays a shell.
        matters = wish.kind != "Stylesheet" and (wish.is_data or self._scope.on_host(wish.url))
        troubles = self.troubles.outages if is_outage and matters else self.troubles.notes
        troubles.append(f"It did not get {_bare(wish.url)}. {cause}")

    def note_unanswered(self) -> None:
        self.troubles.doubts += [f"It waited for {_bare(w.url)}." for w in self.awaited.values()]


def _wish_of(event: dict[str, Any]) -> Wish | None:
    request = event["request"]
    if (url := address.as_given(request["url"])) is None:
        return None
    headers = {name.lower(): value for name, value in request["headers"].items()}
    body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
    return Wish(url, event["resourceType"], request["method"], headers, body)


def _fulfilment(response: Response) -> dict[str, Any]:
    return {
        "responseCode": response.status,
        "responsePhrase": "-",  # Chromium demands one for a status that it does not know
        "responseHeaders": [
            {"name": name.decode(errors="replace"), "value": value.decode(errors="replace")}
            for name, values in response.headers.items()
            if name.lower() not in _NOT_PASSED_ON
            for value in values
        ],
        "body": b64encode(response.body).decode(),
    }


def _bare(url: str) -> str:
    """Without the query, which may hold a key."""
    return url.partition("?")[0][:300]
