"""A poll's requests keep the crawl's rules for robots.txt, credentials, reach and size."""

import json
import time

from sitesearch.catalog.scheduling.jobs import JobKind
from sitesearch.catalog.sites import sites
from sitesearch.crawl.http.connections import Connections
from sitesearch.jobs.scheduling.schedule import HOUR
from sitesearch.model.run import message_of
from tests.support.freshness import job_of
from tests.support.pages import Reply, redirect, text, xml
from tests.support.polls import MAP, as_crawled, poll


def test_a_poll_obeys_the_robots_txt_of_the_moment(installed, site):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)
    site.routes["/robots.txt"] = text("User-agent: *\nDisallow: /sitemap")
    assert poll(scheduler, catalog, stored) == "failed" and site.requested == {"/robots.txt"}
    site.hits.clear()
    site.routes["/robots.txt"] = text(rules := "User-agent: *\nCrawl-delay: 0.2")
    began = time.monotonic()
    assert poll(scheduler, catalog, stored, HOUR) == "succeeded"
    assert site.hits[1].at - began >= 0.2
    with catalog.read() as connection:
        assert sites.robots(connection, stored.id) == rules
    site.routes |= {"/robots.txt": text("Sitemap: /other.xml"), "/other.xml": xml(MAP)}
    assert poll(scheduler, catalog, stored) == "run"


def test_credentials_go_to_the_site_alone(installed, site, other, monkeypatch, caplog):
    catalog, scheduler = installed
    monkeypatch.setenv("KEY", "a-secret-key-0123456789")
    monkeypatch.setenv("LOGIN", "crawler:a-secret-password")
    settings = {"auth": "LOGIN", "headers": {"X-Key": "KEY"}}
    stored = as_crawled(catalog, site.url, signature_agent="https://bot.example", **settings)
    site.routes["/sitemap.xml"], other.routes["/map"] = redirect(f"{other.url}/map"), xml(MAP)
    with caplog.at_level("DEBUG"):
        poll(scheduler, catalog, stored)
    secret_names = {"Authorization", "X-Key", "Signature"}
    for hit in site.hits:
        assert secret_names <= set(hit.headers) and "UID/" in hit.headers["User-Agent"]
    (elsewhere,) = other.hits
    assert not secret_names & set(elsewhere.headers) and "UID/" not in str(elsewhere.headers)
    assert len(site.hits) == 2 and "a-secret" not in caplog.text


def test_a_public_site_cannot_lead_a_poll_to_a_private_address(installed, site, other, monkeypatch):
    async def is_intranet(_):
        return False

    monkeypatch.setattr(Connections, "_is_intranet", is_intranet)
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)
    site.routes["/sitemap.xml"], other.routes["/map"] = redirect(f"{other.url}/map"), xml(MAP)
    assert poll(scheduler, catalog, stored) == "failed" and other.hits == []
    assert "private network" in message_of(job_of(catalog, stored, JobKind.SITEMAP).problems)


def test_polls_do_not_keep_trying_a_refused_password(installed, site, monkeypatch):
    catalog, scheduler = installed
    monkeypatch.setenv("LOGIN", "crawler:old")
    stored = as_crawled(catalog, site.url, auth="LOGIN")
    site.routes, site.fallback = {}, Reply(status=401)
    assert [poll(scheduler, catalog, stored, HOUR) for _ in range(2)] == ["failed"] * 2
    assert len(site.hits) == 2


def test_a_poll_gets_an_oauth_token_and_stops_when_its_client_is_refused(
    installed, site, other, monkeypatch
):
    catalog, scheduler = installed
    monkeypatch.setenv("CLIENT", "crawler")
    client = {"token_url": f"{other.url}/token", "client_id": "CLIENT", "client_secret": "CLIENT"}
    stored = as_crawled(catalog, site.url, oauth=client)
    other.routes["/token"] = Reply(json.dumps({"access_token": "t0k3n"}), "application/json")
    assert poll(scheduler, catalog, stored) == "succeeded"
    assert {hit.headers["Authorization"] for hit in site.hits} == {"Bearer t0k3n"}
    other.routes["/token"] = Reply('{"error": "invalid_client"}', "application/json", 401)
    other.hits.clear()
    assert [poll(scheduler, catalog, stored, HOUR) for _ in range(2)] == ["failed"] * 2
    assert len(other.hits) == 2  # one attempt, in each of the two ways to send a secret


def test_a_poll_goes_through_the_proxy_and_keeps_the_size_limit(
    installed, site, other, monkeypatch
):
    catalog, scheduler = installed
    monkeypatch.setenv("http_proxy", other.url)
    monkeypatch.setenv("no_proxy", "")
    stored = as_crawled(catalog, site.url, max_file_size=2000)
    other.routes[f"{site.url}/sitemap.xml"] = xml(MAP)
    assert poll(scheduler, catalog, stored) == "succeeded" and site.hits == []
    other.routes[f"{site.url}/sitemap.xml"] = xml(f"{MAP}<!-- {'x' * 2000} -->")
    assert poll(scheduler, catalog, stored) == "failed"
