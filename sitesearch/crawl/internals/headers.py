"""Scrapy's headers, with less work for the thirty or so uses that each request makes of them."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Self

from scrapy.http import Headers
from scrapy.utils.python import to_bytes


@lru_cache(maxsize=500)
def _normal_name(name: str | bytes) -> bytes:
    return to_bytes(name.title())


class FastHeaders(Headers):
    """It behaves as `Headers` does, with its default encoding."""

    normkey = staticmethod(_normal_name)
    items = dict.items

    @classmethod
    def of(cls, pairs: Iterable[tuple[bytes, bytes]]) -> Self:
        headers = cls()
        for name, value in pairs:
            dict.setdefault(headers, _normal_name(name), []).append(value)
        return headers

    def normvalue(self, value: Any) -> list[bytes]:
        return [value.encode()] if isinstance(value, str) else super().normvalue(value)

    def get(self, key: str | bytes, def_val: Any = None) -> bytes | None:
        values = self.getlist(key, def_val)
        return values[-1] if values else None

    def getlist(self, key: str | bytes, def_val: Any = None) -> list[bytes]:
        values: list[bytes] | None = dict.get(self, _normal_name(key))
        if values is not None:
            return values
        return [] if def_val is None else self.normvalue(def_val)
