"""The box while the service is slow, silent or away, or refuses its key."""

from playwright.sync_api import expect

from sitesearch.web.widget.embed import embed_code
from tests.support.site import wait_until


def test_a_slow_answer_shows_waiting_and_no_old_suggestion_can_be_opened(tab, embed, proxy):
    embed()
    tab.get_by_role("button", name="Search").click()
    tab.keyboard.type("soup")
    expect(tab.get_by_role("option").first).to_contain_text("Lentil soup")
    tab.keyboard.press("ArrowDown")
    field = tab.get_by_role("combobox", name="Search")
    proxy.hold()
    field.fill("comet")
    expect(tab.locator(".progress")).to_be_visible()
    expect(tab.get_by_role("status")).to_have_text("Searching…")
    tab.keyboard.press("ArrowDown")
    proxy.release()
    expect(tab.get_by_role("option", selected=True)).to_contain_text("Night walk")
    expect(tab.locator(".progress")).to_be_hidden()
    proxy.hold()
    field.fill("walrus")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    proxy.release()
    expect(tab.get_by_role("listitem")).to_contain_text("Walrus")


def test_choices_made_while_an_answer_is_slow_are_all_kept(tab, embed, proxy):
    embed("inline", "?q=jacket")
    expect(tab.locator(".count")).to_have_text("6 results")
    proxy.hold()
    tab.get_by_role("checkbox", name="Help").check()
    tab.get_by_role("checkbox", name="Shop").check()
    low = tab.get_by_role("group", name="Price").get_by_label("From")
    low.fill("75")
    low.press("ArrowLeft")
    proxy.release()
    expect(tab.locator(".count")).to_have_text("5 results")
    expect(tab.get_by_role("checkbox", checked=True)).to_have_count(2)
    expect(low).to_be_focused()
    tab.keyboard.type("0")
    expect(low).to_have_value("705")


def test_a_slow_answer_does_not_replace_a_newer_one(tab, embed, proxy):
    embed("inline")
    proxy.prefix = "/api/v1/suggest?q=tele"
    proxy.hold()
    tab.get_by_role("searchbox").fill("tele")
    assert wait_until(lambda: any(path.startswith(proxy.prefix) for path in proxy.requests), 15)
    tab.get_by_role("searchbox").fill("soup")
    expect(tab.get_by_role("link")).to_have_text(["Lentil soup"])
    proxy.release()
    tab.keyboard.press("ArrowDown")
    expect(tab.get_by_role("link", name="Lentil soup")).to_be_focused()


def test_an_answer_that_stalls_after_its_headers_ends_in_a_message(tab, embed, proxy):
    embed("inline no-cloud")
    proxy.hold("body")
    # Once the headers have come, every timer of ten seconds that is still set runs out.
    tab.evaluate("""() => {
      const [set, clear, get, timers] = [setTimeout, clearTimeout, fetch, new Map()];
      window.setTimeout = (call, delay) => {
        const id = set(call, delay === 10000 ? 1e6 : delay);
        if (delay === 10000) timers.set(id, call);
        return id;
      };
      window.clearTimeout = (id) => void (timers.delete(id), clear(id));
      const runOut = () => timers.forEach((call) => call());
      window.fetch = (...given) => get(...given).finally(() => set(runOut));
    }""")
    tab.get_by_role("searchbox").fill("soup")
    expect(tab.locator(".notice strong")).to_have_text("Search is unavailable just now.")


def test_an_inline_page_has_a_message_while_the_service_is_away(tab, embed, service, proxy):
    proxy.prefix, proxy.away = "/", True
    embed.show(embed_code(proxy.url, service.key(), inline=True), "?q=telescpe")
    expect(tab.get_by_text("try again later")).to_be_visible()
    proxy.prefix = "/api/"
    tab.reload()
    expect(tab.locator(".notice strong")).to_have_text("Search is unavailable just now.")
    expect(tab.get_by_text("try again later")).to_be_hidden()
    proxy.away = False
    tab.get_by_role("button", name="Try again").click()
    expect(tab.locator(".remark")).to_have_text("Showing results for “telescope”")


def test_a_replaced_key_gives_visitors_a_true_message_and_the_owner_the_remedy(tab, embed, proxy):
    complaints = []
    tab.on("console", lambda message: complaints.append(message.text))
    message = "Search is not set up correctly on this site."
    embed.show(embed_code(proxy.url, "replaced", inline=True), "?q=soup")
    expect(tab.locator(".notice strong")).to_have_text(message)
    assert tab.locator(".notice button").count() == 0
    assert any("The search key is wrong" in complaint for complaint in complaints)
    tab.goto(f"{proxy.url}/search?key=replaced")
    expect(tab.get_by_role("main")).to_contain_text(message)
    expect(tab.get_by_role("main")).not_to_contain_text("sitesearch keys")
