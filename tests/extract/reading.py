"""Helpers that run extraction on a page that a test writes inline."""

from sitesearch.extract.compose import compose
from sitesearch.extract.html import read_html
from sitesearch.model.page import Template
from sitesearch.model.site import Site
from tests.support.pages import document, words

URL = "https://example.com/docs/page"


def read(body, head="", *, title="Title", url=URL, **settings):
    html = document(title, body, head).encode()
    return read_html(html, url, "text/html", Site(url="https://example.com/", **settings))


def composed(page, template=None):
    return compose(page, template or Template(), site="https://example.com/", crawled_at="")


def indexed(body, **settings):
    """Return the words of the body that would be indexed for this HTML."""
    return words(composed(read(body, **settings)).body)
