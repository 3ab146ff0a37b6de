import pytest

from sitesearch.extract.html import check_selectors
from sitesearch.model.errors import ConfigError
from sitesearch.model.page import Link
from sitesearch.model.site import FieldRule, Site
from tests.extract.reading import EXCLUSIONS, composed, indexed, read


@pytest.mark.parametrize("exclusion", EXCLUSIONS)
def test_excluded_text_reaches_no_field_though_its_links_are_followed(exclusion):
    secrets = (
        '<h1>secret</h1><dl><dt>secret</dt></dl><b data-swiftype-name="a">secret</b>'
        '<i data-x="secret">secret</i><a href="/a">secret</a><a href="/b"><img alt="secret"></a>'
        '<meta name="description" content="secret">'
    )
    fields = {
        "b": FieldRule(css="i"),
        "c": FieldRule(xpath="//i/@data-x"),
        "d": FieldRule(xpath="string(/)"),
    }
    page = read(
        f"<p>a</p>{exclusion.format(secrets)}b", title="", exclude=(".excluded",), fields=fields
    )
    assert "secret" not in repr(page)
    assert composed(page).body == "a\nb"
    assert page.links == (Link("https://example.com/a"), Link("https://example.com/b"))


@pytest.mark.parametrize("mark", ['data-swiftype-index="TRUE"', "data-pagefind-body"])
def test_regions_alone_are_indexed_and_the_nearest_mark_decides(mark):
    page = read(
        f"<h1>out</h1><a href='/next'>out</a><div {mark}>one <nav>two</nav>"
        f"<div data-swiftype-index='false'>out <p {mark}>three</p></div>four</div>"
        f"<aside {mark}>five</aside>",
        title="",
    )
    assert composed(page).body == "one\ntwo\nthree\nfour\nfive"
    assert "out" not in repr(composed(page))
    assert page.links == (Link("https://example.com/next"),)


@pytest.mark.parametrize("mark", ["data-elastic-include", 'data-addsearch="include"'])
def test_markup_that_includes_text_leaves_the_rest_of_the_page_alone(mark):
    html = (
        f"<nav>out</nav><main>one<div data-elastic-exclude>out <b {mark}>two</b></div></main>"
        f"<footer><p {mark}>three</p><p>out</p></footer>"
    )
    assert indexed(html) == {"one", "two", "three"}


def test_selectors_choose_the_text_and_an_include_that_matches_nothing_loses_no_page():
    html = '<p>one</p><aside class="in">two <b class="ad">out</b></aside>'
    assert indexed(html, include=(".in",), exclude=(".ad",)) == {"two"}
    assert indexed(html, include=(".absent",)) == {"one"}


def test_markup_beats_selectors():
    html = '<div class="x"><p data-swiftype-index="true">one</p></div><p class="y">out</p>'
    assert indexed(html, include=(".y",), exclude=(".x", "p")) == {"one"}
    html = '<p class="y">one</p><div data-swiftype-index="false"><p class="y">out</p></div>'
    assert indexed(html, include=(".y",)) == {"one"}


def test_custom_fields_are_read_by_css_and_xpath_also_outside_the_included_text():
    fields = {
        "price": FieldRule(css=".price", type="float"),
        "sizes": FieldRule(css="li", attribute="data-size", type="integer"),
        "day": FieldRule(css="time", type="date"),
        "maker": FieldRule(xpath="//dt[.='Maker']/following-sibling::dd[1]"),
        "count": FieldRule(xpath="count(//li)", type="integer"),
        "stock": FieldRule(css="dt", type="integer"),
        "absent": FieldRule(css=".absent"),
        "title": FieldRule(css="main"),
    }
    page = read(
        '<main>Hat</main><b class="price">€1.299,50</b><li data-size="7"><li data-size="8">'
        '<time datetime="2024-03-05">Tuesday</time><dl><dt>Maker<dd><p>Acme<p>Ltd</dl>',
        include=("main",),
        fields=fields,
    )
    assert page.title == "Hat"
    assert page.fields == {
        "price": 1299.5,
        "sizes": [7, 8],
        "day": "2024-03-05T00:00:00Z",
        "maker": "Acme Ltd",
        "count": 2,
    }
    assert page.problems == ("stock was dropped: 'Maker' is not a number.",)


def test_the_field_markup_of_other_products():
    page = read(
        '<b data-swiftype-name="stock" data-swiftype-type="integer">12</b>'
        '<b data-elastic-name="colour">red</b><b data-sj-field="sku" data-sj-value="A1">x</b>'
        '<a href="/a" data-pagefind-meta="by, home[href], kind:Hat, felt">Ada</a>',
        '<meta class="swiftype" name="title" data-type="string" content="Wool hat">'
        '<meta class="swiftype" name="body" data-type="text" content="Only this">'
        '<meta class="swiftype" name="tags" data-type="enum" content="winter">'
        '<meta class="swiftype" name="tags" data-type="enum" content="wool">'
        '<meta class="swiftype" name="at" data-type="location" content="59.3,18.1">'
        '<meta property="st:section" content="Shop"><meta property="st:image" content="/h.png">'
        '<meta name="st:robots" content="nofollow"><meta class="elastic" name="size" content="M">'
        '<meta name="addsearch-custom-field" data-type="double" content="low=1.5;high=2">',
    )
    assert (page.title, composed(page).body) == ("Wool hat", "Only this")
    assert page.image == "https://example.com/h.png"
    assert page.fields == {
        "tags": ["winter", "wool"],
        "at": {"lat": 59.3, "lon": 18.1},
        "stock": 12,
        "section": "Shop",
        "size": "M",
        "colour": "red",
        "sku": "A1",
        "by": "Ada",
        "home": "/a",
        "kind": "Hat, felt",
        "low": 1.5,
        "high": 2,
    }


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"include": ("main", "div[")}, r"include has 'div\['"),
        ({"exclude": ("",)}, "exclude has ''"),
        ({"fields": {"a": FieldRule(css="b >")}}, "fields.a.css has 'b >'"),
        ({"fields": {"a": FieldRule(xpath="//b[")}}, "fields.a.xpath has"),
        ({"fields": {"a": FieldRule()}}, "fields.a needs either css or xpath"),
        ({"fields": {"a.b": FieldRule(css="b")}}, "'a.b' cannot name a field"),
    ],
)
def test_a_bad_selector_or_field_name_is_named(settings, message):
    with pytest.raises(ConfigError, match=message):
        check_selectors(Site(url="https://example.com/", **settings))
