"""The box in narrow places, in the dark, from right to left, and among a page's own styles."""

from playwright.sync_api import expect

from tests.support.browser import accessibility_faults

PHONE = {"width": 360, "height": 640}
OVERFLOW = "view => view.scrollWidth - view.clientWidth"


def test_results_fill_a_narrow_column_and_a_box_with_no_filters(tab, embed):
    embed("inline", "?q=jacket", css="main { width: 340px }")
    expect(tab.get_by_role("listitem")).to_have_count(6)
    assert tab.get_by_role("list").bounding_box()["width"] == 340
    expect(tab.get_by_role("checkbox")).to_have_count(0)
    tab.get_by_role("button", name="Filters").press("Enter")
    tab.get_by_role("checkbox", name="Shop").press("Space")
    expect(tab.get_by_role("listitem")).to_have_count(4)
    expect(tab.get_by_role("checkbox", name="Shop")).to_be_focused()
    assert tab.locator(".view").evaluate(OVERFLOW) == 0
    assert accessibility_faults(tab) == []
    embed('inline facets=""', "?q=telescope&q-page=9", css="main { width: 900px }")
    expect(tab.get_by_role("button", name="Page 2")).to_have_attribute("aria-current", "page")
    assert tab.get_by_role("list").bounding_box()["width"] == 900


def test_nothing_moves_on_a_phone_as_the_cloud_arrives(tab, embed, proxy):
    tab.set_viewport_size(PHONE)
    proxy.prefix = "/api/v1/cloud"
    proxy.hold()
    embed("inline", "?q=telescope", around="{}<footer>The end</footer>")
    expect(tab.get_by_role("listitem")).to_have_count(10)
    parts = [tab.get_by_role("list"), tab.get_by_role("contentinfo")]
    before = [part.bounding_box() for part in parts]
    proxy.release()
    expect(tab.get_by_role("button", name="eyepiece")).to_be_attached()
    assert [part.bounding_box() for part in parts] == before


def test_a_pages_text_styles_stay_out(tab, embed):
    leaks = {
        "text-indent": "3em",
        "word-spacing": "1em",
        "text-shadow": "1px 1px red",
        "font-variant-caps": "small-caps",
        "word-break": "break-all",
        "text-transform": "uppercase",
    }
    styles = "(node, names) => names.map(name => getComputedStyle(node).getPropertyValue(name))"
    embed("inline", "?q=soup")
    plain = tab.locator(".snippet").evaluate(styles, list(leaks))
    rules = "".join(f"{name}: {value};" for name, value in leaks.items())
    embed("inline", "?q=soup", css=f"main {{ {rules} font-family: serif }}")
    assert tab.locator(".snippet").evaluate(styles, list(leaks)) == plain
    expect(tab.locator(".snippet")).to_have_css("font-family", "serif")


def test_the_dialog_follows_a_dark_wrapper_but_not_a_dark_header(tab, embed):
    tab.set_viewport_size(PHONE)
    dialog, dark = tab.get_by_role("dialog"), "{ color: #eee; background: #111 }"
    embed(query="?site-search=jacket", around="<div>{}</div>", css=f"div {dark}")
    expect(tab.get_by_role("listitem")).to_have_count(6)
    expect(dialog).to_have_css("color-scheme", "dark")
    assert dialog.bounding_box() == {"x": 0, "y": 0, **PHONE}
    assert tab.locator(".view").evaluate(OVERFLOW) == 0
    assert accessibility_faults(tab) == []
    tab.evaluate("document.body.style.setProperty('--sitesearch-background', 'rgb(1, 2, 3)')")
    expect(dialog).to_have_css("background-color", "rgb(1, 2, 3)")
    embed(query="?site-search=jacket", css=f"site-search {dark}")
    expect(dialog).to_have_css("color-scheme", "light")


def test_the_dialog_follows_light_content_in_a_dark_frame(tab, embed):
    css = "body { color: #eee; background: #111 } #text { color: #111; background: #fff }"
    embed(around='{}<div id="text"><p>Text</p></div>', css=css + "#text { height: 2000px }")
    tab.evaluate(
        "document.querySelector('main').replaceWith(document.querySelector('site-search'))"
    )
    tab.get_by_role("button").click()
    expect(tab.get_by_role("dialog")).to_have_css("color-scheme", "light")


def test_a_right_to_left_page_gets_a_mirrored_box_in_its_language(tab, embed, service):
    embed("inline", "?q=jacket", lang="ar", around='<div dir="rtl">{}</div>')
    arabic = service.get("strings", language="ar").json()["strings"]
    sections = tab.get_by_role("group", name=arabic["facet.dir1"])
    assert sections.bounding_box()["x"] > tab.get_by_role("list").bounding_box()["x"]
    expect(tab.locator(".snippet").first).to_have_css("text-align", "right")
    assert accessibility_faults(tab) == []
