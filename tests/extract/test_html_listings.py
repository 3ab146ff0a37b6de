"""Which pages are listings, and what a page says of its version and translations."""

import pytest

from sitesearch.extract.html import read_html
from sitesearch.model.site import Site
from tests.support.pages import prose

ROOT = "https://example.com"


def read(path, main, body_class="", head=""):
    html = f'<html><head>{head}</head><body class="{body_class}"><main><h1>Name</h1>{main}</main>'
    return read_html(html.encode(), ROOT + path, "text/html", Site(url=ROOT))


def cards(count, words=20, extra="", to="/posts"):
    return "".join(
        f'<article><h2><a href="{to}/{n}">Title {n}</a></h2>{extra}<p>{prose(n, words)}</article>'
        for n in range(count)
    )


DATE, PRICE = '<p><time datetime="2024-01-01">1 January</time></p>', "<p>€ 49.00</p>"
WHOLE_CARDS = "".join(
    f'<a href="/p/{n}"><h3>Title {n}</h3><p>{prose(n, 40)}</p></a>' for n in range(3)
)
SECTIONS = "".join(f"<h2>Step {n}</h2><p>{prose(n)}</p>" for n in range(3))
SECTIONS += "<nav>" + "".join(f'<a href="/{n}">Step {n}</a>' for n in range(3)) + "</nav>"
ARTICLE = f"<p>{prose('own', 400)}</p>"


@pytest.mark.parametrize(
    ("path", "main", "body_class", "expected"),
    [
        ("/tag/roses/", cards(1, 600), "", "archive"),
        ("/schlagwort/rosen/", cards(1), "archive tag", "archive"),
        ("/2024/05/", cards(2), "", "archive"),
        ("/news/?page=2", cards(3), "", "archive"),
        ("/category/news/", cards(2, extra=DATE), "", "archive"),
        ("/news/", cards(3), "", "index"),
        ("/guides/", WHOLE_CARDS, "", "index"),
        ("/category/jackets/", cards(2), "", "index"),
        ("/tag/sale/", cards(4, 5, PRICE), "", "index"),
        ("/c/jackets/page/2/", cards(4, 5, PRICE), "", "archive"),
        ("/c/jackets/", cards(1), "archive tax-product_cat", "index"),
        ("/post", ARTICLE + cards(3), "single category-news tag-roses", ""),
        ("/authors/ada", ARTICLE + cards(2), "", ""),
        ("/guide/tags/create", SECTIONS, "", ""),
        ("/ten-best", cards(5, 200), "", ""),
        ("/threads/1", cards(5, to="/members"), "", ""),
        ("/changelog", cards(5, to="https://code.example/releases"), "", ""),
    ],
)
def test_the_kind_of_listing(path, main, body_class, expected):
    assert read(path, main, body_class).listing == expected


def test_the_version_and_the_translations_are_read():
    head = (
        '<meta name="docsearch:version" content="2.0,latest">'
        '<link rel="alternate" hreflang="de" href="/de/a"><link rel="alternate" hreflang="en" '
        'href="/a"><link rel="alternate" hreflang="x-default" href="/choose">'
        '<link rel="alternate" hreflang="en" type="application/rss+xml" href="/feed">'
    )
    page = read("/a", ARTICLE, head=head)
    assert (page.version, page.translations) == ("2.0,latest", (f"{ROOT}/a", f"{ROOT}/de/a"))
