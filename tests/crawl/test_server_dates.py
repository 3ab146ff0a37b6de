"""The dates that feeds, sitemaps and Last-Modified give to pages."""

from datetime import UTC, datetime
from email.utils import formatdate

import pytest

from sitesearch.model.document import page_id
from sitesearch.policy.dating import DatedEntry, DatedPage, ServerDates, SiteDates
from tests.crawl.test_recrawls import last_run
from tests.support.pages import Reply, page, redirect, rss, xml

DAY = 86400
NOW = datetime(2024, 6, 1, 12, tzinfo=UTC).timestamp()


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def judged(ages, source, stored=None, digest="text"):
    """Judge a site whose pages have dates of these ages in seconds."""
    urls = {f"https://example.com/{number}": NOW - age for number, age in enumerate(ages)}
    headers = {url: formatdate(at, usegmt=True) for url, at in urls.items() if source == "header"}
    pages = [DatedPage(page_id(url), digest, NOW, headers.get(url, "")) for url in urls]
    entries = [DatedEntry(url, "", source, "", iso(at), NOW) for url, at in urls.items()]
    dates = SiteDates(headers.values(), [] if headers else entries)
    return {page.id: dates.of(page, (stored or {}).get(page.id, ServerDates())) for page in pages}


@pytest.mark.parametrize("source", ["header", "sitemap", "feed"])
@pytest.mark.parametrize(
    ("ages", "trusted"),
    [
        ([DAY, 9 * DAY, 90 * DAY], [True] * 3),
        ([DAY, DAY + 5, DAY + 9, 90 * DAY], [False, False, False, True]),  # a deploy
        ([1, -9 * DAY, NOW, 9 * DAY], [False, False, False, True]),  # the request, the future, 1970
        ([DAY] * 10 + [n * DAY for n in range(2, 22)], [False] * 10 + [True] * 20),
    ],
)
def test_a_date_is_trusted_only_if_it_is_about_its_page(source, ages, trusted):
    assert [bool(dates.modified) for dates in judged(ages, source).values()] == trusted


def test_a_date_lasts_as_long_as_its_text_unless_it_turns_out_to_be_shared():
    first = judged([9 * DAY, 90 * DAY], "header")
    assert judged([DAY, DAY], "header", first) == first
    assert not any(d.modified for d in judged([DAY, DAY], "header", first, "new").values())
    alone = judged([DAY], "header")
    assert not any(d.modified for d in judged([DAY] * 3, "header", alone).values())


def test_a_crawl_dates_pages_by_every_source_and_a_recrawl_rewrites_nothing(site, product):
    def item(path, date):
        return f"<title>Post</title><link>{site.url}{path}</link><pubDate>{date}</pubDate>"

    def dates():
        found = product.documents().items()
        return {path: (row["published_at"], row["modified_at"]) for path, row in found}

    feeds = "".join(
        f'<link rel="alternate" type="application/rss+xml" href="/{name}.xml">'
        for name in ("comments", "posts")
    )
    midnight = "Tue, 05 Mar 2024 00:00:00 +0100"
    site.routes = {
        "/": page("home", "/linked", "/own", "/file", "/live", "/later", head=feeds),
        "/linked": page("linked"),
        "/later": page("later"),
        "/unlinked": redirect("/unlinked/"),
        "/unlinked/": page("unlinked"),
        "/own": page("own", body='<time datetime="2020-02-02">Then</time>'),
        "/mapped": page("mapped"),
        "/file": Reply(page("file"), headers={"Last-Modified": "Mon, 03 Jan 2022 10:00:00 GMT"}),
        "/live": lambda _: Reply(page("live"), headers={"Last-Modified": formatdate()}),
        "/comments.xml": rss(item("/linked#comment-1", "Mon, 01 Jan 2024 10:00:00 GMT")),
        "/posts.xml": rss(
            item("/linked", midnight),
            item("/unlinked", "Sat, 01 Jul 2023 10:00:00 GMT"),
            item("/own", "Sun, 01 Jan 2023 10:00:00 GMT"),
        ),
        "/sitemap.xml": xml(
            f"<urlset><url><loc>{site.url}/mapped</loc><lastmod>2021-05-06</lastmod></url></urlset>"
        ),
    }
    expected = {
        **dict.fromkeys(("/", "/live", "/later"), (None, None)),
        "/linked": ("2024-03-05T00:00:00+01:00", None),
        "/unlinked/": ("2023-07-01T10:00:00Z", None),
        "/own": ("2020-02-02T00:00:00Z", None),
        "/mapped": (None, "2021-05-06T00:00:00Z"),
        "/file": (None, "2022-01-03T10:00:00Z"),
    }
    product.crawl(site.url)
    assert dates() == expected

    # The feed moves on to a page that is already indexed, and a file is touched.
    site.routes["/posts.xml"] = rss(item("/later", midnight))
    site.routes["/file"].headers["Last-Modified"] = "Tue, 03 Jan 2023 10:00:00 GMT"
    product.crawl(site.url)
    assert dates() == expected | {"/later": expected["/linked"]}
    product.crawl(site.url)
    assert "written" not in last_run(product)["tally"]
