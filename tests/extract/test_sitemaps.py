import gzip
import tracemalloc
from html import escape
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.sitemaps import read_sitemap
from sitesearch.model.errors import Unreadable
from sitesearch.model.seed import SeedEntry
from tests.support.pages import page, rss, sitemap, sitemap_index

SITE = "https://example.com"
URLS = [f"{SITE}/a", f"{SITE}/caf%C3%A9"]
CLEAN = sitemap(f"{SITE}/a", f"{SITE}/café")
VARIANTS = {
    "clean": CLEAN.encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip twice": gzip.compress(gzip.compress(CLEAN.encode())),
    "bom and blank lines": b"\xef\xbb\xbf\r\n\r\n" + CLEAN.encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "latin-1": CLEAN.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "a warning first": b"<br /><b>Notice</b>: undefined index\n" + CLEAN.encode(),
    "cdata": sitemap(*(f"\n <![CDATA[{url}]]> " for url in URLS)).encode(),
    "relative": sitemap("/a#top", "", "mailto:a@b.c", "caf&#233;").encode(),
    "prefix": CLEAN.replace("<", "<s:").replace("<s:/", "</s:").replace("<s:?", "<?").encode(),
    "images": CLEAN.replace("<url>", "<url><i:image><i:loc>/x.png</i:loc></i:image>").encode(),
    "comment": CLEAN.replace("<url>", "<!-- <url><loc>/old</loc></url> --><url>").encode(),
    "text": f"\ufeff# pages\r\n{SITE}/a \r\n\r\n{SITE}/café".encode(),
    "feed": rss(*(f"<link>{url}</link>" for url in URLS)).body.encode(),
}


def entries(body, limit=10**8):
    return read_sitemap(body if isinstance(body, bytes) else body.encode(), f"{SITE}/map", limit)


@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_of_a_sitemap_gives_the_same_entries(name):
    assert list(entries(VARIANTS[name])) == [SeedEntry(url) for url in URLS]


def test_an_index_lists_sitemaps():
    assert list(entries(sitemap_index("/m.xml"))) == [SeedEntry(f"{SITE}/m.xml", is_sitemap=True)]


@pytest.mark.parametrize(
    "body",
    ["", " \n", "<urlset/>", sitemap(), gzip.compress(b"")],
    # Gzip data holds the time, so an id made from it would differ between xdist workers.
    ids=["no bytes", "white space", "empty element", "no entries", "gzip"],
)
def test_an_empty_sitemap_lists_nothing(body):
    assert list(entries(body)) == []


def test_a_bare_ampersand_corrupts_nothing():
    found = entries(sitemap("/a?x=1&copy=2&reg", "/b?x=1&amp;y=2"))
    assert [entry.url for entry in found] == [f"{SITE}/a?x=1&copy=2&reg", f"{SITE}/b?x=1&y=2"]


def test_each_date_belongs_to_its_own_entry():
    found = entries(
        "<urlset><url><lastmod>1970-01-02</lastmod><loc>/a</loc></url><url><loc>/b</loc></url>"
        "<url><loc>/c</loc><lastmod>1970-01-02T02:00+01:00</lastmod></url>"
        "<url><loc>/d</loc><lastmod>soon</lastmod></url></urlset>"
    )
    assert [entry.modified for entry in found] == [86400, None, 90000, None]


def test_entities_are_never_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("secretword")
    body = f'<!DOCTYPE urlset [<!ENTITY x SYSTEM "{secret.as_uri()}">]><urlset><url><loc>/&x;y'
    assert [entry.url for entry in entries(body + "</loc></url></urlset>")] == [f"{SITE}/&x;y"]


@pytest.mark.parametrize("body", [page("home"), "Not found", '{"error": 404}'])
def test_what_is_no_sitemap_is_refused(body):
    with pytest.raises(Unreadable, match="check its address"):
        list(entries(body))


@pytest.mark.parametrize(
    ("body", "limit", "cause"),
    [
        (CLEAN.encode()[:-25], 999, "cut short"),
        (gzip.compress(CLEAN.encode()), len(CLEAN) - 25, "max_file_size"),
        (gzip.compress(CLEAN.encode(), 0)[:-33], 999, "gzip"),
        (f"{SITE}/a\n{SITE}/long".encode(), 44, "max_file_size"),
    ],
    ids=["xml cut short", "gzip too large", "gzip cut short", "text too large"],
)
def test_a_fault_is_raised_after_the_whole_entries_before_it(body, limit, cause):
    found = entries(body, limit)
    assert next(found).url == URLS[0]
    with pytest.raises(Unreadable, match=cause):
        next(found)


def test_memory_does_not_grow_with_the_unpacked_size():
    body = gzip.compress(CLEAN.replace("<url>", " " * 8_000_000 + "<url>").encode(), 1)
    tracemalloc.start()
    try:
        assert len(list(entries(body))) == 2
        assert tracemalloc.get_traced_memory()[1] < 6_000_000
    finally:
        tracemalloc.stop()


@given(st.lists(st.from_regex(r"/[a-z]{1,9}\?a=1&b=2", fullmatch=True)), st.integers(110, 200))
def test_where_a_chunk_ends_makes_no_difference(paths, size):
    forms = [escape, str, "<![CDATA[{}]]>".format]
    body = sitemap(*(forms[n % 3](path) for n, path in enumerate(paths)))
    with patch("sitesearch.extract.sitemaps._CHUNK", size):
        found = list(entries(body.replace("<url>", "<!--<loc>/x</loc>--><url>")))
    assert found == [SeedEntry(SITE + path) for path in paths]
