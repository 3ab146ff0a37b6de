"""Filters, ranges, sorting and the cloud, and how the page's address keeps a search."""

import re

import pytest
from playwright.sync_api import expect

from sitesearch.web.widget.embed import embed_code
from tests.support.box import go_back
from tests.support.browser import accessibility_faults


def test_sorts_and_ranges_of_numbers_and_dates_live_in_the_address(tab, embed):
    embed("inline", "?q=jacket")
    prices = tab.locator("li .price")
    tab.get_by_role("combobox", name="Sort by").select_option(label="Price: high to low")
    expect(prices).to_have_text(["€1,249", "€120", "€89.50", "€59"])
    price = tab.get_by_role("group", name="Price (EUR)")
    price.get_by_label("From").fill("120")
    price.get_by_label("To").fill("60.5")
    tab.keyboard.press("Enter")
    expect(prices).to_have_text(["€120", "€89.50"])
    expect(price.get_by_label("To")).to_be_focused()
    expect(price.get_by_label("To")).to_have_attribute("placeholder", "1,249")
    assert tab.url.endswith("?q=jacket&q-filter=price%3A60.5..120&q-sort=price%3Adesc")
    tab.reload()
    expect(prices).to_have_text(["€120", "€89.50"])
    expect(price.get_by_label("From")).to_have_value("60.5")
    assert accessibility_faults(tab) == []
    tab.get_by_role("button", name="Remove the filter Price: 60.5 – 120").click()
    expect(prices).to_have_count(4)

    embed("inline", "?q=winter+sale&q-sort=-published_at")
    dates = tab.get_by_role("group", name="Date")
    dates.get_by_role("button", name="Apply").click()
    assert "filter" not in tab.url
    dates.get_by_label("From").fill("2024-01-09")
    dates.get_by_role("button", name="Apply").click()
    expect(tab.locator("time")).to_have_text(["Jan 10, 2025", "Jan 9, 2024"])
    assert "published_at%3A2024-01-09..&" in tab.url
    dates.get_by_label("To").clear()
    dates.get_by_label("To").fill("2025-01-10")
    dates.get_by_role("button", name="Apply").click()
    assert "published_at%3A2024-01-09..2025-01-10&" in tab.url


@pytest.mark.parametrize(
    ("language", "typed"),
    [
        ("en", {"49,90": "49.9", "$1,000": "1000", "1.299,50 €": "1299.5", "-.5": "-0.5"}),
        ("de", {"1.000": "1000", "1,250": "1.25", "Fr. 1'200.50": "1200.5", "٥٠": "50"}),
    ],
)
def test_a_range_takes_numbers_as_people_type_them(tab, embed, language, typed):
    embed("inline no-cloud", "?q=jacket", lang=language)
    high = tab.locator(".numbers input").last
    for text, number in typed.items():
        high.fill(text)
        high.press("Enter")
        assert tab.url.endswith(f"price%3A..{number}")
    high.fill("50-100")
    high.press("Enter")
    assert tab.url.endswith(f"price%3A..{number}")


def test_an_unfinished_word_gives_the_same_list_after_a_reload_and_back(tab, embed):
    embed("inline")
    count, titles = tab.locator(".count"), tab.locator(".title")
    tab.get_by_role("searchbox").press_sequentially("camp")
    expect(count).to_have_text("8 results")
    expect(tab).to_have_url(re.compile(r"q=camp&"))
    expect(tab.get_by_role("button", name="paper signatures", exact=True)).to_be_visible()
    listed = titles.all_inner_texts()
    tab.reload()
    expect(titles).to_have_text(listed)
    tab.get_by_role("link").first.click()
    expect(tab.get_by_role("heading", name="Arrived")).to_be_visible()
    go_back(tab)
    expect(titles).to_have_text(listed)
    tab.get_by_role("searchbox").press("Enter")
    expect(count).to_have_text("2 results")
    tab.get_by_role("button", name="Include words that begin with “camp” (8)").click()
    expect(titles).to_have_text(listed)
    embed("inline", "?q=ca")
    expect(count).to_have_text("9 results")


def test_see_all_opens_the_list_that_it_counted_and_the_cloud_narrows_that_list(tab, embed):
    embed()
    tab.get_by_role("button", name="Search").click()
    tab.keyboard.type("camp")
    tab.get_by_role("option", name="See all 8 results").click()
    expect(tab.locator(".count")).to_have_text("8 results")
    tab.get_by_role("button", name="paper signatures", exact=True).click()
    expect(tab.locator(".count")).to_have_text("3 results")
    assert tab.locator(".remark").count() == 0


def test_see_all_counts_the_list_in_the_owners_order_and_a_sort_hides_nothing_silently(tab, embed):
    embed('sort="price" sorts="price"')
    tab.get_by_role("button", name="Search").click()
    tab.get_by_role("combobox", name="Search").fill("winter sale jacket")
    tab.get_by_role("option", name="See 1 result").click()
    count, order = tab.locator(".count"), tab.get_by_role("combobox", name="Sort by")
    expect(count).to_have_text("1 result")
    order.select_option("relevance")
    expect(count).not_to_have_text("1 result")
    with_weak_matches = count.text_content()
    order.select_option("price")
    tab.get_by_role("button", name=f"See all {with_weak_matches} (Best match)").click()
    expect(count).to_have_text(with_weak_matches)


def test_one_word_or_a_topic_gives_results_with_no_talk_of_missing_words(tab, embed):
    embed("inline")
    tab.locator(".term").first.click()
    expect(tab.get_by_role("listitem").first).to_be_visible()
    assert tab.locator(".remark").count() == 0
    tab.get_by_role("searchbox").fill("water")
    tab.keyboard.press("Enter")
    expect(tab.locator("li mark").first).to_have_text("water")
    assert tab.locator(".remark").count() == 0


def test_a_tick_narrows_the_owners_filter_and_an_address_cannot_widen_it(tab, embed):
    attributes = 'inline filter="dir1:news;dir1:help" facets="dir1"'
    embed(attributes, "?q=jacket")
    expect(tab.locator(".count")).to_have_text("2 results")
    tab.get_by_role("checkbox", name="Help").check()
    expect(tab.locator(".title")).to_have_text(["Sizes"])
    expect(tab.locator(".facet .value")).to_have_text(["Help", "News"])
    embed(attributes, "?q=jacket&q-filter=dir1:shop")
    expect(tab.locator(".notice button")).to_have_text("Show 2 results without filters")


def test_a_kept_filter_that_leaves_nothing_is_named_as_the_cause(tab, embed):
    embed("inline", "?q=jacket&q-filter=site_section:shop")
    expect(tab.locator(".count")).to_have_text("4 results")
    tab.get_by_role("searchbox").fill("jacket monday")
    expect(tab.locator(".remark button")).to_contain_text("without filters")
    tab.get_by_role("searchbox").fill("soup")
    expect(tab.locator(".notice strong")).to_have_text("No results for “soup” with these filters")
    tab.get_by_role("button", name="Show 1 result without filters").click()
    expect(tab.get_by_role("link")).to_have_text(["Lentil soup"])
    tab.get_by_role("searchbox").fill("zzzz")
    expect(tab.locator(".notice")).to_contain_text("Try fewer")
    embed("inline", "?q=soup&q-filter=published_at:x..y")
    tab.get_by_role("button", name="Clear filters").click()
    expect(tab.get_by_role("link")).to_have_text(["Lentil soup"])


def test_of_two_boxes_back_opens_only_the_one_that_searched(tab, embed, service, proxy):
    code = embed_code(proxy.url, service.key())
    embed.show(code + code.replace(" key=", ' id="second" filter="dir1:help" key='))
    tab.locator("#second").get_by_role("button", name="Search").click()
    tab.keyboard.type("jacket")
    tab.keyboard.press("Enter")
    tab.get_by_role("link", name="Sizes").click()
    expect(tab.get_by_role("heading", name="Arrived")).to_be_visible()
    for come_back in (lambda: go_back(tab), tab.reload):
        come_back()
        expect(tab.locator("#second dialog[open] .count")).to_have_text("1 result")
        expect(tab.locator("dialog[open]")).to_have_count(1)
    tab.keyboard.press("Control+k")
    expect(tab.locator("dialog[open]")).to_have_count(0)
