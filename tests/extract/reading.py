"""Helpers that run extraction on a page that a test writes inline."""

from sitesearch.extract.compose import compose
from sitesearch.extract.html import read_html
from sitesearch.model.page import Template
from sitesearch.model.site import Site
from tests.support.pages import document, words

URL = "https://example.com/docs/page"
# Each way to exclude the HTML at {}. The last one needs the setting exclude=(".excluded",).
EXCLUSIONS = [
    '<div data-swiftype-index="false">{}</div>',
    '<DIV DATA-SWIFTYPE-INDEX="False">{}</DIV>',
    "<div data-elastic-exclude>{}</div>",
    "<div data-pagefind-ignore>{}</div>",
    "<div data-sj-noindex>{}</div>",
    '<div data-addsearch="exclude">{}</div>',
    '<div class="box robots-nocontent">{}</div>',
    "<!--googleoff: index-->{}<!--googleon: index-->",
    "<div><!-- GoogleOff: all -->{}</div><!--googleon:all-->",
    "<!-- eri-no-index -->{}<!--/ eri-no-index-->",
    '<div class="excluded">{}</div>',
]


def read(body, head="", *, title="Title", url=URL, **settings):
    html = document(title, body, head).encode()
    return read_html(html, url, "text/html", Site(url="https://example.com/", **settings))


def composed(page, template=None):
    return compose(page, template or Template(), site="https://example.com/", crawled_at="")


def indexed(body, **settings):
    """Return the words of the body that would be indexed for this HTML."""
    return words(composed(read(body, **settings)).body)
