"""Each screen's actions, judged by what visitors then find and what the site then sees."""

import threading
from datetime import UTC, datetime

from sitesearch.catalog.monitoring import analytics
from sitesearch.catalog.sites import registry, sites
from sitesearch.explain import remedies
from sitesearch.model.errors import ErrorCode
from sitesearch.model.run import Problem
from sitesearch.model.verdict import Reason
from sitesearch.web.console.messages import problems_text
from sitesearch.web.console.rewording import without_commands
from tests.support.console import attribute, text_of
from tests.support.pages import document, page, prose, text
from tests.support.serving import shop
from tests.support.site import wait_until

MARKUP = "<img src=x onerror=alert(1)>"


def fill(site, *paths):
    site.routes |= {"/": page("home", *paths)} | {path: page(f"w{path[1:]}") for path in paths}


def test_a_bad_or_known_address_is_refused_with_what_was_typed(owner, site):
    owner.add(site.url, "typed", crawl=False)
    for typed, cause in [("ht tp:/x", "not a web address"), (site.url, "already a site")]:
        answer = owner.post("collections/typed", url=typed)
        assert answer.status_code == 400 and cause in text_of(answer, ".field-error")
        assert attribute(answer, "[name=url]", "value") == [typed]
    assert "already a collection" in text_of(owner.post("collections", name="Typed"))
    assert "cannot name a collection" in text_of(owner.post("collections", name="a/b"))
    assert site.hits == []


def test_settings_show_every_mistake_at_once_and_save_only_when_all_is_right(owner, site):
    path = owner.add(site.url, "settings", crawl=False)
    before = owner.settings(path)
    wrong = {"recrawl": "2", "concurrency": "0", "exclude": "a[", "sources": ""}
    answer = owner.post(f"{path}/settings", delay="2s", **wrong)
    assert set(attribute(answer, "[aria-invalid]", "name")) == set(wrong)
    assert text_of(answer, "#concurrency-error") == "Give at least 1."
    assert attribute(answer, "#delay", "value") == ["2s"] and text_of(answer, "#exclude") == "a["
    assert owner.settings(path) == before

    typed = {
        "recrawl": "12 hours",
        "poll": "never",
        "exclude": ".ad\r\n.menu",
        "max_page_size": "2mb",
    }
    answer = owner.post(
        f"{path}/settings", sources=["", "links"], feed_content=["", "yes"], **typed
    )
    saved = owner.settings(path)
    assert (saved.recrawl, saved.poll, saved.exclude) == (43200, 0, (".ad", ".menu"))
    assert (saved.sources, saved.feed_content) == (("links",), True)
    shown = attribute(answer, "#recrawl, #poll, #max_page_size", "value")
    assert shown == ["12h", "never", "2MB"]


def test_a_site_from_the_file_cannot_be_changed_or_removed(owner, site):
    owner.service.product.configure(site.url, recrawl=0, poll=0, deny=["/a"])
    catalog = owner.service.catalog
    assert wait_until(lambda: any(known.from_file for known in sites.list_all(catalog)), 30)
    path = f"sites/{registry.covering(sites.list_all(catalog), site.url + '/').id}"
    assert (
        attribute(owner.get(f"{path}/settings"), "main fieldset.fields:not([disabled])", "id") == []
    )
    for action in ("settings", "rules", "remove"):
        answer = owner.post(f"{path}/{action}", deny="/b", delay="1", then="save")
        assert answer.is_client_error and "defin" in text_of(answer)
    assert (owner.settings(path).deny, owner.settings(path).delay) == (("/a",), 0)


def test_rules_do_what_their_preview_said_and_a_site_can_move_and_go(owner, site):
    fill(site, "/a1", "/a2", "/b1", "/c1")
    path = owner.add(site.url, "rules", crawl=False)
    owner.post(f"{path}/rules", deny="/b", then="save")
    owner.post(f"{path}/crawl")
    owner.wait(path)
    assert sorted(owner.finds("rules")) == ["/", "/a1", "/a2", "/c1"]

    preview = owner.post(f"{path}/rules", deny="/a\n/typo")
    assert text_of(preview, "[data-result] section:first-child a") == "/a1 /a2"
    assert text_of(preview, "[data-result] section:last-child a") == "/b1"
    assert '"/typo"' in text_of(preview, ".note") and owner.settings(path).deny == ("/b",)
    assert "not a regular expression" in text_of(owner.post(f"{path}/rules", deny="re:("))
    owner.post(f"{path}/rules", deny="/a", then="save")
    owner.wait(path)
    assert sorted(owner.finds("rules")) == ["/", "/b1", "/c1"]

    owner.post(f"{path}/settings", collection="moved")
    assert (owner.finds("rules"), len(owner.finds("moved"))) == ([], 3)
    assert "takes 3 pages out" in text_of(owner.get(f"{path}/remove"))
    assert "Removed" in text_of(owner.post(f"{path}/remove"))
    assert owner.finds("moved") == [] and owner.get(path).status_code == 404


def test_a_crawl_can_be_watched_and_stopped_and_new_rules_reach_one_under_way(owner, site):
    released = threading.Event()
    fill(site, "/a", "/b", "/slow")
    site.routes["/slow"] = lambda hit: released.wait(30) and page("slow")
    path = owner.add(site.url, "stopped", crawl=False)
    owner.post(f"{path}/rules", deny="/b", then="save")
    owner.post(f"{path}/crawl")
    assert wait_until(lambda: "2 added" in text_of(owner.get(path), "#news"), 30)
    assert "Stop that crawl first" in text_of(owner.post(f"{path}/remove"))
    owner.post(f"{path}/rules", deny="/a", then="save")
    threading.Timer(1, released.set).start()
    assert wait_until(lambda: sorted(owner.finds("stopped")) == ["/", "/b", "/slow"], 30)
    owner.wait(path)

    released.clear()
    site.hits.clear()
    assert "Queued 1 crawl" in text_of(owner.post("collections/stopped/crawl"))
    assert wait_until(lambda: "/slow" in site.requested, 30)
    assert text_of(owner.post(f"{path}/stop"), "#state") in ("Stopping", "Stopped")
    owner.wait(path)
    released.set()
    assert text_of(owner.get(path), "#state") == "Stopped"


def test_pages_findings_robots_and_diagnosis_explain_a_site_and_keep_its_text_as_text(owner, site):
    fill(site, *(f"/p{n:02}" for n in range(55)), "/gone", "/admin/x", "/tags")
    del site.routes["/gone"]
    site.routes["/robots.txt"] = text(f"User-agent: *\nDisallow: /admin/\n</textarea>{MARKUP}")
    escaped = MARKUP.replace("<", "&lt;")
    site.routes["/tags"] = document(escaped, f"<p>Walrus {escaped} {prose('tags')}</p>")
    path = owner.add(site.url, "explained")

    assert "51–57 of 57" in text_of(owner.get(f"{path}/pages", reason="indexed", page=2))
    assert text_of(owner.get(f"{path}/pages", reason="robots-txt"), "td a") == "/admin/x"
    assert text_of(owner.get(f"{path}/findings", kind="broken-link"), "h3") == "/gone"
    assert f"finding,broken-link,{site.url}/gone" in owner.get(f"{path}/report.csv").text
    for answer in [
        owner.get(f"{path}/pages", q="TAGS"),
        owner.get(f"{path}/findings", kind="robots-mistake"),
        owner.get(f"{path}/robots"),
        owner.get(f"{path}/diagnose", url="/tags"),
        owner.get("collections/explained/search", q="walrus"),
    ]:
        assert MARKUP in text_of(answer) and attribute(answer, "main img", "src") == []

    tried = owner.post(f"{path}/robots", text="\nUser-agent: *\nDisallow: /p0", urls="/p01\n/p11")
    assert "/p01 Line 3: Disallow: /p0 Blocked /p11 No line matches it. Allowed" in text_of(tried)
    assert "Would remove 10 pages" in text_of(tried) and "Would add 1 page" in text_of(tried)
    drafted = owner.post(f"{path}/robots", text="User-agent: *\nDisallow: /x", then="draft")
    assert text_of(drafted, "#text").endswith("User-agent: SiteSearchBot Disallow: /x")

    outside = owner.get(f"{path}/diagnose", url=f"{owner.service.url}/healthz")
    assert outside.status_code == 400 and "is outside" in text_of(outside)
    watched = owner.post(f"{path}/index", url="/admin/x").url
    assert wait_until(lambda: "was not indexed robots.txt" in text_of(owner.http.get(watched)), 30)


def test_a_page_can_be_indexed_before_its_site_is_crawled(owner, site):
    fill(site, "/a")
    watched = owner.post(f"{owner.add(site.url, 'early', crawl=False)}/index", url="/a").url
    assert wait_until(lambda: "searchable now" in text_of(owner.http.get(watched)), 30)
    assert owner.finds("early") == ["/a"]


def test_synonyms_pins_and_boosts_change_the_next_search(owner):
    owner.service.index_documents(*shop(), collection="tuned")
    tuning, soup = "collections/tuned/tuning", "https://shop.example/blog/soup"
    owner.post(f"{tuning}/synonyms", words="lentil, dal")
    owner.post(f"{tuning}/synonyms", words="lentil pulse")
    assert owner.finds("tuned", "pulse") == ["/blog/soup"]
    owner.post(f"{tuning}/synonyms", remove=["lentil", "pulse"])
    assert (owner.finds("tuned", "pulse"), owner.finds("tuned", "dal")) == ([], ["/blog/soup"])

    owner.post(f"{tuning}/boosts", path="/blog/", factor="50,5")
    assert owner.finds("tuned", "telescope")[0] == "/blog/comet"
    owner.post(f"{tuning}/boosts", remove="/blog/")
    assert owner.finds("tuned", "telescope")[0] != "/blog/comet"
    for path, factor, marked in [
        ("/blog/", "much", "much"),
        ("/blog/", "500", "500"),
        ("factory", "2", "factory"),
    ]:
        refused = owner.post(f"{tuning}/boosts", path=path, factor=factor)
        assert attribute(refused, "[aria-invalid]", "value") == [marked]

    owner.post(f"{tuning}/pins", query="Telescope", urls=soup)
    hit = {"query": "telescope", "url": "https://shop.example/shop/7"}
    owner.post("collections/tuned/search", then="pin", **hit)
    assert owner.finds("tuned", "telescope")[:2] == ["/blog/soup", "/shop/7"]
    owner.post("collections/tuned/search", then="unpin", **hit | {"url": soup})
    assert owner.finds("tuned", "telescope")[0] == "/shop/7"
    assert "/shop/7" not in text_of(owner.post(f"{tuning}/pins", remove="telescope"))


def test_synonym_files_weights_and_recency_are_set_and_refused_by_field(owner):
    owner.service.index_documents(*shop(), collection="weighted")
    tuning = "collections/weighted/tuning"
    owner.post(f"{tuning}/synonyms.txt", rules="# food\r\nbroth => soup\r\na\\,b, c")
    assert owner.finds("weighted", "broth") == ["/blog/soup"]
    owner.post(f"{tuning}/synonyms", remove="broth", found="soup")
    assert owner.http.get(f"{tuning}/synonyms.txt").text == "a\\,b, c\n"
    assert "fields.tags" in text_of(owner.post(f"{tuning}/weights", field="tags", weight="3"))
    assert "fields.tags" not in text_of(owner.post(f"{tuning}/weights", remove="fields.tags"))
    assert attribute(owner.post(f"{tuning}/recency", days="30"), "#days", "value") == ["30"]
    for route, form, marked in [
        ("synonyms.txt", {"rules": "alone"}, "rules"),
        ("weights", {"field": "body", "weight": "2"}, "field"),
        ("weights", {"field": "title", "weight": "99"}, "weight"),
        ("recency", {"days": "a month"}, "days"),
    ]:
        refused = owner.post(f"{tuning}/{route}", **form)
        assert attribute(refused, "[aria-invalid]", "id") == [marked]


def test_analytics_show_queries_as_text_and_link_only_to_the_web(owner):
    owner.post("collections", name="counted")
    assert "No searches" in text_of(owner.get("collections/counted/analytics"))
    today = datetime.now(UTC).date()
    counts = {("search", "sofa"): 6, ("search", MARKUP): 2, ("miss", MARKUP): 2}
    counts |= {("click", "sofa"): 4, ("visit", "javascript://x/%0aalert(1)"): 4}
    events = {analytics.AnalyticsEvent("counted", today, *event): n for event, n in counts.items()}
    analytics.add(owner.service.catalog, events)
    answer = owner.get("collections/counted/analytics", days=7)
    assert "Searches 8" in text_of(answer) and "2 25.0% of searches" in text_of(answer)
    assert f"sofa 6 4 {MARKUP} 2 0" in text_of(answer)
    assert attribute(answer, "main img, [href^=javascript]", "id") == []
    assert len(attribute(answer, ".chart g", "id")) == 7


def test_a_replaced_search_key_or_user_agent_is_the_one_in_use(owner, site):
    fill(site)
    path, old_key = owner.add(site.url, "keys", crawl=False), owner.service.key("keys")
    before = owner.get("collections/keys/keys")
    assert "UID/" not in before.text  # once it is shown, each page is fetched twice
    old_agent = text_of(owner.post(f"{path}/show-user-agent"), "#agents pre")
    secret = text_of(owner.post("collections/keys/signing-secret"), "#signing-secret")
    assert secret == owner.service.keys("--collection", "keys")["signing"] not in before.text
    key = text_of(owner.post("collections/keys/keys"), "#search-key")
    assert owner.service.get("search", key=old_key).status_code == 403
    assert owner.service.get("search", key=key).status_code == 200
    agent = text_of(owner.post(f"{path}/user-agent"), "#agents pre")
    owner.post(f"{path}/settings", then="crawl")
    owner.wait(path)
    assert site.hits[-1].headers["User-Agent"] == agent != old_agent


def test_advice_names_buttons_and_not_commands():
    advice = {*Reason, remedies.OUT_OF_DATE, remedies.HELD, remedies.PENDING}
    for each in advice - {Reason.UNSUPPORTED_TYPE}:  # importing has no screen
        assert "sitesearch" not in without_commands(remedies.remedy(each, "https://a.example/b"))


def test_the_remedy_for_a_hold_is_chosen_by_its_code_whatever_its_words():
    message = "Twelve pages would go.\nType this: sitesearch approve a.example"
    held = problems_text([Problem(ErrorCode.CHANGES_HELD, message)])
    assert held.startswith("Twelve pages would go.") and held.endswith("the site's overview.")
    assert problems_text([Problem(ErrorCode.OTHER, message)]) == message
