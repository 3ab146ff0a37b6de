"""A page as the catalog stores it, with the digests by which pages are compared."""

import hashlib
import re
from collections.abc import Iterable
from urllib.parse import unquote

import msgspec
from backports import zstd

from sitesearch.extract.compose import EXTRACTOR_VERSION, main_text
from sitesearch.model import address
from sitesearch.model.fetch import PackedContent, ParseData
from sitesearch.model.page import Link, Page, Template
from sitesearch.model.site import Site

_BLOCKS, _WORDS = 6, 30  # the soft_error_hash samples this much from each end of a page
_WORD_WITH_DIGIT = re.compile(r"(?<![^\s])[^\s\d]*+\d\S*")
_page = msgspec.msgpack.Decoder(Page)
_links = msgspec.msgpack.Decoder(list[tuple[str, str]])
_parse_data = msgspec.msgpack.Decoder(ParseData)


def digest(*parts: bytes) -> str:
    hashed = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        hashed.update(part)
        hashed.update(b"\0")
    return hashed.hexdigest()[:24]


def digest_of(record: object) -> str:
    return digest(msgspec.msgpack.encode(record))


def extraction_hash(site: Site, user_code: str) -> str:
    """A hash that changes whenever an unchanged response could give another result.

    `user_code` is a digest of the user's own Scrapy components.
    """
    rules = site.allow, site.noindex, site.robots_agent, site.max_page_size, site.max_file_size
    rendering = site.render, site.render_always, site.render_never
    selectors = site.include, site.exclude, site.fields
    return digest_of((EXTRACTOR_VERSION, rules, rendering, selectors, user_code))


def pack(
    page: Page, links: Iterable[Link], template: Template, template_digest: str
) -> PackedContent:
    # What a page tells a crawler may change without any change to its document.
    bare = msgspec.structs.replace(page, links=(), robots=(), canonical="", refresh="", feeds=())
    encoded = msgspec.msgpack.encode(bare)
    title, body = main_text(page, template)
    return PackedContent(
        page=zstd.compress(encoded, 1),
        links=zstd.compress(msgspec.msgpack.encode(list(links)), 1),
        digest=digest(encoded),
        fingerprint=_fingerprint(page, title, body),
        template_digest=template_digest,
        soft_error_hash=_soft_error_hash(page),
        title=page.title[:300],
        problems=page.problems,
    )


def fingerprint(page: Page, template: Template) -> str:
    return _fingerprint(page, *main_text(page, template))


def unpack_page(packed: bytes) -> Page:
    return _page.decode(zstd.decompress(packed))


def unpack_links(packed: bytes) -> list[tuple[str, str]]:
    """Pairs of URL and text."""
    return _links.decode(zstd.decompress(packed))


def pack_parse_data(parse_data: ParseData) -> bytes:
    return zstd.compress(msgspec.msgpack.encode(parse_data), 1)


def unpack_parse_data(packed: bytes) -> ParseData:
    return _parse_data.decode(zstd.decompress(packed))


def _fingerprint(page: Page, title: str, body: str) -> str:
    return digest(title.encode(), (body or page.description).encode())


def _soft_error_hash(page: Page) -> str:
    """An error page often quotes the address asked for, a time or a request's id."""
    path = address.split(page.url)[1]
    own = {page.url, path, unquote(path)}

    def impersonal(text: str) -> str:
        return " ".join([word for word in text.split() if word.strip("\"'.,:()“”") not in own])

    # Whole words, so that the length of what varies does not move the cut.
    ends = page.blocks[:_BLOCKS] + page.blocks[_BLOCKS:][-_BLOCKS:]
    words = [word for block in ends for word in block.text.split(maxsplit=_WORDS)[:_WORDS]]
    sample = _WORD_WITH_DIGIT.sub("", impersonal(" ".join(words)))
    return digest(impersonal(page.title).encode(), sample.encode(), b"%d" % len(page.blocks))
