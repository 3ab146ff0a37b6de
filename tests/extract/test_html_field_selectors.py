import pytest
from parsel import Selector

from sitesearch.config.site import with_settings
from sitesearch.extract.html import check_selectors
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import FieldRule, Site
from tests.extract.reading import EXCLUSIONS, composed, read

SITE = Site(url="https://example.com/")
PRODUCT = """
<h1>Wool <small>new</small> hat</h1>
<div id="about"> <p>Warm</p> <p>and <b title="Very">dry</b></p> Really </div>
<a class="maker" href="/std::hat" title="Acme &amp; Sons">by</a>
<span class="price">€1.299,50 <s>€1.500,00</s></span>
<ul><li data-size="7">S</li><li data-size=" ">M</li><li data-size="9">L</li></ul>
<time datetime="2024-03-05">March 6, 2024</time>
"""


def read_field(html, rule, **settings):
    """Return the value that `rule` gives, after checking it as a crawl does."""
    site = with_settings(SITE, {"fields": {"it": rule}})
    check_selectors(site)
    return read(html, fields=site.fields, **settings).fields.get("it")


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("a.maker::attr(title)", ["Acme & Sons"]),
        ("h1::text", ["Wool", "hat"]),
        ("#about::text", ["Really"]),
        ("#about ::text", ["Warm", "and", "dry", "Really"]),
        ("#about *::text", ["Warm", "and", "dry", "Really"]),
        ("#about ::attr(title)", ["Very"]),
        ("li::attr('data-size')", ["7", "9"]),
        ("a::attr(title), small::text", ["new", "Acme & Sons"]),
        ('a[href*="::"]::attr(href)', ["/std::hat"]),
        ("a::attr(absent)", []),
    ],
)
def test_a_pseudo_element_gives_what_parsel_gives_without_the_blanks(css, expected):
    assert [
        text.strip() for text in Selector(PRODUCT).css(css).getall() if text.strip()
    ] == expected
    value = expected[0] if len(expected) == 1 else expected or None
    assert read_field(PRODUCT, {"css": css}) == value
    assert read_field(PRODUCT, css) == value


@pytest.mark.parametrize(
    ("css", "field_type", "expected"),
    [
        (".price::text", "float", 1299.5),
        ("li::attr(data-size)", "integer", [7, 9]),
        ("time::attr(datetime)", "date", "2024-03-05T00:00:00Z"),
        ("time::text", "date", "2024-03-06T00:00:00Z"),
    ],
)
def test_the_type_of_the_field_applies(css, field_type, expected):
    assert read_field(PRODUCT, {"css": css, "type": field_type}) == expected


def test_a_part_of_a_group_with_no_pseudo_element_gives_its_whole_text():
    assert read_field(PRODUCT, "h1, a::attr(title)") == ["Wool new hat", "Acme & Sons"]


def test_colons_in_quotes_are_no_pseudo_element():
    assert read_field(PRODUCT, {"css": 'a[href*="::"]', "attribute": "title"}) == "Acme & Sons"


def test_blank_text_nodes_do_not_use_up_the_limit_on_values():
    assert read_field("<div>" + "<i></i> " * 300 + "last</div>", "div::text") == "last"


def test_values_beyond_the_limit_are_reported_but_a_body_is_never_cut():
    html = "".join(f"<p>line {n}</p>" for n in range(150))
    page = read(html, fields=dict.fromkeys(["body", "lines"], FieldRule(css="p::text")))
    assert len(composed(page).body.splitlines()) == 150
    assert len(page.fields["lines"]) == 100
    assert page.problems == ("Values of lines after the first 100 were dropped.",)


@pytest.mark.parametrize("exclusion", EXCLUSIONS)
def test_a_pseudo_element_finds_no_excluded_text(exclusion):
    secrets = (
        'secret<b title="secret">secret</b><script>secret</script><noscript>secret</noscript>'
        '<textarea>secret</textarea><template><b title="secret">secret</b></template>'
    )
    hidden = exclusion.format(secrets)
    html = f'<main><p title="one">two</p>{hidden}<template>{hidden}</template><p>three</p></main>'
    found = read_field(html, "main ::text, ::attr(title)", exclude=(".excluded",))
    assert found == ["one", "two", "three"]
    by_xpath = read_field(html, "string(//main)", exclude=(".excluded",))
    assert "three" in by_xpath and "secret" not in by_xpath


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (FieldRule(css="a::before"), "::before is unknown.*::text or ::attr"),
        (FieldRule(css="b::text, a::href()"), r"::href\(\) is unknown"),
        (FieldRule(css="a::attr()"), "::text or ::attr"),
        (FieldRule(css="a::text b"), "not at the end"),
        (FieldRule(css="a[::text"), "parsel cannot use"),
        (FieldRule(css="svg|a::text"), "parsel cannot use"),
        (FieldRule(css="a::attr(title)", attribute="href"), "also has attribute = 'href'"),
        (FieldRule(css="a::text", attribute="href"), "also has attribute = 'href'"),
    ],
)
def test_a_bad_pseudo_element_is_refused_with_its_cause(rule, message):
    with pytest.raises(ConfigError, match=rf"fields\.it\.css has .*{message}"):
        check_selectors(Site(url=SITE.url, fields={"it": rule}))


@pytest.mark.parametrize("key", ["include", "exclude"])
def test_include_and_exclude_take_no_pseudo_element(key):
    with pytest.raises(ConfigError, match=f"{key} has 'p::text', but it must match elements"):
        check_selectors(Site(url=SITE.url, **{key: ("p::text",)}))


def test_the_name_of_an_attribute_may_be_in_any_case():
    html = '<p class="item" data-productId=" A7 ">Hat</p>'
    assert read_field(html, {"css": ".item", "attribute": "data-productId"}) == "A7"
