"""Deleting a collection."""

import time
from contextlib import closing
from dataclasses import replace
from datetime import date

import pytest
import sqlalchemy as sa

from sitesearch.admin import keys, sites
from sitesearch.admin.collections import create_collection, delete_collection
from sitesearch.catalog.db.schema import all_tables, open_catalog
from sitesearch.catalog.monitoring import analytics
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import collections, registry
from sitesearch.config.environment import Environment
from sitesearch.embeddings.files import vector_file
from sitesearch.index import open_index
from sitesearch.indexing.flushing import flush
from sitesearch.model.errors import ConfigError, EngineUnavailable
from sitesearch.web.service import Service
from tests.support.forked import run_spider
from tests.support.pages import page

URL = "https://example.com/"


def rows_that_name(catalog, text):
    with catalog.read() as connection:
        return [
            (table.name, row[0])
            for table in all_tables().sorted_tables
            for row in connection.execute(sa.select(table))
            if text in row or (table.name == "installation" and text in row.name)
        ]


def test_the_command_deletes_all_of_one_collection_once_it_is_confirmed(product, site):
    site.routes["/"] = page("home")
    run_spider(product, "site", domain=site.url, collection="shop")
    with closing(open_catalog(Environment(data_dir=product.folder / "data"))) as catalog:
        sites.add_site(catalog, URL, create_collection(catalog, "help").name, crawl=False)
        for name in ("shop", "help"):
            keys.write_key(catalog, name), keys.signing_secret(catalog, name)
            event = analytics.AnalyticsEvent(name, date.today(), analytics.SEARCH, "home")
            analytics.add(catalog, {event: 1})
            vector_file(catalog.environment, name).touch()
        others = rows_that_name(catalog, "help")

        asked = product.run("sitesearch", "collections", "delete", "shop")
        assert asked.returncode == 1 and "1 site, 1 page" in asked.stderr
        assert "Deleted" in product.output("collections", "delete", "shop", "--yes")
        flush(catalog, "shop")  # as one that was waiting for the lock
        assert rows_that_name(catalog, "shop") == [("installation", "deleted collection shop")]
        assert rows_that_name(catalog, "help") == others
    assert list((product.folder / "data").rglob("shop*")) == []
    assert product.output("collections").split() == ["help", "1", "site"]


def test_a_running_service_forgets_a_deleted_default_collection(catalog):
    old_key = collections.require(catalog, "default").search_key
    with closing(Service(catalog)) as service:
        old_searcher = service.searcher(service.collection_for_key(old_key).name)
        service.analytics.record_search("default", 1, "tent", found=True, submitted=True)
        delete_collection(catalog, "default")
        new_key = collections.require(catalog, "default").search_key
        assert service.searcher(service.collection_for_key(new_key).name) is not old_searcher
    assert new_key != old_key and "analytics" not in dict(rows_that_name(catalog, "default"))


def test_nothing_is_deleted_while_a_file_a_crawl_or_an_outage_stands_in_the_way(
    catalog, tmp_path, site
):
    stored, environment = sites.add_site(catalog, URL, "default", crawl=False), catalog.environment
    flush(catalog, "default")
    site.fallback.status = 503
    catalog.environment = replace(environment, elasticsearch_url=site.url)
    with pytest.raises(EngineUnavailable):
        delete_collection(catalog, "default")

    (file := tmp_path / "sitesearch.toml").write_text(f'[[sites]]\nurl = "{URL}"')
    catalog.environment = replace(environment, named_config_file=file)
    with pytest.raises(ConfigError, match="Take the site out of that file"):
        delete_collection(catalog, "default")

    catalog.environment = environment
    runs.begin(catalog, stored.id, "site", "", time.time(), full=True)
    with pytest.raises(ConfigError, match="Stop that crawl first"):
        delete_collection(catalog, "default")
    with closing(open_index(environment, "default")) as index:
        assert index.identity() and len(registry.all_sites(catalog)) == 1
