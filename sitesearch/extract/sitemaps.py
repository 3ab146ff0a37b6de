"""Read sitemaps and sitemap indexes as a stream.

An XML parser stops, or garbles all that follows, at the first bare "&", and real sitemaps are full
of them. This module scans for the few tags that matter instead, so it never expands an entity
either.
"""

import codecs
import gzip
import html
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import chain

from w3lib.encoding import html_encoding

from sitesearch.extract.dates import parse_date
from sitesearch.extract.sniff import GZIP, root_tag
from sitesearch.model.address import resolve, route_of
from sitesearch.model.errors import Unreadable
from sitesearch.model.seed import SeedEntry

_UNDATED: tuple[float | None, str] = None, ""
_CHUNK = 256 * 1024
_CDATA = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_ESCAPED = re.compile(r"<!\[CDATA\[(.*?)\]\]>|&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x\w{1,6});", re.S)
_ROOT = re.compile(r"(?i)<([\w.-]{1,40}:)?(?:urlset|sitemapindex)[\s/>]")
_PAGE = re.compile(r"(?i)<(?:!doctype html|html)[\s>]")


def read_sitemap(body: bytes, url: str, limit: int) -> Iterator[SeedEntry]:
    """Yield the entries of an XML sitemap, a plain-text sitemap or a feed, in order.

    `limit` is the largest size in bytes after decompression. A fault raises Unreadable, but only
    after the entries before it have been yielded.
    """
    chunks = _decoded(_decompressed(body, limit))
    head = next((chunk for chunk in chunks if chunk.strip()), "")
    text = chain([head], chunks)
    if root_tag(head) in ("rss", "feed", "rdf"):
        from sitesearch.extract.feeds import read_feed

        for entry in read_feed("".join(text).encode(), url, "text/xml; charset=utf-8"):
            yield SeedEntry(entry.url, entry.modified)
    elif root_tag(head) != "html" and (root := _ROOT.search(head)):
        yield from _xml_entries(text, url, root[1] or "")
    elif root_tag(head) or _PAGE.search(head):
        raise Unreadable("it is a web page or other markup, not a sitemap; check its address")
    else:
        yield from _plain_text_entries(text)


def _decompressed(body: bytes, limit: int) -> Iterator[bytes]:
    stream: io.BufferedReader[io.BytesIO] | gzip.GzipFile = io.BufferedReader(io.BytesIO(body))
    chunk = bytearray()
    left = limit
    fault = ""
    try:
        for _ in range(2):  # a server may compress a .gz file once more
            if stream.peek(2).startswith(GZIP):
                stream = gzip.GzipFile(fileobj=stream, mode="rb")
        while not fault and (piece := stream.read1(_CHUNK)):
            chunk += piece[:left]
            left -= len(piece)
            if left < 0:
                fault = f"it unpacks to over {limit:,} bytes; split it, or raise max_file_size"
            elif len(chunk) >= _CHUNK:
                yield bytes(chunk)
                chunk.clear()
    except (OSError, EOFError, zlib.error) as error:
        fault = f"its gzip data is damaged ({error}); generate it again"
    if chunk:
        yield bytes(chunk)
    if fault:
        raise Unreadable(fault)


def _decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    first = next(chunks, b"")
    for text in codecs.iterdecode(chain([first], chunks), html_encoding(None, first), "replace"):
        yield text.lstrip("\ufeff")


def _plain_text_entries(chunks: Iterable[str]) -> Iterator[SeedEntry]:
    has_text = has_entry = False
    rest = ""
    for chunk in chain(chunks, ["\n"]):
        *lines, rest = re.split("[\r\n]", rest[:_CHUNK] + chunk)
        for line in filter(None, map(str.strip, lines)):
            has_text = has_text or not line.startswith(("#", "<?"))
            if url := _entry_url("", line.strip('"')):
                has_entry = True
                yield SeedEntry(url)
    if has_text and not has_entry:
        raise Unreadable("it is neither sitemap XML nor a list of full URLs; check its address")


def _xml_entries(chunks: Iterable[str], base: str, prefix: str) -> Iterator[SeedEntry]:
    url, modified = None, _UNDATED
    is_index = is_closed = False
    for token in _tokens(chunks, prefix):
        tag = (token["field"] or token["container"] or "").lower()
        if tag == "lastmod":
            modified = _lastmod(_unescaped(token["value"]))
        elif tag:
            if url:
                yield SeedEntry(url, modified[0], is_index, updated=modified[1])
            if url or tag != "loc":
                url, modified = None, _UNDATED
            if tag == "loc":
                location = _unescaped(token["value"])
                url = _entry_url(base, location) if location else None
            else:
                is_closed = tag in ("urlset", "sitemapindex") and (
                    token[0].startswith("</") or token[0].endswith("/>")
                )
                is_index = tag.startswith("sitemap")
    if not is_closed:
        raise Unreadable("it is cut short, with no closing tag; generate it again")


def _entry_url(base: str, location: str) -> str | None:
    """Return an entry's address. It keeps a fragment only if that is a route, such as #/guide."""
    url = resolve(base, location)
    return url and url + route_of(location)


def _tokens(chunks: Iterable[str], prefix: str) -> Iterator[re.Match[str]]:
    """Yield a match for each sitemap tag, comment and CDATA section, even one that spans chunks."""
    # Only the root's prefix counts, which leaves out image:loc, video:loc and their like.
    own = f"(?:{re.escape(prefix)})?" if prefix else ""
    token = re.compile(
        rf"<{own}(?P<field>loc|lastmod)(?:\s[^<>]*+)?>(?P<value>(?:[^<]++|{_CDATA})*+)"
        rf"|</?{own}(?P<container>urlset|url|sitemapindex|sitemap)(?:[\s/][^<>]*+)?>"
        rf"|<!--.*?(?:-->|\Z)|{_CDATA}",
        re.S | re.I,
    )
    rest = ""
    for chunk in chunks:
        text = rest + chunk
        last_tag = text.rfind("<")
        rest = text[last_tag:] if last_tag >= 0 else ""
        for match in token.finditer(text):
            # A value, a comment or a CDATA section at the very end may go on in the next chunk.
            if match["container"]:
                rest = "" if match.start() == last_tag else rest
            elif match.end() > len(text) - len("<![CDATA[") and not text.startswith(
                "</", match.end()
            ):
                rest = text[match.start() :]
                break
            yield match
        if len(rest) > 8 * _CHUNK:
            raise Unreadable("a tag or comment in it is never closed; generate it again")


def _unescaped(value: str) -> str:
    # html.unescape alone would turn the "&copy=1" of a query into a copyright sign.
    if "&" in value or "<" in value:
        value = _ESCAPED.sub(lambda m: html.unescape(m[0]) if m[1] is None else m[1], value)
    return value.strip()


@lru_cache(maxsize=1024)
def _lastmod(text: str) -> tuple[float | None, str]:
    """Return a date as seconds since the epoch, and in ISO 8601."""
    try:
        date = parse_date(text)
    except ValueError:
        return _UNDATED
    return datetime.fromisoformat(date).timestamp(), date
