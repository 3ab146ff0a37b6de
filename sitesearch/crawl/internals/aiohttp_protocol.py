"""An aiohttp connector that is as lenient with a response as a browser is.

aiohttp refuses a response with one malformed header, and has no setting for that. It also discards
what has arrived of a body that ends before its Content-Length.
"""

import asyncio
import re
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler

from sitesearch.crawl.http.untidy_headers import tidy

_MAX_HEAD = 256 * 1024  # bytes, as in Chromium; aiohttp's own limits judge a longer one
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_INTERIM = re.compile(rb"\S+ +1\d\d")  # such as 103 Early Hints, which another head follows


class ShortBody(aiohttp.ClientPayloadError):
    """The connection closed before Content-Length was reached. `rest` had not been read yet."""

    def __init__(self, rest: bytes) -> None:
        super().__init__("the body is shorter than its Content-Length")
        self.rest = rest


class LenientConnector(aiohttp.TCPConnector):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        handler: type[ResponseHandler] = _LenientHandler
        self._factory = partial(handler, loop=asyncio.get_running_loop())


class _LenientHandler(ResponseHandler):
    _head: bytes | None = None  # what has arrived of a head, while one is expected
    _missing: int | None = None  # the bytes that the body lacks, if it has a Content-Length

    def set_response_params(self, **options: Any) -> None:
        self._head, self._missing = b"", None
        super().set_response_params(**options)

    def data_received(self, data: bytes) -> None:
        heads = b""
        while self._head is not None:
            data = (self._head + data).lstrip()
            if len(data) < _MAX_HEAD and b"HTTP/".startswith(data[:5].upper()):
                if not (end := _END_OF_HEAD.search(data)):
                    self._head, data = data, b""
                    break
            elif not (data[:5].upper() == b"HTTP/" and (end := _END_OF_HEAD.search(data))):
                self._head = None
                break
            head, length = tidy(data[: end.start()])
            heads, data = heads + head, data[end.end() :]
            self._head, self._missing = (b"", None) if _INTERIM.match(head) else (None, length)
        if self._missing is not None:
            if len(data) > self._missing:  # the excess would be read as another response
                data = data[: self._missing]
                self.force_close()
            self._missing -= len(data)
        super().data_received(heads + data)

    def connection_lost(self, exc: BaseException | None) -> None:
        body = self._payload
        if self._missing and body is not None and not (body.is_eof() or body.exception()):
            # While a reader waits there is nothing unread, and aiohttp allows no second reader.
            body.set_exception(ShortBody(b"" if body._waiter else body.read_nowait()))
            self._payload = self._parser = None
        super().connection_lost(exc)
