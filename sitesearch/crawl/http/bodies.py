"""Read a response's body, also if it is whole but shorter than its Content-Length says.

Servers that compress or rewrite a page after they have counted it send such a length.
"""

import asyncio
import re
from collections.abc import AsyncIterator

import aiohttp

from sitesearch.crawl.internals.aiohttp_protocol import ShortBody

WAIT_AFTER_END = 2.0  # seconds for more of a body that has ended, on a connection that stays open
_TAIL = 2048  # bytes
_END_OF_DOCUMENT = re.compile(
    rb"(?is)(?:</(?:html|body|urlset|sitemapindex|rss|feed)>|%%EOF)(?:\s|<!--(?:(?!-->).)*+-->)*+\Z"
)


async def chunks_of(reply: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    """Yield the decoded body as it arrives. Raises ShortBody if it stops before its closing tag."""
    tail = b""
    while not reply.content.at_eof():
        has_ended = bool(tail and reply.content_length and _END_OF_DOCUMENT.search(tail))
        try:
            reading = reply.content.readany()
            chunk = await (asyncio.wait_for(reading, WAIT_AFTER_END) if has_ended else reading)
        except ShortBody as short:
            if not _END_OF_DOCUMENT.search((tail + short.rest)[-_TAIL:]):
                raise
            yield short.rest
            return
        except TimeoutError:
            if not has_ended:
                raise
            return
        yield chunk
        tail = (tail + chunk[-_TAIL:])[-_TAIL:]
