"""Apps that are routed by the fragment, in a real Chromium."""

import json

from tests.support.pages import Reply, canonical, document, page, prose, words
from tests.support.rendering import article, needs_chromium

pytestmark = needs_chromium

ROUTER = """
const draw = async () => {
  const route = location.hash.slice(2).split('#')[0];
  if (route === 'old') return location.replace('#/new');
  const views = await (await fetch('views.json')).json();
  app.innerHTML = `<nav>${MENU}</nav><main>${views[route] ?? ''}</main>`;
};
addEventListener('hashchange', draw); draw();
"""


def test_each_route_is_a_page_until_the_app_drops_it(site, product):
    routes = ["item?id=1", "item?id=2", "old", "private"]
    menu = json.dumps("".join(f'<a href="#/{route}">{route}</a> ' for route in routes))
    views = {route: article(f"word{n}") for n, route in enumerate(["", *routes[:2], "new"])}
    views["far"] = f'<h2 id="part"><a href="#/far#part">Part</a></h2><p>farword {prose("f")}</p>'
    shell = f'<div id="app"></div><script>const MENU = {menu};{ROUTER}</script>'
    site.routes = {
        "/": page("home", "/app/#/far", "/plain#/tab"),
        "/plain": page("plain", "#/tab"),
        "/app/": document("App", shell, canonical("/app/")),
        "/app/views.json": lambda hit: Reply(json.dumps(views), "application/json"),
    }
    found = product.crawl(site.url, deny=["/app/#/private"])
    indexed = ["", "#/item?id=1", "#/item?id=2", "#/new", "#/far"]
    assert set(found) == {"/", "/plain", *(f"/app/{route}" for route in indexed)}
    assert [hit.path for hit in site.hits].count("/plain") == 1
    assert "word2" in words(found["/app/#/item?id=2"]["body"])
    assert found["/app/#/far"]["sections"][0]["anchor"] == "/far#part"

    del views["item?id=1"]
    views["new"] = article("changedword")
    named = ["/app/#/item?id=1", "/app/#/new", "/plain#/tab"]
    product.output("update", *(site.url + path for path in named))
    now = product.documents()
    assert set(now) == set(found) - {"/app/#/item?id=1"}
    assert "changedword" in words(now["/app/#/new"]["body"])
    assert product.diagnose(f"{site.url}/app/#/private")["reason"] == "path-rule"


def test_an_app_with_text_of_its_own_keeps_it_where_the_browser_fails(site, product):
    site.routes = {"/": page("home", "#!/about", body="<div ng-view></div>")}
    product.env["SITESEARCH_BROWSER"] = "/bin/false"
    assert "home" in words(product.crawl(site.url)["/"]["body"])
    assert "/#!/about" in product.output("report", "--reason", "needs-javascript")
