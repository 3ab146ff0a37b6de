import json

import pytest

from sitesearch.extract.feeds import read_feed
from sitesearch.extract.reader import read_page
from sitesearch.model.errors import Unreadable
from sitesearch.model.site import Site
from tests.support.pages import page, prose, rss

SITE = "https://example.com"
FULL_TEXT = {
    "rss": rss(
        "<title>Tide &amp; time</title><link>/tide</link><description>Short</description>"
        "<pubDate>Tue, 05 Mar 2024 11:00:00 +0100</pubDate><category>sea</category>"
        "<content:encoded><![CDATA[<p>Café</p><aside>Also</aside>]]></content:encoded>"
    ).body.replace("<channel>", "<channel><language>fr</language>"),
    "atom": '<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="fr"><entry><link href="tide"/>'
    '<title type="html">Tide &amp;amp; time</title><summary>Short</summary><category term="sea"/>'
    '<published>2024-03-05T10:00:00Z</published><content type="xhtml">'
    '<div xmlns="http://www.w3.org/1999/xhtml"><p>Café</p><p>Also</p></div></content>'
    "</entry></feed>",
    "json": '{"language": "fr", "items": [{"url": "/tide", "title": "Tide & time", "tags": ["sea"],'
    '"summary": "Short", "content_text": "Café\\nAlso", "date_published": "2024-03-05T10:00Z"}]}',
}


def entries(text, encoding="utf-8"):
    return read_feed(text.encode(encoding), f"{SITE}/feed", "text/xml")


def paths(text):
    return [entry.url.removeprefix(SITE) for entry in entries(text)]


def test_rss_items_lead_to_their_link_or_else_their_permalink():
    feed = rss(
        f"<guid>{SITE}/?p=1</guid><link> /one?a=1&copy=2&amp;b=3 </link>",
        f"<guid>{SITE}/two</guid>",
        f'<guid isPermaLink="false">{SITE}/no</guid>',
        '<guid>77</guid><enclosure url="/a.mp3"/>',
        "<link>javascript:go()</link>",
        "<link>/two#comments</link>",
    )
    assert paths("\n\n" + feed.body) == ["/one?a=1&copy=2&b=3", "/two"]


def test_atom_entries_lead_only_to_their_alternate_link():
    assert paths(
        f'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="{SITE}/blog/">'
        '<entry><link rel="edit" href="/edit"/><link href="one"/></entry>'
        f'<entry><id>{SITE}/id</id><link rel="edit" href="/edit"/></entry></feed>'
    ) == ["/blog/one"]


def test_odd_values_in_a_json_feed_cost_only_themselves():
    items = [7, {"id": 1}, {"id": f"{SITE}/a", "title": [], "tags": 3, "date_modified": "x"}]
    assert paths(json.dumps({"items": items})) == ["/a"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FULL_TEXT)
def test_full_text_becomes_a_page_that_is_indexed_whole(name, encoding):
    [entry] = entries(FULL_TEXT[name], encoding)
    found = read_page(entry.html.encode(), entry.url, "text/html", Site(url=SITE))
    assert (entry.url, entry.modified) == (f"{SITE}/tide", 1709632800)
    assert (found.title, found.description, found.language) == ("Tide & time", "Short", "fr")
    assert (found.keywords, found.published_at[:16]) == (("sea",), "2024-03-05T10:00")
    assert [block.text for block in found.blocks] == ["Café", "Also"]


@pytest.mark.parametrize(
    ("description", "content", "is_full"),
    [
        (prose("a"), "", False),
        (prose("a"), prose("a"), False),
        ("Short", f"{prose('a')} [&#8230;]<p>The post A appeared first on B.</p>", False),
        ("Short", f"{prose('a', 400)} <a href='/a'>Continue reading Tide →</a>", False),
        (prose("a", 400), "", True),
        ("", prose("a"), True),
    ],
    ids=range(6),
)
def test_a_teaser_is_not_taken_for_the_page(description, content, is_full):
    item = "<link>/a</link>" + (description and f"<description>{description}</description>")
    item += content and f"<content:encoded><![CDATA[{content}]]></content:encoded>"
    assert bool(entries(rss(item).body)[0].html) is is_full


def test_the_caption_of_a_picture_is_not_taken_for_the_page():
    caption = f"<media:description>{prose('a')}</media:description>"
    assert not entries(rss(f"<link>/a</link><description>Short</description>{caption}").body)[
        0
    ].html


@pytest.mark.parametrize("text", [page("home"), "/etc/hostname", "{broken", '{"a": 1}'])
def test_what_is_no_feed_is_refused(text):
    with pytest.raises(Unreadable):
        entries(text)


def test_an_empty_feed_lists_nothing():
    assert entries("") == entries(rss().body) == []
