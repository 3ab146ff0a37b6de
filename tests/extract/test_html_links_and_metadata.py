import json

import pytest

from sitesearch.extract.html import read_html
from sitesearch.model.page import Link
from sitesearch.model.site import Site
from tests.extract.reading import composed, read

HOST = "https://example.com"


def test_links_come_from_the_whole_page_each_pair_of_target_and_text_once():
    page = read(
        '<nav><a href="a#x"> One\n <b>t</b>wo </a></nav><a href="a">One two</a><a href="a">B</a>'
        '<a href="/i"><img alt="Logo"><svg><title>Icon</title></svg></a><a href="#top">self</a>'
        '<a href="/card"><h3>Hat</h3><p>Wool</p></a><a href="/docs/page">self</a><a>none</a>'
        '<a rel="ugc NoFollow" href="/no">x</a><a href="mailto:a@example.com">x</a>'
        '<!--eri-no-follow--><a href="/no">x</a><!--/eri-no-follow-->'
        '<map><area href="/area" alt="North"></map><iframe src="/frame"></iframe>'
    )
    assert [(link.url.removeprefix(HOST), link.text) for link in page.links] == [
        ("/docs/a", "One two"),
        ("/docs/a", "B"),
        ("/i", "Logo"),
        ("/card", "Hat Wool"),
        ("/area", "North"),
        ("/frame", ""),
    ]


def test_the_first_parsed_base_decides():
    head = '<!-- <base href="/no/"> --><base target="_top"><base href="/v2/"><base href="/no/">'
    assert read('<a href="a">x</a>', head).links == (Link(f"{HOST}/v2/a", "x"),)


def test_only_the_robots_tags_that_address_us_are_kept():
    head = (
        '<META NAME="ROBOTS" CONTENT="NOINDEX"><meta property="st:robots" content="nofollow">'
        '<meta name="googlebot" content="none"><meta name="OldBot" content="noarchive">'
    )
    assert read("", head, robots_agent="oldBOT").robots == (
        ("robots", "NOINDEX"),
        ("st:robots", "nofollow"),
        ("oldbot", "noarchive"),
    )
    assert read("", "<meta data-sj-noindex>").robots == (("robots", "noindex"),)


@pytest.mark.parametrize(
    ("head", "body", "expected"),
    [
        (f'<link rel="Canonical" href="/a"><link rel="canonical" href="{HOST}/a#x">', "", "/a"),
        ('<img src="pixel"><link rel="canonical" href="/a">', "", "/a"),
        ('<link rel="canonical" href="/a"><link rel="canonical" href="/b">', "", ""),
        ('<link rel="canonical" href="">', "", ""),
        ("", '<p>A comment</p><link rel="canonical" href="/a">', ""),
    ],
)
def test_a_canonical_counts_when_the_head_names_just_one(head, body, expected):
    assert read(body, head).canonical.removeprefix(HOST) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0; URL=/new", "/new"),
        ("1.5;url = '/new'", "/new"),
        ("0,/new", "/new"),
        ("300; url=/logout", ""),
        ("0; url=page", ""),
        ("0; url=", ""),
        ("2", ""),
        ("0;", ""),
        ("0; url=javascript:go()", ""),
    ],
)
def test_only_a_quick_meta_refresh_to_another_address_is_a_redirect(content, expected):
    tag = f'<meta http-equiv="Refresh" content="{content}">'
    assert read("", tag).refresh.removeprefix(HOST) == expected
    assert read("", f"<noscript>{tag}</noscript>").refresh == ""


def test_announced_feeds_are_found_and_an_api_is_none():
    types = {"r": "rss+xml", "a": "atom+xml", "j": "feed+json", "feed.json": "json", "api": "json"}
    link = '<link rel="alternate" href="/{}" type="application/{}">'
    feeds = read("", "".join(link.format(*pair) for pair in types.items())).feeds
    assert feeds == tuple(f"{HOST}/{name}" for name in ("r", "a", "j", "feed.json"))


def test_metadata_comes_from_html_before_open_graph():
    page = read(
        "<p>x</p>",
        '<meta property="og:description" content="Second"><meta name="Description" content="First">'
        '<meta name="keywords" content="a b, c;a b"><meta property="og:image" content="i.png">'
        '<meta property="article:published_time" content="2024-03-05T10:00:00+02:00">'
        '<meta property="article:modified_time" content="soon">',
    )
    assert (page.description, page.keywords) == ("First", ("a b", "c"))
    assert (page.image, page.language) == (f"{HOST}/docs/i.png", "en")
    assert (page.published_at, page.modified_at) == ("2024-03-05T08:00:00Z", "")
    assert page.problems[0].startswith("modified_at was dropped: 'soon' is not a date.")


def test_json_ld_gives_what_it_says_of_the_page_and_not_of_the_site():
    graph = [
        {"@type": "WebSite", "description": "The site"},
        {"@type": "ImageObject", "@id": "#i", "url": "/i.png"},
        {
            "@type": ["Article"],
            "headline": "Tom &amp; Jerry\ud800",
            "description": "The page",
            "image": {"@id": "#i"},
            "dateModified": "2024-03-05",
        },
    ]
    scripts = ("{broken", "[" * 5000 + "{", f"//<![CDATA[\n{json.dumps({'@graph': graph})};//]]>")
    head = "".join(f'<script type="application/ld+json">{code}</script>' for code in scripts)
    page = read("<p>x</p>", head, title="")
    assert (page.title, page.description) == ("Tom & Jerry", "The page")
    assert (page.image, page.modified_at) == (f"{HOST}/i.png", "2024-03-05T00:00:00Z")


def test_a_page_with_no_title_takes_its_heading_and_then_its_name():
    drawing = "<svg><title>Close</title></svg>"
    assert composed(read(f"{drawing}<h2>Sub</h2><h1>Team</h1>", title="")).title == "Team"
    assert composed(read(f"{drawing}<p>x</p>", title="")).title == "page"


def test_a_description_loses_its_markup_and_a_marked_time_dates_the_last_change():
    data = json.dumps({"@type": "Product", "description": "<p>Warm</p><p>and <b>dry</b></p>"})
    page = read(
        '<time itemprop="dateModified" datetime="2024-04-01">April</time>',
        f'<script type="application/ld+json">{data}</script>',
    )
    assert (page.description, page.modified_at) == ("Warm and dry", "2024-04-01T00:00:00Z")


def test_a_space_in_the_name_of_a_marked_field_becomes_an_underscore():
    assert read('<p data-pagefind-filter="Hat size">M</p>').fields == {"Hat_size": "M"}


def test_nested_fields_are_read_only_until_they_add_up_to_many_pages():
    html = "".join(f'<div data-swiftype-name="f{n // 99}">{n} ' for n in range(900))
    assert list(read(html).fields) == ["f0"]


def test_xhtml_that_is_served_as_html_keeps_its_text_and_accents_are_composed():
    body = '<?xml version="1.0"?><html><head><script src="a.js"/></head><p>Cafe\u0301</p></html>'
    page = read_html(body.encode(), f"{HOST}/", "text/html", Site(url=HOST))
    assert composed(page).body == "Caf\xe9"
