import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.sniff import OLE, Kind, is_unwanted, is_unwanted_address, kind_of
from tests.support.files import docx_file, pdf_file, pptx_file, xlsx_file, zip_file
from tests.support.pages import page, rss, sitemap

SITE = "https://example.com"
VAGUE = "application/octet-stream"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(500)
MAP = sitemap(f"{SITE}/a").encode()
ARCHIVE = zip_file({"project/README.txt": "hello " * 50})
SAMPLES = {
    "html": (Kind.HTML, page("home").encode()),
    "utf-16 html": (Kind.HTML, page("home").encode("utf-16")),
    "xhtml": (Kind.HTML, b'<?xml version="1.0"?>\n<!-- x --><html xmlns="x"><body/></html>'),
    "pdf": (Kind.PDF, pdf_file(["words"])),
    "docx": (Kind.DOCX, docx_file("words")),
    "pptx": (Kind.PPTX, pptx_file({"title": "words"})),
    "xlsx": (Kind.XLSX, xlsx_file({"a": [["words"]]})),
    "sitemap": (Kind.SITEMAP, b"\xef\xbb\xbf\n\n" + MAP),
    "gzipped sitemap": (Kind.SITEMAP, gzip.compress(gzip.compress(MAP))),
    "text sitemap": (Kind.SITEMAP, f"{SITE}/a\r\n{SITE}/b\r\n".encode()),
    "rss": (Kind.FEED, rss().body.encode()),
    "atom": (Kind.FEED, b'<feed xmlns="http://www.w3.org/2005/Atom"></feed>'),
    "rdf": (Kind.FEED, b'<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel/></rdf:RDF>'),
    "json feed": (Kind.FEED, b'{"version": "https:\\/\\/jsonfeed.org\\/version\\/1"}'),
    "json": (Kind.UNSUPPORTED, b'[{"price": 3}]'),
    "png": (Kind.UNSUPPORTED, PNG),
    "zip": (Kind.UNSUPPORTED, ARCHIVE),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_content_decides_when_the_type_is_vague_missing_or_wrong(name):
    kind, body = SAMPLES[name]
    for content_type in ("", VAGUE, "text/plain", "TEXT/HTML; charset=x", "application/zip"):
        assert kind_of(body, f"{SITE}/download?id=7", content_type) is kind
        if kind is not Kind.UNSUPPORTED:
            assert not any(is_unwanted(content_type, body[:n]) for n in (0, 3, 20, 45, 1024))


@pytest.mark.parametrize(
    ("body", "path", "content_type", "kind"),
    [
        (b"Just words", "/", "text/html", Kind.HTML),
        (b'{"debug": 1}<html><p>Words</p></html>', "/", "text/html", Kind.HTML),
        (b"<p>A file starts with %PDF-1.4\0</p>", "/", "text/html", Kind.HTML),
        (b"<div><p>A fragment</p></div>", "/part", "", Kind.HTML),
        (b"Use the <p> tag", "/notes.txt", "text/plain", Kind.TEXT),
        (b"https://example.com/\nis our home", "/a.txt", "text/plain", Kind.TEXT),
        (b"# Notes", "/notes.md", VAGUE, Kind.TEXT),
        (b"Terms", "/LICENSE", "", Kind.TEXT),
        (b"import os", "/tool.py", "text/plain", Kind.UNSUPPORTED),
        (b"body {}", "/style", "text/css", Kind.UNSUPPORTED),
        (b"<catalog><book/></catalog>", "/books", "text/xml", Kind.UNSUPPORTED),
        (b"<svg><title>Logo</title></svg>", "/logo", "image/svg+xml", Kind.UNSUPPORTED),
        (gzip.compress(b"a log"), "/log.gz", VAGUE, Kind.UNSUPPORTED),
        (b"Notice: undefined index\n%PDF-1.4", "/a.pdf", "text/html", Kind.PDF),
        (b"", "/a.pdf", "application/pdf", Kind.PDF),
        (OLE + bytes(99), "/locked.docx", VAGUE, Kind.DOCX),
        (OLE + bytes(99), "/old.doc", "application/msword", Kind.UNSUPPORTED),
    ],
)
def test_the_type_and_the_name_settle_what_content_leaves_open(body, path, content_type, kind):
    assert kind_of(body, SITE + path, content_type) is kind


@pytest.mark.parametrize(
    ("content_type", "head"),
    [
        ("video/mp4", b""),
        ("image/svg+xml", b"<svg xmlns='x'>"),
        ("text/html", PNG),
        (VAGUE, ARCHIVE),
        (VAGUE, bytes(range(256))),
        ("application/gzip", gzip.compress(b"project/" + bytes(2000))),
    ],
)
def test_media_and_archives_are_unwanted_from_their_first_bytes(content_type, head):
    assert is_unwanted(content_type, head[:1024])


def test_only_addresses_that_cannot_be_pages_are_unwanted():
    unwanted = ["/a/b.JPG", "/x.tar.gz", "/f.woff2?v=3", "/static/app.js", "/jquery.min.js"]
    wanted = ["/", "/wiki/File:x.png", "/Datei%3Ax.png", "/docs/node.js", "/o/r/blob/main/a.png"]
    wanted += ["/sitemap.xml.gz", "/a.pdf", "/view?file=a.png", "/a.png?action=history", "/zip"]
    assert [path for path in unwanted + wanted if is_unwanted_address(SITE + path)] == unwanted


@given(st.sampled_from([b"", b"\x1f\x8b", b"PK\x03\x04", b"\xff\xfe", b"<"]), st.binary())
def test_nothing_that_is_declared_a_page_and_read_as_one_is_refused_early(start, rest):
    if kind_of(start + rest, SITE + "/", "text/html") is Kind.HTML:
        assert not is_unwanted("text/html", start + rest)
