"""Alerts from end to end: from cron, from the service, and as docs/alerts.md shows them."""

import os
import re
import signal
import threading

from sitesearch.config.environment import child_environment
from sitesearch.jobs.scheduling.control import request_crawl
from tests.support.alerts import TOKEN
from tests.support.doc_examples import examples
from tests.support.forked import run_spider, start_spider
from tests.support.freshness import add_site
from tests.support.logins import stored_bytes
from tests.support.pages import Reply, page
from tests.support.serving import serving
from tests.support.site import wait_until


def test_a_crawl_with_no_service_alerts_even_if_it_is_killed_or_refused(product, site, webhook):
    product.env["SITESEARCH_ALERTS"] = f"{webhook.receiver}?rto=100"
    released = threading.Event()
    site.routes = {"/": lambda hit: released.wait() and page("home")}
    crawl = start_spider(product, "site", domain=site.url)
    assert wait_until(lambda: "/" in site.requested, 60)
    os.kill(crawl.pid, signal.SIGKILL)
    assert "killed or froze" in webhook.wait_for(1)["message"]
    released.set()

    # The command ends, and its output is closed, while the receiver has yet to answer.
    webhook.may_answer.clear()
    product.env["PYTHONPROFILEIMPORTTIME"] = "1"
    done = product.try_crawl(site.url)
    del product.env["PYTHONPROFILEIMPORTTIME"]
    assert done.returncode == 0 and "sitesearch.alerts.launcher" in done.stderr
    assert "apprise" not in done.stderr and len(webhook.messages) == 1
    webhook.may_answer.set()
    assert webhook.wait_for(2)["type"] == "success"

    assert run_spider(product, "site", domain=site.url, auth="SITE_LOGIN")[0] == 1
    assert "SITE_LOGIN, which is not set" in webhook.wait_for(3)["message"]
    product.output("sites", "remove", site.url)
    assert webhook.wait_for(4)["title"].endswith("was removed")
    assert TOKEN not in stored_bytes(product)


def test_the_service_alerts_for_its_jobs_and_stops_while_a_receiver_hangs(tmp_path, site, webhook):
    site.routes = {"/": Reply(status=404)}
    urls = f"{webhook.receiver}?rto=100 slak://{TOKEN}"
    with serving(tmp_path, SITESEARCH_ALERTS=urls) as service:
        webhook.may_answer.clear()
        request_crawl(service.catalog, add_site(service.catalog, site.url, recrawl=0).id)
        assert wait_until(lambda: webhook.hits, 60)
        assert service.http.get("/healthz").status_code == 200
        assert "Receiver 2 (slak) in SITESEARCH_ALERTS is not a URL" in service.log
    assert TOKEN not in service.log and not webhook.messages
    webhook.may_answer.set()
    assert "404 Not Found. Check the address." in webhook.wait_for(1)["message"]


def test_no_job_worker_or_node_inherits_the_receivers(monkeypatch):
    monkeypatch.setenv("SITESEARCH_ALERTS", f"json://a.example/{TOKEN}")
    assert TOKEN not in str(child_environment())


def test_the_examples_in_the_docs(product, site, webhook, mail_server):
    ours = {
        "mailtos://": "mailto://",
        "smtp.example.com": mail_server.address,
        "jsons://hooks.example.com": webhook.url.replace("http", "json"),
        "https://example.com": site.url,
    }
    start, cron = examples("alerts.md", "sh")
    printed = start.run(product.env, cwd=product.folder, replace=ours)
    assert printed == examples("alerts.md", "text")[0].text
    assert mail_server.mails[0][0] == ["ops@example.com"] and webhook.titles == ["This is a test"]

    site.routes = {"/robots.txt": Reply(status=503)}
    product.configure(site.url, retries=0)
    product.env["SITESEARCH_ALERTS"] = webhook.receiver
    cron.run(product.env, cwd=product.folder, replace=ours)
    assert len(webhook.messages) == 2
    (shown,) = examples("alerts.md", "json")
    sent = {key: str(value) for key, value in webhook.messages[1].items()}
    for key, value in shown.json().items():
        times = r"\d{4}-\S+Z"
        expected = re.sub(times, "", str(value).replace("https://example.com", site.url))
        assert re.sub(times, "", sent.pop(key)) == expected
    assert not sent
    assert f"The crawl of {site.url}/ failed" in product.output("alerts")
