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

from sitesearch.crawl.browser.render import RenderProblems, ScriptRedirect
from sitesearch.crawl.browser.request_filter import BrowserRequest
from sitesearch.crawl.browser.resources import ResourceLoader, is_throttled
from sitesearch.crawl.exceptions import RequestCancelled, RequestRejected
from sitesearch.extract.sniff import is_unsupported_url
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


class Interceptor:
    """Stands between one page and the network, which it reaches through the crawl's downloader."""

    def __init__(self, resources: ResourceLoader, document: Response) -> None:
        self._resources, self._document = resources, document
        self._scope, self._site = resources.context.url_filter.scope, resources.context.settings
        loop = asyncio.get_running_loop()
        self.redirect: asyncio.Future[ScriptRedirect] = loop.create_future()
        self.problems = RenderProblems()
        self.loads = 0  # how often the page itself was asked for
        self.awaited: dict[Request, BrowserRequest] = {}  # under way, and not mere polling
        self.under_way = 0
        self.active_at = 0.0  # when the last awaited request ended
        self._over: asyncio.Future[None] = loop.create_future()
        self._answered: Counter[object] = Counter()
        # One at a time, or a quick poll would fill the queue of a site with a long delay.
        self._polls: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._requests = self._bytes = 0

    async def intercept(self, page: Page) -> None:
        await self._resources.prepare(page)
        await page.unroute_all()
        self._devtools = await page.context.new_cdp_session(page)
        tree = await self._devtools.send("Page.getFrameTree")
        self._main_frame = tree["frameTree"]["frame"]["id"]
        self._devtools.on("Fetch.requestPaused", self._on_request)
        await self._devtools.send("Fetch.enable")

    @property
    def is_throttled(self) -> bool:
        return any(map(is_throttled, self.awaited))

    def note_progress(self) -> None:
        """The page has new text, so a request that it repeats may bring more."""
        self._answered.clear()

    def end(self) -> None:
        if not self._over.done():
            self._over.set_result(None)

    async def _on_request(self, event: dict[str, Any]) -> None:
        wanted, response = request_of(event), None
        if wanted and not self._over.done():
            if wanted.kind == "Document" and event["frameId"] == self._main_frame:
                response = await self._navigate(wanted)
            elif wanted.may_bring_text(on_site=self._scope.on_host(wanted.url)):
                response = await self._fetch(wanted)
        if self._over.done():
            return
        # Any other error would replace the page, or a frame, with an error page.
        error = "Aborted" if event["resourceType"] == "Document" else "BlockedByClient"
        refusal = {"requestId": event["requestId"], "errorReason": error}
        with suppress(Error):  # the page has gone, or the browser rejects the response
            if response is not None:
                answer = {"requestId": event["requestId"], **fulfill_parameters(response)}
                await self._devtools.send("Fetch.fulfillRequest", answer)
                return
        with suppress(Error):
            await self._devtools.send("Fetch.failRequest", refusal)

    async def _navigate(self, wanted: BrowserRequest) -> Response | None:
        if not self.loads:
            self.loads = 1
            return self._document
        if wanted.method != "GET":
            self.problems.notes.append(
                f"Its form was not submitted to {_without_query(wanted.url)}."
            )
        elif is_unsupported_url(wanted.url):  # "Your download will start shortly"
            self.problems.notes.append(f"It offers the download {_without_query(wanted.url)}.")
        elif address.normalise(wanted.url) != address.normalise(self._document.url):
            cookies = wanted.headers.get("cookie", "") if self._scope.trusts(wanted.url) else ""
            if not self.redirect.done():
                self.redirect.set_result(ScriptRedirect(wanted.url, cookies))
        elif self.loads == 1:  # a page may set a cookie and load itself again, but only once
            self.loads = 2
            response = await self._fetch(wanted)
            return response if response and response.status < 400 else None
        return None

    async def _fetch(self, wanted: BrowserRequest) -> Response | None:
        if not wanted.only_reads:
            self.problems.notes.append(
                f"Its {wanted.method} to {_without_query(wanted.url)} was not sent, "
                "since it may change data."
            )
            return None
        self._requests += 1
        if self._requests > MAX_REQUESTS or self._bytes > self._site.max_file_size:
            self.problems.incomplete.append(
                f"It asks for more than {MAX_REQUESTS} files, or for more than max_file_size."
            )
            return None
        request = self._resources.request_for(wanted, self._over)
        exact, path = (wanted.method, wanted.url, wanted.body), _without_query(wanted.url)
        if not self._answered[exact] and self._answered[path] < MAX_VARIANTS:
            self.awaited[request] = wanted
        self.under_way += 1
        try:
            async with nullcontext() if request in self.awaited else self._polls[path]:
                response = await self._resources.fetch(wanted, request)
        except RequestCancelled:
            return None
        except RequestRejected as rejection:
            self._note(wanted, rejection.verdict.evidence, is_outage=rejection.transient)
            return None
        finally:
            self.under_way -= 1
            self._answered.update((exact, path))
            if self.awaited.pop(request, None):
                self.active_at = asyncio.get_running_loop().time()
        self._bytes += len(response.body)
        if (status := response.status) >= 400:
            cause = f"The server answered {responses.describe(status)}."
            self._note(wanted, cause, is_outage=status >= 500 or status in responses.TRANSIENT)
        return response

    def _note(self, wanted: BrowserRequest, cause: str, *, is_outage: bool) -> None:
        # Other hosts' scripts are mostly extras, and a page that lacks a needed one stays a shell.
        matters = wanted.kind != "Stylesheet" and (
            wanted.is_data or self._scope.on_host(wanted.url)
        )
        problems = self.problems.outages if is_outage and matters else self.problems.notes
        problems.append(f"It did not get {_without_query(wanted.url)}. {cause}")

    def note_unanswered(self) -> None:
        self.problems.incomplete += [
            f"It waited for {_without_query(w.url)}." for w in self.awaited.values()
        ]


def request_of(event: dict[str, Any]) -> BrowserRequest | None:
    request = event["request"]
    if (url := address.as_given(request["url"])) is None:
        return None
    headers = {name.lower(): value for name, value in request["headers"].items()}
    body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
    return BrowserRequest(url, event["resourceType"], request["method"], headers, body)


def fulfill_parameters(response: Response) -> dict[str, Any]:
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


def _without_query(url: str) -> str:
    """Without the query, which may hold a key."""
    return url.partition("?")[0][:300]
