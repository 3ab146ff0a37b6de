"""Downloads over HTTP, within the limits on size, time and reach.

Scrapy's own handlers cap the size before decompression only, cannot tell an image from its first
bytes, take no CA bundle, and do not let us see the address that a connection goes to.
"""

import asyncio
import ssl

import aiohttp
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from yarl import URL

from sitesearch.crawl.connections import Connections, explain
from sitesearch.crawl.session import Component
from sitesearch.crawl.visit import (
    Abandoned,
    Purpose,
    Refused,
    is_unwanted_now,
    purpose_of,
    unwanted,
)
from sitesearch.extract.sniff import is_unwanted
from sitesearch.policy import responses, robots

SNIFFED_BYTES = 1024
SLOWEST_RATE = 100_000  # bytes a second: a large file earns more time as it arrives
MAX_ERROR_BODY = 100_000


class HttpHandler(Component):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._connections = Connections(self.session.settings)
        self._deadlines: set[asyncio.Timeout] = set()
        self._watch = asyncio.ensure_future(self._abandon_when_halted())

    async def download_request(self, request: Request) -> Response:
        timeout = self.session.settings.timeout
        try:
            async with asyncio.timeout(0 if self.session.halted.is_set() else timeout) as deadline:
                self._deadlines.add(deadline)
                if (closed := unwanted(request)) is not None:
                    closed.add_done_callback(lambda _: self._cut_short(deadline))
                try:
                    return await self._download(request, deadline)
                finally:
                    self._deadlines.discard(deadline)
        except (TimeoutError, aiohttp.ClientError, ssl.SSLError, OSError, ValueError) as error:
            if self.session.halted.is_set() or is_unwanted_now(request):
                raise Abandoned from None
            evidence, transient = explain(error, request.url, timeout)
            raise Refused(responses.failure(evidence), transient=transient) from None

    async def close(self) -> None:
        self._watch.cancel()
        await self._connections.close()

    async def _download(self, request: Request, deadline: asyncio.Timeout) -> Response:
        headers = {name.decode(): values[0].decode() for name, values in request.headers.items()}
        proxy, login = request.meta.get("proxy"), headers.pop("Proxy-Authorization", None)
        client = await self._connections.client_for(request.url, proxied=bool(proxy))
        async with client.request(
            request.method,
            URL(request.url, encoded=True),
            data=request.body or None,
            headers=headers,
            allow_redirects=False,
            proxy=proxy,
            proxy_auth=aiohttp.BasicAuth.decode(login) if login else None,
        ) as reply:
            if 200 <= reply.status < 300:
                body = await self._read(reply, purpose_of(request), deadline)
            else:
                body = b""
                # Reading a short body to its end keeps the connection for the next request.
                await reply.content.read(MAX_ERROR_BODY)
        self.crawler.stats.inc_value(f"downloader/response_status_count/{reply.status}")
        return Response(request.url, reply.status, reply.raw_headers, body, request=request)

    async def _read(
        self, reply: aiohttp.ClientResponse, purpose: Purpose, deadline: asyncio.Timeout
    ) -> bytes:
        content_type = reply.headers.get("Content-Type", "")
        unsniffed = purpose is Purpose.PAGE
        key = "max_page_size" if unsniffed and "html" in content_type.lower() else "max_file_size"
        limit = (
            robots.MAX_SIZE if purpose is Purpose.ROBOTS else getattr(self.session.settings, key)
        )
        chunks, size = [], 0
        async for chunk in reply.content.iter_any():
            chunks.append(chunk)
            size += len(chunk)
            if unsniffed and size >= SNIFFED_BYTES:
                unsniffed = False
                if is_unwanted(content_type, b"".join(chunks)[:SNIFFED_BYTES]):
                    raise Refused(responses.unsupported(content_type[:100] or "a binary file"))
            if purpose is Purpose.ROBOTS:
                if size > limit:  # half a line could be a wider rule than the whole one
                    return b"".join(chunks)[:limit].rpartition(b"\n")[0]
            elif size > limit or (size >= SNIFFED_BYTES and (reply.content_length or 0) > limit):
                raise Refused(responses.too_large(key, limit))
            if not reply.content.at_eof() and not deadline.expired():
                deadline.reschedule((deadline.when() or 0) + len(chunk) / SLOWEST_RATE)
        return b"".join(chunks)

    async def _abandon_when_halted(self) -> None:
        await self.session.halted.wait()
        for deadline in self._deadlines:
            self._cut_short(deadline)

    def _cut_short(self, deadline: asyncio.Timeout) -> None:
        if deadline in self._deadlines and not deadline.expired():
            deadline.reschedule(0)
