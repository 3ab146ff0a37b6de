import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.html import read_html
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Page
from sitesearch.model.site import Site
from tests.extract.reading import URL, composed, indexed, read
from tests.support.pages import document

SITE = Site(url="https://example.com/")


@pytest.mark.parametrize(
    ("html", "lines"),
    [
        ("<h2>red</h2><p>green</p>blue<ul><li>a<li>b<br>c</ul>", "red|green|blue|a|b|c"),
        ("<table><tr><td>left<td>right</table>", "left|right"),
        ("<p><b>H</b>arbour light<em>house</em> H<sub>2</sub>O</p>", "Harbour lighthouse H2O"),
        ("<p>1<sup>st</sup> note<sup>3</sup> 10<sup>6</sup></p>", "1st note 3 10 6"),
        ("<p><span>os.</span><span>getcwd</span> <span>a</span><span>B</span>", "os.getcwd a B"),
        ("<p><a href=/a>one</a><a href=/b>two</a> lo<!-- x -->ng<wbr>er</p>", "one two longer"),
        ("<p>a<script>x</script><style>y</style><template>z</template> b</p>", "a b"),
        (
            "<pre>def f():\n    <span>return</span> 1</pre><pre>a<br>b</pre>",
            "def f(): return 1|a|b",
        ),
        ("<p>one\n two&nbsp;\x07three\0</p>", "one two three"),
        ("<p><ruby>東<rt>とう</rt>京<rt>きょう</rt></ruby></p>", "東京"),
        ("<x-card><template shadowrootmode=open><p>shade</p></template></x-card>", "shade"),
    ],
)
def test_each_block_is_a_line_whose_words_are_neither_glued_nor_split(html, lines):
    assert composed(read(html)).body.split("\n") == lines.split("|")


@pytest.mark.parametrize(
    ("word", "codec", "header", "head"),
    [
        ("smörgås", "cp1252", "text/html; charset=ISO-8859-1", ""),
        ("привет", "cp1251", "text/html", '<meta charset="windows-1251">'),
        ("blåbär", "utf-8-sig", "text/html; charset=windows-1252", ""),
        ("図書館", "utf-16", "text/html", '<meta charset="utf-8">'),
    ],
)
def test_the_encoding_comes_from_the_mark_the_header_or_the_page(word, codec, header, head):
    page = read_html(document(word, f"<p>{word}</p>", head).encode(codec), URL, header, SITE)
    assert (page.title, composed(page).body) == (word, word)


def test_a_broken_byte_costs_only_itself():
    page = read_html(b"<title>a\xff</title><p>b\xc3 c", URL, "text/html; charset=utf-8", SITE)
    assert (page.title, composed(page).body) == ("a\ufffd", "b\ufffd c")


def test_xhtml_keeps_what_follows_an_empty_element_and_what_is_in_cdata():
    xhtml = (
        b'<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js"/></head>'
        b'<body><a id="x"/><p>one<br/><![CDATA[a <b> c]]></p><textarea/><p>two</p></body></html>'
    )
    page = read_html(xhtml, URL, "application/xhtml+xml", SITE)
    assert composed(page).body == "one\na <b> c\ntwo"


def test_deep_nesting_loses_nothing_until_its_limit():
    assert indexed("<div><span>" * 2000 + "bottom") == {"bottom"}
    with pytest.raises(Unreadable, match="nest over 25,000 deep"):
        read("<div>" * 200_000)


@pytest.mark.parametrize(
    ("html", "anchor"),
    [
        ('<h2 id="a">Setup<a class="headerlink" href="#a">¶</a></h2>', "a"),
        ('<h2><a name="a"></a>Setup</h2>', "a"),
        ('<h2><span id="a">Setup</span><span class="mw-editsection">[edit]</span></h2>', "a"),
        ('<a id="a"></a>\n<h2>Setup</h2>', "a"),
        ('<p><a name="a"></a></p><h2>Setup</h2>', "a"),
        ('<div id="a"><div class="titlepage"><div><h2>Setup</h2></div></div></div>', "a"),
        ('<section id="a"><p>Step 1</p><h2>Setup</h2></section>', "a"),
        ('<h2><a href="#caf%C3%A9"><span>#</span></a> Setup</h2>', "café"),
        ('<section id="a"><h2>First</h2><p>text</p><h2>Setup</h2></section>', ""),
    ],
)
def test_a_section_starts_at_its_heading_and_has_its_anchor(html, anchor):
    found = composed(read(f"<p>Opening</p>{html}<p>Steps</p>"))
    section = found.sections[-1]
    assert (section.title, section.anchor) == ("Setup", anchor)
    assert found.body[section.start :] == "Setup\nSteps"


@pytest.mark.parametrize(
    ("html", "terms"),
    [
        ("<dl><dt><code>work_mem</code> (integer)</dt><dd>Memory</dd></dl>", ("work_mem",)),
        ('<dl><dt id="os.chdir">os.chdir(path)</dt></dl>', ("os.chdir", "chdir")),
        ("<dl><dt>-f FILE, --file=FILE</dt></dl>", ("-f", "--file")),
        (
            "<p>A <dfn>tuple</dfn> or <em class=firstterm>row</em>, <em>no</em></p>",
            ("tuple", "row"),
        ),
        ('<p><a id="x"></a> <code>lower</code> ( text )</p>', ("lower",)),
        ('<pre class="synopsis">int lo_tell(PGconn *conn);</pre>', ("lo_tell",)),
        ('<dl><dt><a href="/x">1.1. An entry in a table of contents</a></dt></dl>', ()),
        ("<p>Call <code>f</code> now</p><pre>print(1)</pre>", ()),
    ],
)
def test_terms_are_what_a_page_defines(html, terms):
    assert composed(read(html)).terms == terms


PIECES = (
    "<div>|</div>|<p>|<h1>|</h1>|<h2 id=a>|<a href=x>|<a id=y>|</a>|<main>|</main>|<nav>|<aside>"
    "|<article>|<table><td>|<pre>|<dt>|<dfn>|<button>|<svg>|<title>|<script>|</script>|<br>|<sup>"
    "|<frameset>|<template shadowrootmode=open>|<noscript>|<p data-swiftype-index=true>"
    "|<b data-pagefind-ignore>|<i data-elastic-include>|<!--googleoff: all-->|<div class=related>"
    "|<span data-swiftype-name=n>|<base href=//[>|<meta http-equiv=refresh content=0;>|<?x>|\0|¶"
    "|word |Loading…|<html data-pagefind-body>|<body data-sj-noindex>|<header>|<dialog>"
    f"|{'prose ' * 300}"
).split("|")


@given(
    st.lists(st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=3), max_size=40),
    st.sampled_from(["text/html; charset=utf-8", "application/xhtml+xml"]),
)
def test_any_soup_of_tags_gives_a_page_that_can_be_stored_and_composed(pieces, content_type):
    page = read_html(b"<html lang=en>" + b"".join(pieces), URL, content_type, SITE)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(page), type=Page) == page
    assert all(b.text and b.text == " ".join(b.text.split()) for b in page.blocks)
    found = composed(page)
    assert all(found.body.startswith(each.title, each.start) for each in found.sections)
