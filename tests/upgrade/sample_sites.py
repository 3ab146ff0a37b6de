"""The sites that the samples were crawled from. A change here needs new samples.

One server on loopback is the proxy for all of them, so their addresses hold no port.
"""

import base64

from tests.support.pages import Reply, canonical, page, pdf, redirect, sitemap, text, xml

SHOP, BLOG, MANUAL, INTRANET, WIKI = (
    f"http://{name}.test" for name in ("shop", "blog", "manual", "intranet", "wiki")
)
LOGIN = "crawler:sample-password"
INDEXNOW_KEY = "5a3f0c9d7e1b4a68"
POSTS = [f"/post/{number}" for number in range(24)]
DELETED_POSTS = POSTS[:12]
CHAPTERS = [f"/chapter/{number}" for number in range(8)]


def serve_sites(server, product, wiki_agent):
    """Have the server answer as the sites do, and the installation's crawls go through it."""
    product.env |= {"http_proxy": server.url, "no_proxy": "127.0.0.1", "INTRANET_LOGIN": LOGIN}
    basic = f"Basic {base64.b64encode(LOGIN.encode()).decode()}"
    sites = {
        SHOP: _shop(),
        BLOG: _linked("blog", POSTS),
        MANUAL: _linked("manual", CHAPTERS),
        INTRANET: {
            "/": page("intranet", "/canteen", "/salaries"),
            "/canteen": page("canteen"),
            "/salaries": _only_with("Authorization", basic, page("salaries")),
        },
        WIKI: {
            "/": page("wiki", "/minutes"),
            "/minutes": _only_with("User-Agent", wiki_agent, page("minutes")),
        },
    }
    server.routes = {
        origin + path: reply for origin, routes in sites.items() for path, reply in routes.items()
    }


def _shop():
    def product(name, price):
        details = f'<p>Warm in winter.</p><b class="price">{price}</b><p class="promo">bargain</p>'
        return Reply(page(name, body=details), etag=True)

    linked = "/hats/beret /hats/fedora /sale/cap /print /copy /old /broken /basket /hidden"
    return {
        "/": page("shop", *linked.split(), "/catalogue.pdf", "/terms.txt"),
        "/robots.txt": text(f"User-agent: *\nSitemap: {SHOP}/sitemap.xml\n"),
        "/sitemap.xml": xml(sitemap(f"{SHOP}/hats/beret", f"{SHOP}/delivery")),
        f"/{INDEXNOW_KEY}.txt": text(INDEXNOW_KEY),
        "/hats/beret": product("beret", 19.5),
        "/hats/fedora": product("fedora", 45),
        "/sale/cap": product("cap", 5),
        "/delivery": page("delivery"),
        "/print": page("beret", head=canonical(f"{SHOP}/hats/beret")),
        "/copy": page("shipping"),
        "/copy?again=1": page("shipping"),
        "/old": redirect("/copy?again=1"),
        "/basket": page("basket"),
        "/hidden": page("hidden", head='<meta name="robots" content="noindex">'),
        "/catalogue.pdf": Reply(pdf("The spring catalogue of bonnets"), "application/pdf"),
        "/terms.txt": text("Refunds are given within thirty days."),
        "/pinged": page("pinged"),
        "/announced": page("announced"),
    }


def _linked(name, paths):
    return {"/": page(name, *paths)} | {path: page(path.replace("/", "")) for path in paths}


def _only_with(header, value, reply):
    return lambda hit: reply if hit.headers[header] == value else Reply(status=401)
