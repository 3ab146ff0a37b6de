"""Metrics, JSON logs, and stopping on SIGTERM."""

import json
import logging
import time

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from sitesearch.config.environment import load_environment
from sitesearch.config.logs import JsonFormatter
from sitesearch.model.errors import ConfigError
from tests.support.pages import page
from tests.support.postgres import execute
from tests.support.site import wait_until


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def scrape(service, key):
    reply = httpx.get(f"{service.url}/metrics", headers={"Authorization": f"Bearer {key}"})
    families = text_string_to_metric_families(reply.raise_for_status().text)
    return {
        (sample.name.removeprefix("sitesearch_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


def test_the_service_gives_metrics_even_with_its_catalog_down(
    product, site, database_url, postgres_server
):
    site.routes = {"/": page("home", "/a", "/missing"), "/a": page("apple")}
    product.env |= {"SITESEARCH_DATABASE_URL": database_url, "SCRAPY_PROJECT": "production"}
    product.configure(site.url)
    key, labels = product.output("metrics-key").strip(), ("default", f"{site.url}/")
    with product.serve() as service:
        assert wait_until(lambda: scrape(service, key).get(("last_crawl_failed", *labels)) == 0, 60)
        service.search("apple")
        service.call("/a-path-of-the-visitors-choosing")
        for wrong in ("", service.keys["search"], "é"):
            headers = {"Authorization": f"Bearer {wrong}".strip().encode()}
            assert httpx.get(f"{service.url}/metrics", headers=headers).status_code == 401

        found = scrape(service, key)
        assert [found["pages", "default", reason, labels[1]] for reason in ("indexed", "gone")] == [
            2,
            1,
        ]
        assert found["last_success_timestamp_seconds", *labels] == pytest.approx(
            time.time(), abs=99
        )
        assert found["http_request_duration_seconds_count", "/api/v1/search", "200"] == 1
        assert found["http_request_duration_seconds_count", "other", "404"] == 1
        assert (found["up", "catalog"], found["pending_changes", "default"]) == (1, 0)
        log = product.folder / "background.log"
        assert wait_until(lambda: "run-ended" in log.read_text(), 30)

        name = database_url.rpartition("/")[2]
        execute(postgres_server, f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        sessions = f"pg_stat_activity WHERE datname = '{name}'"
        execute(postgres_server, f"SELECT pg_terminate_backend(pid, 5000) FROM {sessions}")
        found = scrape(service, key)
        assert (found["up", "catalog"], found["up", "engine"]) == (0, 1)
    assert records(log.read_text())[0]["message"].startswith("Serving on")
    assert key not in log.read_text() and service.keys["search"] not in log.read_text()


def test_sigterm_stops_the_service_cleanly(product):
    product.env["SITESEARCH_LOG_FORMAT"] = "json"
    log = product.folder / "background.log"
    with product.start("sitesearch", "serve", "--port", "0") as service:
        wait_until(log.read_text, 60)
        service.terminate()
        assert service.wait(30) == 0
    assert [record["log.level"] for record in records(log.read_text())] == ["info"]


def test_sigterm_stops_a_crawl_with_its_work_kept_and_its_summary_logged(product, site):
    paths = [f"/{number}" for number in range(100)]
    site.routes = {"/": page("home", *paths)} | {path: page(f"word{path[1:]}") for path in paths}
    product.env["SCRAPY_PROJECT"] = "production"
    product.configure(site.url, delay=0.2)
    with product.start("scrapy", "crawl", "site", "-a", f"domain={site.url}") as crawl:
        wait_until(lambda: len(site.hits) > 8, 60)
        crawl.terminate()
        assert crawl.wait(60) == 130
    log = (product.folder / "background.log").read_text()
    (summary,) = (r for r in records(log) if r.get("event.action") == "run-ended")
    assert (summary["event.reason"], summary["sitesearch.site"]) == ("stopped", f"{site.url}/")
    assert 3 < summary["sitesearch.pages.indexed"] < 100
    assert "next crawl goes on from here" in summary["message"]
    assert "UID/" not in log and "stack_trace" not in log


def test_a_refused_crawl_says_why_in_its_log_file(product, tmp_path):
    product.env["SCRAPY_PROJECT"] = "production"
    done = product.run("scrapy", "crawl", "site", "--logfile", str(tmp_path / "log"))
    last = records((tmp_path / "log").read_text())[-1]
    assert (done.returncode, done.stderr, last["log.level"]) == (1, "", "error")
    assert "Name the site" in last["message"]


def test_a_record_is_one_line_whatever_it_holds():
    text = 'a page says\n"\x1b[2J\u2028\ud800 100%'
    error = (ValueError, ValueError(text), None)
    line = JsonFormatter().format(logging.LogRecord("x", logging.ERROR, "", 0, text, (), error))
    assert line.isascii() and line.isprintable()
    assert (json.loads(line)["message"], json.loads(line)["error.type"]) == (text, "ValueError")


@pytest.mark.parametrize(
    ("name", "value"), [("SITESEARCH_LOG_FORMAT", "xml"), ("SITESEARCH_EVENT_DAYS", "-1")]
)
def test_a_wrong_variable_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ConfigError, match=name):
        load_environment()
