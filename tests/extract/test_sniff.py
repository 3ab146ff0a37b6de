import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.sniff import (
    OLE,
    ContentKind,
    is_unsupported_body,
    is_unsupported_url,
    sniff_content_kind,
)
from tests.support.files import docx_file, pdf_file, pptx_file, xlsx_file, zip_file
from tests.support.pages import page, rss, sitemap

SITE = "https://example.com"
GENERIC = "application/octet-stream"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(500)
MAP = sitemap(f"{SITE}/a").encode()
ARCHIVE = zip_file({"project/README.txt": "hello " * 50})
SAMPLES = {
    "html": (ContentKind.HTML, page("home").encode()),
    "utf-16 html": (ContentKind.HTML, page("home").encode("utf-16")),
    "xhtml": (ContentKind.HTML, b'<?xml version="1.0"?>\n<!-- x --><html xmlns="x"><body/></html>'),
    "pdf": (ContentKind.PDF, pdf_file(["words"])),
    "docx": (ContentKind.DOCX, docx_file("words")),
    "pptx": (ContentKind.PPTX, pptx_file({"title": "words"})),
    "xlsx": (ContentKind.XLSX, xlsx_file({"a": [["words"]]})),
    "sitemap": (ContentKind.SITEMAP, b"\xef\xbb\xbf\n\n" + MAP),
    "gzipped sitemap": (ContentKind.SITEMAP, gzip.compress(gzip.compress(MAP), mtime=0)),
    "text sitemap": (ContentKind.SITEMAP, f"{SITE}/a\r\n{SITE}/b\r\n".encode()),
    "rss": (ContentKind.FEED, rss().body.encode()),
    "atom": (ContentKind.FEED, b'<feed xmlns="http://www.w3.org/2005/Atom"></feed>'),
    "rdf": (ContentKind.FEED, b'<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel/></rdf:RDF>'),
    "json feed": (ContentKind.FEED, b'{"version": "https:\\/\\/jsonfeed.org\\/version\\/1"}'),
    "json": (ContentKind.UNSUPPORTED, b'[{"price": 3}]'),
    "png": (ContentKind.UNSUPPORTED, PNG),
    "zip": (ContentKind.UNSUPPORTED, ARCHIVE),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_content_decides_when_the_type_is_generic_missing_or_wrong(name):
    kind, body = SAMPLES[name]
    for content_type in ("", GENERIC, "text/plain", "TEXT/HTML; charset=x", "application/zip"):
        assert sniff_content_kind(body, f"{SITE}/download?id=7", content_type) is kind
        if kind is not ContentKind.UNSUPPORTED:
            assert not any(
                is_unsupported_body(content_type, body[:n]) for n in (0, 3, 20, 45, 1024)
            )


@pytest.mark.parametrize(
    ("body", "path", "content_type", "kind"),
    [
        (b"Just words", "/", "text/html", ContentKind.HTML),
        (b'{"debug": 1}<html><p>Words</p></html>', "/", "text/html", ContentKind.HTML),
        (b"<p>A file starts with %PDF-1.4\0</p>", "/", "text/html", ContentKind.HTML),
        (b"<div><p>A fragment</p></div>", "/part", "", ContentKind.HTML),
        (b"Use the <p> tag", "/notes.txt", "text/plain", ContentKind.TEXT),
        (b"https://example.com/\nis our home", "/a.txt", "text/plain", ContentKind.TEXT),
        (b"# Notes", "/notes.md", GENERIC, ContentKind.MARKDOWN),
        (b"Terms", "/LICENSE", "", ContentKind.TEXT),
        (b"import os", "/tool.py", "text/plain", ContentKind.UNSUPPORTED),
        (b"body {}", "/style", "text/css", ContentKind.UNSUPPORTED),
        (b"<catalog><book/></catalog>", "/books", "text/xml", ContentKind.UNSUPPORTED),
        (b"<svg><title>Logo</title></svg>", "/logo", "image/svg+xml", ContentKind.UNSUPPORTED),
        (gzip.compress(b"a log", mtime=0), "/log.gz", GENERIC, ContentKind.UNSUPPORTED),
        (b"Notice: undefined index\n%PDF-1.4", "/a.pdf", "text/html", ContentKind.PDF),
        (b"", "/a.pdf", "application/pdf", ContentKind.PDF),
        (OLE + bytes(99), "/locked.docx", GENERIC, ContentKind.DOCX),
        (OLE + bytes(99), "/old.doc", "application/msword", ContentKind.DOC),
        (OLE + bytes(99), "/setup", GENERIC, ContentKind.UNSUPPORTED),
        (b"<p align=center>Logo</p>", "/README.md", "text/plain", ContentKind.MARKDOWN),
        (b"<p>Rendered</p>", "/README.md", "text/html", ContentKind.HTML),
        (b"part,price", "/export", "application/vnd.ms-excel", ContentKind.UNSUPPORTED),
        (b"{\\rtf1 Words}", "/letter.doc", "application/msword", ContentKind.RTF),
    ],
)
def test_the_type_and_the_name_settle_what_content_leaves_open(body, path, content_type, kind):
    assert sniff_content_kind(body, SITE + path, content_type) is kind


@pytest.mark.parametrize(
    ("content_type", "head"),
    [
        ("video/mp4", b""),
        ("image/svg+xml", b"<svg xmlns='x'>"),
        ("text/html", PNG),
        (GENERIC, ARCHIVE),
        (GENERIC, bytes(range(256))),
        ("application/gzip", gzip.compress(b"project/" + bytes(2000), mtime=0)),
    ],
    # A zip archive holds the time, so an id made from it would differ between xdist workers.
    ids=["video", "svg", "png served as html", "zip", "binary", "gzip"],
)
def test_media_and_archives_are_unwanted_from_their_first_bytes(content_type, head):
    assert is_unsupported_body(content_type, head[:1024])


def test_only_addresses_that_cannot_be_pages_are_unwanted():
    unwanted = ["/a/b.JPG", "/x.tar.gz", "/f.woff2?v=3", "/static/app.js", "/jquery.min.js"]
    wanted = ["/", "/wiki/File:x.png", "/Datei%3Ax.png", "/docs/node.js", "/o/r/blob/main/a.png"]
    wanted += ["/sitemap.xml.gz", "/a.pdf", "/view?file=a.png", "/a.png?action=history", "/zip"]
    assert [path for path in unwanted + wanted if is_unsupported_url(SITE + path)] == unwanted


@given(st.sampled_from([b"", b"\x1f\x8b", b"PK\x03\x04", b"\xff\xfe", b"<"]), st.binary())
def test_nothing_that_is_declared_a_page_and_read_as_one_is_refused_early(start, rest):
    if sniff_content_kind(start + rest, SITE + "/", "text/html") is ContentKind.HTML:
        assert not is_unsupported_body("text/html", start + rest)
