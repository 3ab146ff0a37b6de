"""The download handler: HTTP on aiohttp, within the limits on size, time and reach.

Scrapy's own handlers cap the size before decompression only, cannot tell an image from its first
bytes, take no CA bundle, and do not let us see the address that a connection goes to.
"""

import asyncio
import ssl
import time

import aiohttp
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from yarl import URL

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled, RequestRejected
from sitesearch.crawl.frontier.entry import Purpose, entry_of, is_tab_closed, purpose_of, tab_closed
from sitesearch.crawl.http.bodies import chunks_of
from sitesearch.crawl.http.connections import Connections, describe_failure, suggests_no_https
from sitesearch.crawl.http.proxies import ProxyLoginRequired, describe_proxy_failure, mention_proxy
from sitesearch.crawl.http.responses import response_class
from sitesearch.crawl.internals.aiohttp_protocol import ShortBody
from sitesearch.crawl.internals.headers import FastHeaders
from sitesearch.extract.sniff import is_unsupported_body
from sitesearch.policy import responses, robots

SNIFFED_BYTES = 1024
SLOWEST_RATE = 100_000  # bytes a second: a large file earns more time as it arrives
MAX_ERROR_BODY = 100_000


class HttpHandler(Component):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._connections = Connections(self.context.settings)
        self._deadlines: set[asyncio.Timeout] = set()
        self._watch = asyncio.ensure_future(self._cancel_all_when_halted())

    async def download_request(self, request: Request) -> Response:
        if wait := request.meta.pop("wait_for_throttle", None):
            await wait(request)
        halted = self.result.halted
        timeout = request.meta.get("download_timeout") or self.context.settings.timeout
        try:
            async with asyncio.timeout(0 if halted.is_set() else timeout) as deadline:
                self._deadlines.add(deadline)
                if (closed := tab_closed(request)) is not None:
                    closed.add_done_callback(lambda _: self._cancel(deadline))
                try:
                    return await self._download(request, deadline)
                finally:
                    self._deadlines.discard(deadline)
        except (TimeoutError, aiohttp.ClientError, ssl.SSLError, OSError, ValueError) as error:
            if halted.is_set() or is_tab_closed(request):
                raise RequestCancelled from None
            proxy = request.meta.get("proxy")
            if failure := describe_proxy_failure(error, proxy):
                evidence, transient = failure
            else:
                self.result.https_failed |= suggests_no_https(error, request.url)
                evidence, transient = describe_failure(error, request.url, timeout)
                evidence += mention_proxy(proxy)
            raise RequestRejected(responses.failure(evidence), transient=transient) from None

    async def close(self) -> None:
        self._watch.cancel()
        await self._connections.close()

    async def _download(self, request: Request, deadline: asyncio.Timeout) -> Response:
        headers = {
            name.decode(): b", ".join(values).decode()
            for name, values in request.headers.items()
            if values
        }
        proxy, login = request.meta.get("proxy"), headers.pop("Proxy-Authorization", None)
        client = await self._connections.client_for(request.url, proxied=bool(proxy))
        sent_at = time.monotonic()
        async with client.request(
            request.method,
            URL(self._url_of(request), encoded=True),
            data=request.body or None,
            headers=headers,
            allow_redirects=False,
            proxy=proxy,
            proxy_auth=aiohttp.BasicAuth.decode(login) if login else None,
        ) as reply:
            request.meta["download_latency"] = time.monotonic() - sent_at  # for AutoThrottle
            if proxy and reply.status == ProxyLoginRequired.status:
                raise ProxyLoginRequired
            if 200 <= reply.status < 300:
                body = await self._read(reply, purpose_of(request), deadline)
            else:
                try:
                    # Reading a short body to its end keeps the connection for the next request.
                    body = await reply.content.read(MAX_ERROR_BODY)
                except ShortBody as short:  # the status says all that matters
                    body = short.rest[:MAX_ERROR_BODY]
        kind = response_class(reply.headers.get("Content-Type", ""), body)
        response = kind(request.url, reply.status, body=body, request=request)
        response.headers = FastHeaders.of(reply.raw_headers)
        response.headers.pop("Content-Encoding", None)  # aiohttp has decoded the body
        return response

    def _url_of(self, request: Request) -> str:
        """Put back the secrets that were blanked in a link, but not in a stranger's address."""
        entry = entry_of(request)
        is_known = entry and (entry.displaces or (entry.record and entry.record.eligible))
        if entry and self.spider.is_from_queue and not is_known:
            return request.url
        return self.context.credentials.restore(request.url)

    async def _read(
        self, reply: aiohttp.ClientResponse, purpose: Purpose, deadline: asyncio.Timeout
    ) -> bytes:
        content_type = reply.headers.get("Content-Type", "")
        unsniffed = purpose is Purpose.PAGE
        key = "max_page_size" if unsniffed and "html" in content_type.lower() else "max_file_size"
        is_robots = purpose is Purpose.ROBOTS
        limit = robots.MAX_SIZE if is_robots else getattr(self.context.settings, key)
        chunks, size = [], 0
        async for chunk in chunks_of(reply):
            chunks.append(chunk)
            size += len(chunk)
            self._note_size(size)
            if unsniffed and size >= SNIFFED_BYTES:
                unsniffed = False
                if is_unsupported_body(content_type, b"".join(chunks)[:SNIFFED_BYTES]):
                    what = content_type[:100] or "a binary file"
                    raise RequestRejected(responses.unsupported(what))
            if is_robots:
                if size > limit:  # half a line could be a wider rule than the whole one
                    return b"".join(chunks)[:limit].rpartition(b"\n")[0]
            elif size > limit or (size >= SNIFFED_BYTES and (reply.content_length or 0) > limit):
                raise RequestRejected(responses.too_large(key, limit))
            if not reply.content.at_eof() and not deadline.expired():
                deadline.reschedule((deadline.when() or 0) + len(chunk) / SLOWEST_RATE)
        return b"".join(chunks)

    def _note_size(self, size: int) -> None:
        """Called as a body grows, so that a subclass can give it up."""

    async def _cancel_all_when_halted(self) -> None:
        await self.result.halted.wait()
        for deadline in self._deadlines:
            self._cancel(deadline)

    def _cancel(self, deadline: asyncio.Timeout) -> None:
        if deadline in self._deadlines and not deadline.expired():
            deadline.reschedule(0)
