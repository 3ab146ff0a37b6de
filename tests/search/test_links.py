"""A hit's link lands on the match. Chromium shows where it scrolls to."""

from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from sitesearch.extract.compose import compose
from sitesearch.extract.html import read_html
from sitesearch.index.tokenizer import tokenize
from sitesearch.model.document import Section
from sitesearch.model.page import Template
from sitesearch.model.site import Site as SiteSettings
from sitesearch.search.links import link_to_match
from sitesearch.search.snippets import Highlighter
from sitesearch.search.text_fragments import text_directives
from tests.support.engines import SITE, doc
from tests.support.pages import HTML, document, prose

GAP = '<div style="height: 2300px"></div>'
OPENING = f"<h1>Manual</h1><p>{prose('a')}</p>"
SETUP = f'{OPENING}{GAP}<h2 id="setup">Setup</h2><p>{prose("b")}</p>'
# For each case: a query, and a page's main text, in which the match has the class "match".
CASES = {
    "a heading with no id": (
        "walrus",
        f'{SETUP}{GAP}<h2>Care</h2><p class="match">Feed the walrus twice a day.</p>',
    ),
    "a heading that repeats the title": (
        "walrus",
        f'{GAP}<h1 id="top">Manual</h1><p class="match">Feed the walrus twice a day.</p>',
    ),
    "far under an anchor": ("walrus", f'{SETUP}{GAP}<p class="match">It is a walrus.</p>'),
    "a heading that the menu lists too": (
        "menu entry",
        f'{OPENING}{GAP}<h2 class="match">Menu entry</h2><p>{prose("c")}</p>',
    ),
    "a last line that the menu has too": (
        "menu entry",
        f'{OPENING}{GAP}<p>{prose("c")}</p><p class="match">Menu entry</p>',
    ),
    "words that stand earlier too": (
        "walrus tusks",
        f"{OPENING}<p>The WALRUS lives on the ice of the far north, and sleeps.</p>"
        f'<p>{prose("d", 80)}</p>{GAP}<p class="match">'
        "The walrus lives on the ice of the far north, and has tusks.</p>",
    ),
    "marks with a meaning in a URL": (
        "walrus",
        f'{OPENING}{GAP}<p class="match">A walrus-, -b &amp; 100%20 #c:~:d+e, "é"/ß?</p>',
    ),
    "inline markup": (
        "walrus",
        f'{OPENING}{GAP}<p class="match">The <b>wal</b>rus is\n  <a href="/a">very</a> '
        "<i>large</i> and&nbsp;lives in cold wa&shy;ter.</p>",
    ),
    "a footnote's mark": (
        "walrus",
        f'{OPENING}{GAP}<p class="match">The walrus is<sup><a href="#fn1">[1]</a></sup> very '
        "large and lives in cold water.</p>",
    ),
    "lines of code": (
        "walrus",
        f'{OPENING}{GAP}<pre class="match">def feed_walrus(fish):\n    return len(fish) > 20</pre>',
    ),
    "a script without spaces": (
        "海象",
        f'{OPENING}{GAP}<p class="match">北极很冷，那里的海象每天都吃很多贝类。它们很重。</p>',
    ),
}


def link_for(q, page):
    snippet = Highlighter(dict.fromkeys(tokenize(q), 1.0), "", page.language).snippet_for(page)
    return link_to_match(page, snippet)


def test_a_browser_scrolls_to_the_match(site, tab):
    for number, (case, (q, main)) in enumerate(CASES.items()):
        url = f"{site.url}/{number}"
        menu = '<nav><a href="/">Menu entry</a> <a href="/w">Walrus</a></nav>'
        html = site.routes[f"/{number}"] = document("Manual", f"{menu}<main>{main}</main>{GAP}")
        page = read_html(html.encode(), url, HTML, SiteSettings(url=site.url))
        link, _ = link_for(q, compose(page, Template(), site=site.url, crawled_at=""))
        tab.goto(link)
        expect(tab.locator(".match"), f"{case}: {link}").to_be_in_viewport(timeout=15_000)


BODY = "Manual\nSetup\nPlug it in.\nCare\nFeed the walrus."


def manual(path="/", anchor="setup", **more):
    sections = Section("Manual", "", 0), Section("Setup", anchor, 7), Section("Care", "", 25)
    return doc(path, "Manual", BODY, sections=sections, **more)


def test_an_anchor_or_the_top_is_enough_for_a_match_that_is_there():
    assert link_for("plug", manual()) == link_for("setup", manual()) == (f"{SITE}/#setup", "Setup")
    assert link_for("manual", manual()) == (f"{SITE}/", "")


def test_the_heading_is_the_one_above_the_match_and_the_anchor_stays_as_a_fallback():
    link, heading = link_for("walrus", manual())
    assert link.startswith(f"{SITE}/#setup:~:text=") and heading == "Care"


@pytest.mark.parametrize(
    ("page", "link"),
    [
        (manual("/a.pdf", "page=2", content_type="application/pdf"), "/a.pdf#page=2"),
        (manual("/#/guide", ""), "/#/guide"),
        (manual("/#!/guide", "!/guide?id=setup"), "/#!/guide?id=setup"),
        (manual("/", "/?id=setup"), "/#/?id=setup"),
    ],
)
def test_a_file_or_a_route_gets_no_text_fragment(page, link):
    assert link_for("walrus", page)[0] == SITE + link


@given(st.text(st.sampled_from("ab -,&%#\n。図é"), min_size=1, max_size=700), st.data())
def test_a_directive_quotes_whole_words_of_one_line_and_is_escaped(body, data):
    directives = text_directives(body, data.draw(st.integers(0, len(body) - 1)))
    assert directives.isascii() and not set(directives) & set(" #\n")
    for directive in filter(None, directives.split("&")):
        terms = directive.removeprefix("text=").split(",")
        assert len(terms) <= 2 and "".join(terms).count("-") == len(terms) - 1
        for text in (unquote(term.strip("-")) for term in terms):
            assert text and text == text.strip() and text in body and "\n" not in text
