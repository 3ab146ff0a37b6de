"""An installation of 1.0.0 opens whole, and search works at once.

make_samples.py shows what the samples hold. They grow older, so nothing here depends on their age.
"""

import json
import re
from contextlib import closing
from datetime import date

import httpx
import pytest

from sitesearch.catalog.monitoring import analytics
from sitesearch.catalog.scheduling import jobs, pings
from sitesearch.catalog.sites import registry
from sitesearch.catalog.urls import staged_changes
from sitesearch.index import open_index
from tests.support.server_indices import list_indices
from tests.support.site import wait_until
from tests.upgrade.sample_sites import BLOG, CHAPTERS, DELETED_POSTS, INTRANET, MANUAL, SHOP, WIKI

pytestmark = pytest.mark.filterwarnings("ignore:Python 3.14 will, by default, filter extracted")

# What the killed crawl had stored, and had not yet written to the index.
PENDING = {MANUAL + path for path in ["/", *CHAPTERS[:-1]]}


def exported(old, collection):
    rows = map(json.loads, old.output("export", "--collection", collection).splitlines())
    return {row["url"]: row for row in rows}


def assert_documents_are_whole(old):
    for collection, before in old.answers["documents"].items():
        now = exported(old, collection)
        assert now.keys() - PENDING == {row["url"] for row in before}
        assert (now.keys() >= PENDING) == (collection == "default")
        for row in before:
            # Sections have gained a level, and a site with credentials loses its link texts until
            # a crawl has shown who may read them.
            same = row.keys() - {"sections", "link_texts" if collection == "staff" else ""}
            assert {key: now[row["url"]][key] for key in same} == {key: row[key] for key in same}


def test_the_service_answers_its_first_search_with_the_old_keys_and_tuning(old, site):
    old.env["SCRAPYD_URL"] = site.url  # which takes no job, so that nothing is crawled meanwhile
    keys, log = old.answers["keys"], old.folder / "background.log"
    with old.start("sitesearch", "serve", "--port", "0") as process:
        try:
            assert wait_until(lambda: "Serving on" in log.read_text(), 60), log.read_text()
            url = re.search(r"Serving on (\S+)", log.read_text())[1]
            with httpx.Client(base_url=url, trust_env=False, timeout=30) as http:

                def found(collection="default", **query):
                    reply = http.get(
                        "/api/v1/search", params={"key": keys[collection]["search"], **query}
                    )
                    return [hit["url"] for hit in reply.raise_for_status().json()["hits"]]

                def opens(path, key):
                    return http.get(path, headers={"Authorization": f"Bearer {key}"}).is_success

                assert found(q="trilby") == [f"{SHOP}/hats/fedora"]  # a synonym
                assert found(q="postage") == [f"{SHOP}/delivery"]  # a pin
                assert found(q="winter")[0] == f"{SHOP}/sale/cap"  # a boost
                assert found(q="bonnets") == [f"{SHOP}/catalogue.pdf"]
                assert found(q="chapter1") == [f"{MANUAL}/chapter/1"]
                assert found(filter="price:10..20") == [f"{SHOP}/hats/beret"]
                assert found(filter="groups:knitwear") == [f"{SHOP}/hats/wool"]
                assert found("staff", q="wiki") == [f"{WIKI}/"]
                assert found("staff", q="salaries") == []
                assert opens("/api/v1/admin/sites", keys["default"]["admin"])
                assert opens("/metrics", old.answers["metrics_key"])
                directory = http.get("/.well-known/http-message-signatures-directory")
                assert directory.json()["keys"] == old.answers["signing_keys"]
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text()


def test_a_command_finds_all_that_was_stored_and_the_next_crawl_removes_nothing(old, site, install):
    assert_documents_are_whole(old)
    if old.server:
        assert not any(".v1-" in name for name in list_indices(old.server, old.prefix))

    catalog, _ = install(old)
    ids = {each.scope.origin: each.id for each in registry.all_sites(catalog)}
    with catalog.read() as connection:
        held = {change.url for change in staged_changes.held(connection, ids[BLOG])}
        requested = {job.site_id for job in jobs.list_all(connection) if job.requested}
        queued = {
            ping.url for ping in pings.latest(connection, "default") if ping.status == "queued"
        }
        (query,) = analytics.top_queries(connection, "default", date.min)
    assert held == {BLOG + path for path in DELETED_POSTS}
    # The owner had asked for one. The other brings the public pages behind a login back to search.
    assert requested == {ids[SHOP], ids[INTRANET]}
    assert queued == {f"{SHOP}/pinged", f"{SHOP}/announced"}
    assert (query.query, query.searches, query.clicks) == ("beret", 1, 1)

    old.output("crawl")
    now = {}
    for collection, before in old.answers["documents"].items():
        with closing(open_index(catalog.environment, collection)) as index:
            now |= {document.url: document for document in index.documents()}
        assert now.keys() >= {row["url"] for row in before}
    assert MANUAL + CHAPTERS[-1] in now
    assert {url for url in now if now[url].groups} == {f"{INTRANET}/salaries", f"{WIKI}/minutes"}
    agents = {hit.headers["User-Agent"] for hit in site.hits}
    assert agents >= set(old.answers["agents"].values())


@pytest.mark.parametrize("old", ["embedded"], indirect=True)
def test_its_backup_is_restored_beside_its_index(old):
    (old.folder / "data/catalog.sqlite3").unlink()
    old.output("catalog", "restore", str(old.folder / "backup.sqlite3"))
    assert_documents_are_whole(old)
    assert (
        json.loads(old.output("keys", "--json")).items() >= old.answers["keys"]["default"].items()
    )
