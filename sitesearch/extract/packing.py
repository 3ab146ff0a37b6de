"""Packing pages for the catalog, and computing the hashes by which pages are compared.

A packed record is MessagePack, in a Zstandard frame unless it is small. Its first bytes tell which.
"""

import hashlib
import re
from collections.abc import Iterable
from itertools import filterfalse
from urllib.parse import unquote

import msgspec
from backports import zstd

from sitesearch.extract.compose import EXTRACTOR_VERSION, main_text
from sitesearch.model import address
from sitesearch.model.fetch import PackedContent, ParseData
from sitesearch.model.page import Link, Page, Template
from sitesearch.model.site import Site

# The soft-error hash samples this many blocks from each end of a page, and this many words from
# each block.
_SAMPLE_BLOCKS, _SAMPLE_WORDS = 6, 30
_AROUND_URL = "\"'.,:()“”"
_DIGIT = re.compile(r"\d")
# hreflang links often differ from their pages' addresses in these.
_URL_ENDS = re.compile(r"^https?://(www\.)?|/(index\.html?)?$")
_MIN_COMPRESSED_BYTES = 600  # compressing less takes much time and saves little space
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # no map or array of MessagePack starts with it
_compressor = zstd.ZstdCompressor(level=1)  # it has a lock, so threads may share it
_page_decoder = msgspec.msgpack.Decoder(Page)
_links_decoder = msgspec.msgpack.Decoder(list[tuple[str, str]])
_parse_data_decoder = msgspec.msgpack.Decoder(ParseData)


def digest(*parts: bytes) -> str:
    """Return a short hash of the parts, for detecting changes and not for security."""
    return hashlib.sha1(b"\0".join((*parts, b"")), usedforsecurity=False).hexdigest()[:24]


def digest_of(record: object) -> str:
    """Return the digest of any value that msgspec can encode."""
    return digest(msgspec.msgpack.encode(record))


def extraction_hash(site: Site, user_code: str) -> str:
    """Return a hash that changes whenever an unchanged response could give another result.

    `user_code` is a digest of the user's own Scrapy components.
    """
    rules = site.allow, site.noindex, site.robots_agent, site.max_page_size, site.max_file_size
    rendering = site.render, site.render_always, site.render_never
    selectors = site.include, site.exclude, site.fields
    return digest_of((EXTRACTOR_VERSION, rules, rendering, selectors, user_code))


def pack(
    page: Page, links: Iterable[Link], template: Template, template_digest: str
) -> PackedContent:
    """Compress a page and its links for the catalog, and compute the page's hashes."""
    # Links and directives are left out, because they can change without changing the document.
    content_only = msgspec.structs.replace(
        page, links=(), robots=(), canonical="", refresh="", feeds=(), unmatched_selectors=None
    )
    encoded = msgspec.msgpack.encode(content_only)
    title, body = main_text(page, template)
    return PackedContent(
        page=_compress(encoded),
        links=_compress(msgspec.msgpack.encode(list(links))),
        digest=digest(encoded),
        fingerprint=_fingerprint(page, title, body),
        template_digest=template_digest,
        soft_error_hash=_soft_error_hash(page),
        title=page.title[:300],
        problems=page.problems,
        language=page.language,
        version=page.version,
        translation_key=_translation_key(page),
        groups=page.groups,
    )


def fingerprint(page: Page, template: Template) -> str:
    """Return the hash of a page's title and main text, which its duplicates share."""
    return _fingerprint(page, *main_text(page, template))


def unpack_page(packed: bytes) -> Page:
    return _page_decoder.decode(_decompress(packed))


def unpack_links(packed: bytes) -> list[tuple[str, str]]:
    """Return a page's links as pairs of URL and anchor text."""
    return _links_decoder.decode(_decompress(packed))


def pack_parse_data(parse_data: ParseData) -> bytes:
    return _compress(msgspec.msgpack.encode(parse_data))


def unpack_parse_data(packed: bytes) -> ParseData:
    return _parse_data_decoder.decode(_decompress(packed))


def _compress(data: bytes) -> bytes:
    if len(data) < _MIN_COMPRESSED_BYTES:
        return data
    return _compressor.compress(data, _compressor.FLUSH_FRAME)


def _decompress(packed: bytes) -> bytes:
    return zstd.decompress(packed) if packed.startswith(_ZSTD_MAGIC) else packed


def _fingerprint(page: Page, title: str, body: str) -> str:
    return digest(title.encode(), (body or page.description).encode())


def _translation_key(page: Page) -> str:
    if page.translations in ((), (page.url,)):
        return ""
    urls = sorted({_URL_ENDS.sub("", url) for url in (page.url, *page.translations)})
    return f"{digest_of(urls)} {min(page.url, *page.translations)}"


def _soft_error_hash(page: Page) -> str:
    """Return a hash that is the same for all copies of one error or login page.

    Such a page often quotes the requested URL, a time or a request id, so the hash ignores the
    page's own URL, and the words in its text that contain a digit.
    """
    # The sample is counted in words, so that the length of a varying word does not move its end.
    ends = page.blocks[:_SAMPLE_BLOCKS] + page.blocks[_SAMPLE_BLOCKS:][-_SAMPLE_BLOCKS:]
    words: list[str] = []
    for block in ends:
        words += block.text.split(maxsplit=_SAMPLE_WORDS)[:_SAMPLE_WORDS]
    title = page.title.split()
    not_plain = " ".join(filterfalse(str.isalpha, words))
    if "/" in not_plain or "/" in page.title:
        path = address.split(page.url)[1]
        own_url = {page.url, path, unquote(path)}
        words = [word for word in words if word.strip(_AROUND_URL) not in own_url]
        title = [word for word in title if word.strip(_AROUND_URL) not in own_url]
    if _DIGIT.search(not_plain):
        words = [word if word.isalpha() or not _DIGIT.search(word) else "" for word in words]
    return digest(" ".join(title).encode(), " ".join(words).encode(), b"%d" % len(page.blocks))
