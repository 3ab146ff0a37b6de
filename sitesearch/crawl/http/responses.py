"""The classes of responses. Selectors match nothing in one that is not HTML or XML.

Scrapy's own would raise there, and so fail a component that was written with pages in mind.
"""

from functools import lru_cache
from typing import Any

from scrapy.http import HtmlResponse, JsonResponse, Response, TextResponse, XmlResponse
from scrapy.responsetypes import responsetypes
from scrapy.selector import SelectorList


class FileResponse(Response):
    """A response that is not text, such as a PDF."""

    def css(self, *args: Any, **kwargs: Any) -> SelectorList:
        return SelectorList()

    def xpath(self, *args: Any, **kwargs: Any) -> SelectorList:
        return SelectorList()


class PlainTextResponse(TextResponse):
    """Plain text, a script or a style. It may also be a page, or JSON, with the wrong type."""

    def css(self, query: str) -> SelectorList:
        return super().css(query) if self._is_markup else SelectorList()

    def xpath(self, query: str, **kwargs: Any) -> SelectorList:
        return super().xpath(query, **kwargs) if self._is_markup else SelectorList()

    @property
    def _is_markup(self) -> bool:
        return self.selector.type in ("html", "xml")


class DataResponse(PlainTextResponse, JsonResponse):
    """JSON, for `json()` and `jmespath()`."""


_CLASSES: dict[type, type[Response]] = {
    HtmlResponse: HtmlResponse,
    XmlResponse: XmlResponse,
    JsonResponse: DataResponse,
    TextResponse: PlainTextResponse,
    Response: FileResponse,
}
_declared_class = lru_cache(maxsize=100)(responsetypes.from_content_type)


def response_class(content_type: str, body: bytes) -> type[Response]:
    """Chosen as in Scrapy: by the Content-Type, or else by the first bytes."""
    if (stock := _declared_class(content_type)) is Response:
        stock = responsetypes.from_body(body) if body else TextResponse
    return _CLASSES[stock]
