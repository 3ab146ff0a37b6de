"""The crawl and diagnose agree on every reason, and the report tells the rest."""

import csv
import gzip
import io
import json

import pytest

from sitesearch.model.verdict import Reason
from tests.support.pages import Reply, canonical, document, page, pdf, redirect, sitemap, text, xml
from tests.support.product import Product
from tests.support.site import Site

NOINDEX = '<meta name="robots" content="noindex">'
# For each reason: the path, what is served there, and words that its evidence must hold.
CASES = {
    "indexed": ("/s/ok", page("fine"), ""),
    "off-site": ("/above", page("above"), "outside the start folder"),
    "path-rule": ("/s/admin", page("admin"), 'deny rule "/s/admin"'),
    "robots-txt": ("/s/secret", page("secret"), 'line 2, "Disallow: /s/secret"'),
    "noindex": ("/s/hidden", page("hidden", head=NOINDEX), NOINDEX),
    "canonical": ("/s/variant", page("variant", head=canonical("/s/ok")), "/s/ok"),
    "duplicate": ("/s/ok-copy", page("fine"), "/s/ok"),
    "redirect": ("/s/old", redirect("/s/older"), "(301) to"),
    "gone": ("/s/dead", Reply(status=404), "404"),
    "forbidden": ("/s/locked", Reply(status=403), "403"),
    "soft-404": ("/s/lost", document("Page not found", "<p>Sorry.</p>"), '"not found" page'),
    "login-form": (
        "/s/door",
        document("Log in", "<form><input type=password><button>Go</button></form>"),
        "login form",
    ),
    "fetch-failed": ("/s/broken", Reply(status=500), "500"),
    "unsupported-type": ("/s/photo", Reply(b"\x89PNG" + bytes(5000), "image/png"), "image/png"),
    "unreadable": ("/s/cut.pdf", Reply(pdf("lost")[:90], "application/pdf"), "cannot be read"),
    "too-large": (
        "/s/bomb",
        Reply(gzip.compress(b"<p>" * 5_000_000), headers={"Content-Encoding": "gzip"}),
        "max_page_size",
    ),
    "empty": ("/s/empty", document("Empty", ""), "no text"),
    "needs-javascript": (
        "/s/app",
        document("App", "<div id=root></div><script src=a></script>"),
        "",
    ),
    "trap": ("/s/t/t/t/t/", page("trap"), "max_path_repeats"),
    "limit": ("/s/last", page("last"), "max_pages"),
    "dropped": ("/s/draft", page("draft"), "mine.Editor dropped it: a draft."),
    "component-error": ("/s/odd", page("odd"), "mine.Editor raised KeyError: 'price'."),
    "not-linked": ("/s/unlinked", page("unlinked"), "nothing links to it"),
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    site, product = Site(), Product(tmp_path_factory.mktemp("diagnose"))
    linked = [
        path for reason, (path, _, _) in CASES.items() if reason not in ("not-linked", "limit")
    ]
    site.routes = {path: reply for path, reply, _ in CASES.values()} | {
        "/robots.txt": text("User-agent: *\nDisallow: /s/secret\nDisallow: /S/ok\n=cmd|x"),
        "/sitemap.xml": xml(sitemap(*(f"{site.url}/s/{n}" for n in ("secret", "dead", "orphan")))),
        "/s/": page("home", *linked),
        "/s/older": redirect("/s/ok"),
        "/s/orphan": page("orphan", "/s/last", head=canonical("/s/dead")),
    }
    rules = {"deny": ["/s/admin", "/s/typo"], "noindex": ["/s/admin"]}
    product.configure(f"{site.url}/s/", **rules, render="never", retries=0, max_pages=19)
    product.extend("""
        from scrapy.exceptions import DropItem

        class Editor:
            def process_item(self, item):
                if item.title == "draft":
                    raise DropItem("a draft")
                return item.fields["price"] if item.title == "odd" else item

        ITEM_PIPELINES = {"mine.Editor": 300}
    """)
    assert product.try_crawl(f"{site.url}/s/").returncode == 1
    [report] = json.loads(product.output("report", "--json"))["sites"]
    yield site, product, report
    site.close()


def test_every_reason_has_a_case():
    assert {*CASES, "action-link"} == set(Reason)


def test_diagnose_does_not_open_a_link_that_would_log_the_crawler_out(site, product):
    site.routes = {"/": page("home")}
    product.env["CRAWL_COOKIES"] = "session=abcdefgh"
    product.configure(site.url, cookies="CRAWL_COOKIES")
    found = product.diagnose(f"{site.url}/logout")
    assert found["reason"] == "action-link" and found["remedy"]
    assert "/logout" not in site.requested


class TestOneCrawl:
    @pytest.mark.parametrize("reason", CASES)
    def test_the_crawl_and_diagnose_agree(self, crawled, reason):
        site, product, report = crawled
        path, _, evidence = CASES[reason]
        found = product.diagnose(site.url + path)
        assert (found["reason"], found["indexed"]) == (reason, reason == "indexed")
        assert evidence in found["evidence"] and bool(found["remedy"]) == (reason != "indexed")
        assert sum(check["passed"] is False for check in found["checks"]) == (reason != "indexed")
        stored = [
            name
            for name, pages in report["pages"].items()
            for p in pages
            if p["url"] == found["url"]
        ]
        assert stored == ([] if reason in ("off-site", "not-linked") else [reason])

    def test_diagnose_shows_the_chain_the_links_and_the_text_and_changes_nothing(self, crawled):
        site, product, report = crawled
        chain = product.diagnose(f"{site.url}/s/old")["redirects"]
        assert chain == [f"{site.url}/s/{name}" for name in ("old", "older", "ok")]
        shown = product.output("diagnose", f"{site.url}/s/ok")
        assert all(
            said in shown for said in ("is indexed", f"{site.url}/s/\n", "Last fetched", "fine")
        )
        assert json.loads(product.output("report", "--json"))["sites"] == [report]

    def test_the_report_names_what_wants_mending(self, crawled):
        site, product, report = crawled
        found = {
            (row["kind"], row["url"].removeprefix(site.url)): row for row in report["findings"]
        }
        assert set(found) == {
            ("broken-link", "/s/dead"), ("broken-link", "/s/broken"), ("trap", "/s/t/t/t/t/"),
            ("robots-mistake", "/robots.txt"), ("conflicting-rule", "/s/"), ("unused-rule", "/s/"),
            ("bad-sitemap-entry", "/s/secret"), ("bad-sitemap-entry", "/s/dead"),
            ("ignored-canonical", "/s/orphan"), ("orphan", "/s/orphan"),
            ("duplicate", "/s/ok-copy"), ("broken-link", "/s/lost"),
        }  # fmt: skip
        assert found["broken-link", "/s/dead"]["sources"] == [f"{site.url}/s/"]
        assert "letter case" in product.output("report")
        rows = list(csv.DictReader(io.StringIO(product.output("report", "--csv"))))
        assert {row["record"] for row in rows} == {"run", "finding", "page"}
        assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_diagnose_tells_a_stale_index_from_a_blocked_page(site, product):
    site.routes = {"/": page("home", "/back", "/now-hidden"), "/now-hidden": page("shown")}
    product.crawl(site.url)
    site.routes |= {"/back": page("back"), "/now-hidden": page("shown", head=NOINDEX)}
    back, hidden = (product.diagnose(f"{site.url}/{name}") for name in ("back", "now-hidden"))
    assert not back["indexed"] and "would be indexed now" in back["evidence"]
    assert (hidden["indexed"], hidden["reason"]) == (True, "noindex")
