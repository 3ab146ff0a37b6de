"""What the box shows of a hit, by default and as its owner chooses, and where a hit leads."""

from playwright.sync_api import expect

from sitesearch.model.document import Document, Variant
from tests.support.browser import accessibility_faults

BOXES = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"


def test_pictures_prices_dates_and_types_tell_hits_apart_with_no_set_up(tab, embed):
    embed()
    tab.get_by_role("button", name="Search").click()
    field = tab.get_by_role("combobox", name="Search")
    field.fill("winter sale")
    expect(tab.locator(".option time")).to_have_count(6)
    assert len(set(tab.locator(".option time").all_inner_texts())) == 6
    field.fill("jacket")
    expect(tab.locator(".option .loaded img")).to_have_count(4)
    prices = {"€59", "€89.50", "€120", "€1,249"}
    assert set(tab.locator(".option .price").all_inner_texts()) == prices
    assert accessibility_faults(tab) == []
    field.press("Enter")
    expect(tab.locator("li .loaded img")).to_have_count(4)
    assert set(tab.locator("li .price").all_inner_texts()) == prices
    expect(tab.locator("li", has_text="€120")).to_contain_text("Sold out")
    expect(tab.locator("li", has_text="Sizes").locator(".type")).to_have_text("PDF")
    expect(tab.locator("li", has_text="Winter sale").locator("time")).to_have_text("Jan 6, 2021")
    assert embed.violations == []


def test_a_picture_that_is_blocked_or_broken_leaves_a_tile_and_moves_nothing(
    tab, embed, host, monkeypatch
):
    embed("inline", "?q=jacket")
    expect(tab.locator(".loaded")).to_have_count(4)
    layout = tab.locator(".picture, .title").evaluate_all(BOXES)
    monkeypatch.setitem(host.routes, "/red.svg", "no picture")
    for pictures, loaded in [(True, 3), (False, 0)]:
        embed("inline", "?q=jacket", pictures=pictures, path=f"/{loaded}")
        expect(tab.locator(".picture svg")).to_have_count(6)
        expect(tab.locator("img")).to_have_count(loaded)
        assert tab.locator(".picture, .title").evaluate_all(BOXES) == layout


def test_prices_keep_their_currencies_and_ranges(tab, embed, service, host):
    offers = [
        {"price": 80, "price_max": 140.5, "currency": "EUR", "availability": "SoldOut"},
        {"price": 15800, "currency": "JPY", "availability": "PreSale"},
    ]
    pages = [
        Document(url=f"{host.url}/{number}", site=host.url, title="Parka", fields=fields)
        for number, fields in enumerate(offers)
    ]
    service.index_documents(*pages, collection="abroad")
    embed('inline limit="1" sort="price"', "?q=parka", collection="abroad")
    expect(tab.locator(".facts > *")).to_have_text(["€80 – €140.50", "Sold out"])
    expect(tab.get_by_role("group", name="Price", exact=True)).to_be_visible()
    tab.get_by_role("group", name="Currency").get_by_label("JPY").check()
    expect(tab.locator(".facts > *")).to_have_text(["¥15,800", "Pre-order"])


def test_the_owner_chooses_the_fields(tab, embed):
    embed('inline fields="price, colour" sort="-price"', "?q=trail")
    expect(tab.get_by_role("listitem").first).to_have_text("Trail jacket€1,249Colour: black")
    assert tab.locator(".picture").count() == 0


def test_a_pages_text_stays_text_in_a_template(tab, embed, service, host):
    text = """"><img src=x onerror=alert(1)> {{url}} &amp; a/b?c"""
    fields = {"note": text, "link": "javascript:alert(1)", "price": 5}
    url = f"{host.url}/odd"
    page = Document(url=url, site=host.url, title=f"Odd {text}", body="Odd", fields=fields)
    service.index_documents(page, collection="odd")
    templates = """
      <template>
        <a id="hit" href="{{url}}" title="A {{ note }}">{{title}}</a>
        <b>{{note}}</b> <i>{{price}}</i>
        <a id="part" href="/tag/{{note}}">tag</a> <a id="whole" href="{{fields.link}}">link</a>
        <a id="script" href="javascript:go('{{note}}')">go</a> <img src="{{image}}" alt="{{title}}">
        <u data-if="date">On {{date}}</u> <s id="other" style="{{note}}" onclick="{{note}}"></s>
      </template>
      <template data-for="suggestion">{{image}} <em>{{note}}</em></template>"""
    embed(query="?site-search=odd", children=templates, collection="odd")
    expect(tab.locator("li b")).to_have_text(text)
    expect(tab.locator("li i")).to_have_text("5")
    expect(tab.locator("#hit")).to_have_text(f"Odd {text}")
    expect(tab.locator("#hit mark")).to_have_text("Odd")
    expect(tab.locator("#hit")).to_have_attribute("title", f"A {text}")
    assert tab.locator("#part").evaluate("a => decodeURIComponent(a.pathname)") == f"/tag/{text}"
    for selector in ("#whole", "#script", "#other"):
        assert tab.locator(selector).evaluate("node => node.getAttributeNames()") == ["id"]
    assert tab.locator("li u, img[src]").count() == 0
    tab.get_by_role("combobox", name="Search").fill("od")
    expect(tab.locator(".option em")).to_have_text(text)
    tab.keyboard.press("Enter")
    tab.keyboard.press("ArrowDown")
    expect(tab.locator("#hit")).to_be_focused()
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("heading", name="Arrived")).to_be_visible()


def test_a_hit_lands_on_its_match_under_a_heading_with_no_id(tab, embed):
    embed("inline", "?q=zipper")
    tab.get_by_role("link", name="Care › Repairs").click()
    expect(tab.get_by_role("heading", name="Care")).not_to_be_in_viewport()
    expect(tab.get_by_text("broken zipper")).to_be_in_viewport()


def test_the_pages_language_and_version_choose_the_hits_and_the_texts(tab, embed, service, host):
    copies = [("en", "2.0"), ("en", "1.0"), ("de", "2.0"), ("de", "1.0")]
    pages = [
        Document(
            url=f"{host.url}/{language}/{folder}/{version}/setup",
            site=host.url,
            title=f"Setup {folder} {language} {version}",
            language=language,
            dir1=language,
            site_section=folder,
            variant=Variant(set_id=folder, order=order, versions=(version,)),
        )
        for folder in ("docs", "api")
        for order, (language, version) in enumerate(copies)
    ]
    service.index_documents(*pages, collection="manual")
    embed("inline", "?q=setup+docs", path="/de/docs/1.0/find", lang="de-AT", collection="manual")
    expect(tab.locator(".title").first).to_have_text("Setup docs de 1.0")
    german = service.get("strings", language="de").json()["strings"]
    expect(tab.get_by_role("searchbox")).to_have_attribute("placeholder", german["placeholder"])
    tab.get_by_role("searchbox").fill("setup")
    sections = tab.get_by_role("group", name=german["facet.dir1"]).locator(".value")
    expect(sections).to_have_text(["Api", "Docs"])
    tab.evaluate("document.documentElement.lang = 'en'")
    expect(tab.locator(".count")).to_have_text("2 results")
    expect(tab.locator(".title", has_text="docs")).to_have_text(["Setup docs en 1.0"])
