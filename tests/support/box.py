"""Pages that hold the search box, and the documents that it finds there."""

import re
from dataclasses import dataclass

from playwright.sync_api import Page

from sitesearch.model.document import Document, Section
from sitesearch.web.widget.embed import embed_code
from tests.support.pages import Reply, document, prose
from tests.support.proxies import DelayingProxy
from tests.support.serving import Serving
from tests.support.site import Site

RECORD_VIOLATIONS = """
window.violations = [];
addEventListener("securitypolicyviolation", (event) => violations.push(event.effectiveDirective));
"""
JACKETS = {"red": 59, "green": 89.5, "blue": 120, "black": 1249}


@dataclass
class Embedder:
    """Shows a page with the box, on another origin than the service's and under a strict policy."""

    tab: Page
    host: Site
    service: Serving
    proxy: DelayingProxy

    def __call__(self, attributes="", query="", *, children="", collection="default", **page):
        key = self.service.key(collection)
        code = embed_code(self.proxy.url, key).replace(" key=", f" {attributes} key=")
        self.show(code.replace("></site-search>", f">{children}</site-search>"), query, **page)
        self.tab.locator(".frame").first.wait_for(state="attached")

    def show(self, code, query="", *, path="/", lang="en", css="", around="{}", pictures=True):
        """Serve `code` at `path`, whatever the query. `around` is the page, with {} for <main>."""
        policy = (
            f"default-src 'none'; script-src {self.proxy.url}; "
            f"connect-src 'self' {self.proxy.url}; "
            f"style-src 'nonce-page'; img-src data: {self.host.url if pictures else ''}; "
            "require-trusted-types-for 'script'"
        )
        head = (
            '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
            f'<style nonce="page">body {{ font-family: Inter, sans-serif }} {css}</style>'
        )
        page = document("Shop", around.format(f"<main><h1>Shop</h1>{code}</main>"), head, lang)
        reply = Reply(page, headers={"Content-Security-Policy": policy})
        arrived = document("A page", "<h1>Arrived</h1>")
        self.host.fallback = lambda hit: reply if hit.path.split("?")[0] == path else arrived
        self.tab.goto(f"{self.host.url}{path}{query}")

    @property
    def violations(self) -> list[str]:
        """The directives of the page's policy that have blocked something."""
        return self.tab.evaluate("violations")


def go_back(tab: Page) -> None:
    """Playwright's own `go_back` can wait in vain in Firefox."""
    tab.evaluate("void setTimeout(() => history.back())")


def outfitter(host: Site) -> list[Document]:
    """A shop with a newsroom and a manual. It also puts the pictures and a long page on `host`."""

    def page(path, title, body, **more):
        section = path.split("/")[1]
        more = {"language": "en", "dir1": section, "site_section": section, **more}
        return Document(url=host.url + path, site=host.url, title=title, body=body, **more)

    for colour in JACKETS:
        svg = (
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">'
            f'<path d="M3 1h3l2 2v3H7v2H2V6H1V3z" fill="{colour}"/></svg>'
        )
        host.routes[f"/{colour}.svg"] = Reply(svg, "image/svg+xml")
    jackets = [
        page(
            f"/shop/jacket-{colour}",
            "Trail jacket",
            "A light jacket that keeps the water out, with taped seams and a hood.",
            image=f"{host.url}/{colour}.svg",
            fields={
                "price": price,
                "currency": "EUR",
                "colour": colour,
                "availability": "OutOfStock" if colour == "blue" else "InStock",
            },
        )
        for colour, price in JACKETS.items()
    ]
    sales = [
        page(
            f"/news/{year}/sale",
            "Winter sale",
            f"Our winter sale starts on Monday, with {offer} at half price.",
            published_at=f"{year}-01-{year - 2015:02}T00:00:00Z",
        )
        for year, offer in enumerate(["boots", "a jacket", "skis", "hats", "maps", "socks"], 2020)
    ]
    camps = [
        page(f"/help/camp-{n}", f"Camp {n}", f"Bring water to the camp, and a {thing}.")
        for n, thing in enumerate(["stove", "lantern"])
    ]
    campaigns = [
        page(f"/news/campaign-{n}", f"Campaign {n}", f"This campaign collects {thing} signatures.")
        for n, thing in enumerate(["online", "paper"] * 3)
    ]
    filler = [prose(str(number), 12).lower().replace("jacket", "coat") for number in range(60)]
    lines = [*filler[:50], "Repairs", "We replace a broken zipper for free.", *filler[50:]]
    blocks = "".join(
        f"<h2>{line}</h2>" if line == "Repairs" else f"<p>{line}</p>" for line in lines
    )
    host.routes["/help/care"] = document("Care", f"<h1>Care</h1>{blocks}")
    body = "\n".join(lines)
    repairs = Section("Repairs", "", re.search("^Repairs$", body, re.M).start())
    return [
        *jackets,
        *sales,
        *camps,
        *campaigns,
        page("/help/care", "Care", body, sections=(repairs,), headings=("Repairs",)),
        page("/help/sizes.pdf", "Sizes", "Measure for a jacket.", content_type="application/pdf"),
    ]
