"""What a poll counts as a change. Where only the decision is tested, no run is started."""

import gzip
import json
import time
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest

from sitesearch.catalog.scheduling.jobs import JobKind
from sitesearch.catalog.sites import seeds, sites
from sitesearch.catalog.sites.seeds import SeedFile
from sitesearch.extract.seed_digest import seed_file_digest, stampless_digest
from sitesearch.jobs.scheduling.control import crawl_states
from sitesearch.jobs.scheduling.schedule import HOUR, MINUTE
from sitesearch.model.run import message_of
from tests.support.freshness import job_of, runs_of
from tests.support.pages import Reply, page, redirect, rss, sitemap, sitemap_index, text, xml
from tests.support.polls import MAP, as_crawled, poll, without_runs


def test_only_a_change_starts_a_run_and_none_is_forgotten(install, product, site):
    def lists(*paths):
        return Reply(sitemap(*paths), "application/xml", etag=True)

    feed = '<link rel="alternate" type="application/rss+xml" href="/rss">'
    site.routes = {
        "/": page("home", head=feed),
        "/rss": rss(f"<link>{site.url}/</link>"),
        "/robots.txt": text("Sitemap: /index.xml"),
        "/index.xml": Reply(sitemap_index(f"{site.url}/moved.xml"), "application/xml", etag=True),
        "/moved.xml": redirect("/pages.xml"),
        "/pages.xml": lists(f"{site.url}/"),
    }
    product.crawl(site.url, retries=0)
    catalog, scheduler = install(product)
    (stored,) = sites.list_all(catalog)
    site.hits.clear()
    assert poll(scheduler, catalog, stored) == "succeeded"
    assert [(hit.path, hit.status) for hit in site.hits] == [
        *[("/robots.txt", 200), ("/index.xml", 304), ("/moved.xml", 301), ("/pages.xml", 304)],
        ("/rss", 200),
    ]
    assert scheduler.dispatcher._local._fork_server is None
    assert crawl_states(catalog)[stored.id].last_poll > time.time() + 15 * MINUTE

    site.routes |= {"/pages.xml": lists(f"{site.url}/new"), "/new": Reply(status=500)}
    poll(scheduler, catalog, stored)
    site.routes["/new"] = page("walrus")
    for _ in range(2):
        assert poll(scheduler, catalog, stored, HOUR) == "succeeded"
    assert runs_of(catalog, stored, "sitemap")[-1].counts.reasons == {"indexed": 2}
    assert [run.counts.added for run in runs_of(catalog, stored, "sitemap")] == [0, 1]
    assert runs_of(catalog, stored, "feed") == []


def test_content_decides_where_validators_do_not(installed, site):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)
    site.routes["/sitemap.xml"] = Reply(f"{MAP}<!-- made at 12:00 -->", "text/xml", etag=True)
    assert [poll(scheduler, catalog, stored) for _ in range(2)] == ["succeeded"] * 2
    assert [hit.status for hit in site.hits if hit.path != "/robots.txt"] == [200, 304]
    site.routes["/sitemap.xml"] = Reply(sitemap("/b"), "text/xml", etag=True)
    assert [poll(scheduler, catalog, stored) for _ in range(2)] == ["run", "run"]
    first, later = (gzip.compress(MAP.encode(), mtime=at) for at in (1, 2))
    assert seed_file_digest(first, site.url) == seed_file_digest(later, site.url)


def test_the_time_of_the_request_is_no_change_and_an_older_date_is(install, product, site):
    def lists(date):
        return xml(MAP.replace("</loc>", f"</loc><lastmod>{date.isoformat()}</lastmod>"))

    site.routes = {
        "/sitemap.xml": lambda _: lists(datetime.now(UTC)),
        "/": page("home"),
        "/a": page("alpha"),
    }
    product.crawl(site.url)
    catalog, scheduler = install(product)
    (stored,), scheduler = sites.list_all(catalog), without_runs(scheduler)
    assert poll(scheduler, catalog, stored) == "succeeded"
    site.routes["/sitemap.xml"] = lists(datetime.now(UTC) - timedelta(minutes=1))
    assert poll(scheduler, catalog, stored) == "run"


@pytest.mark.parametrize(
    ("tag", "spell"),
    [
        ("lastmod", datetime.isoformat),
        ("updated", datetime.isoformat),
        ("pubDate", format_datetime),
    ],
)
def test_the_time_of_the_request_is_known_in_any_zone(tag, spell):
    def digest_at(at, age=0):
        date = datetime.fromtimestamp(at - age, timezone(timedelta(hours=-11)))
        wrong = f"<{tag}>{date:%F}T25:61:00 or so</{tag}>"
        return stampless_digest(f"<{tag}>{spell(date)}</{tag}>{wrong}".encode(), "/map", at, at)

    assert digest_at(1e9) == digest_at(1e9 + 900) != ""
    assert digest_at(1e9, age=10) == ""


def test_a_sitemap_that_has_left_its_index_starts_no_more_runs(installed, site):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)
    with catalog.write() as connection:
        settings = json.dumps({"url": f"{site.url}/sitemap.xml"})
        sites.update(connection, stored.id, settings=settings, whole_host=True)
        seeds.save_files(connection, stored.id, [SeedFile(f"{site.url}/old.xml", "sitemap", 0)])
    assert poll(scheduler, catalog, stored) == "succeeded"
    site.fallback = page("Not found")
    assert poll(scheduler, catalog, stored) == "succeeded"


def test_a_guessed_index_names_its_sitemaps_whatever_robots_txt_says(installed, site):
    catalog, scheduler = installed
    stored, index, child = as_crawled(catalog, site.url), "/sitemap.xml", "/sitemap.xml?part=1"
    files = [
        SeedFile(site.url + index, "sitemap", 0, '"1"', children=[site.url + child]),
        SeedFile(site.url + child, "sitemap", 0),
    ]
    with catalog.write() as connection:
        seeds.save_files(connection, stored.id, files)
    rules = text("User-agent: *\nDisallow: /*?")
    site.routes = {"/robots.txt": rules, index: Reply("", status=304), child: xml(MAP)}
    assert poll(scheduler, catalog, stored) == "run"


@pytest.mark.parametrize("answer", [Reply(status=404), page("Not found")], ids=["404", "page"])
def test_a_run_looks_for_a_guessed_sitemap_that_has_gone(installed, site, answer):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)
    site.routes["/sitemap.xml"] = answer
    assert poll(scheduler, catalog, stored) == "run"


def test_a_sitemap_that_has_gone_starts_a_run_and_one_that_fails_does_not(installed, site):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url, sitemaps=[f"{site.url}/sitemap.xml"])
    site.routes["/sitemap.xml"] = Reply(status=500)
    assert poll(scheduler, catalog, stored) == "failed"
    problems = job_of(catalog, stored, JobKind.SITEMAP).problems
    assert "/sitemap.xml: The server answered 500" in message_of(problems)
    del site.routes["/sitemap.xml"]
    assert poll(scheduler, catalog, stored, HOUR) == "run"
