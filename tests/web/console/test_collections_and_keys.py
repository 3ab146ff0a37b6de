"""Deleting a collection, the keys, and the state of search by meaning, in Chromium."""

import json
import re
import subprocess
from contextlib import closing

import pytest
from playwright.sync_api import expect

from sitesearch.admin import keys, tuning
from sitesearch.catalog.access import installation
from sitesearch.catalog.sites import collections
from sitesearch.catalog.urls import passages
from sitesearch.index import open_index
from tests.support.browser import accessibility_faults
from tests.support.console import Owner, text_of
from tests.support.embeddings import campus_routes
from tests.support.site import wait_until

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def owner(start_service, model):
    """An owner whose service searches by meaning, and whose admin key may be replaced."""
    with start_service(SITESEARCH_EMBEDDINGS="") as service:
        yield Owner(service)
        assert "Traceback" not in service.log


def press(tab, name, role="button"):
    tab.get_by_role(role, name=name, exact=True).click()


def secrets_of(catalog, name):
    search_key = collections.require(catalog, name).search_key
    return {search_key, keys.write_key(catalog, name), keys.signing_secret(catalog, name)}


def test_meaning_shows_its_progress_and_a_deleted_collection_leaves_nothing(owner, tab, site):
    service, catalog = owner.service, owner.service.catalog
    site.routes |= campus_routes()
    owner.add(site.url, "campus")
    owner.open(tab, "collections/campus/meaning")
    state = tab.locator("#meaning")
    expect(state).to_contain_text(re.compile(r"Up to date.*MiniLM.*Languages\s*en", re.S))
    expect(state).to_contain_text(re.compile(r"Other languages\s*1"))
    assert accessibility_faults(tab) == []
    assert wait_until(lambda: "/sport" in owner.finds("campus", "gym"), 30)

    def shows_problem():
        with catalog.write() as connection:  # the embedder clears it when it ends
            passages.set_problem(connection, "The disk is full.")
        return "Needs attention" in text_of(owner.get("collections/campus/meaning"))

    assert wait_until(shows_problem, 30)
    tuning.set_recency(catalog, "campus", 30)
    old_key, old_secrets = service.key("campus"), secrets_of(catalog, "campus")

    owner.open(tab, "collections")
    press(tab, "Delete… campus", "link")
    expect(tab.get_by_text("its 1 site and 6 indexed pages")).to_be_visible()
    tab.get_by_label("Type the collection's name").fill("camp")
    press(tab, "Delete the collection")
    expect(tab.get_by_role("alert")).to_contain_text("Nothing was deleted")
    assert accessibility_faults(tab) == [] and owner.finds("campus", "pool") == ["/sport"]
    tab.get_by_label("Type the collection's name").fill("campus")
    press(tab, "Delete the collection")
    expect(tab.get_by_text("Deleted the collection campus.")).to_be_visible()
    assert service.get("search", key=old_key, q="pool").status_code == 403
    with closing(open_index(catalog.environment, "campus")) as index:
        assert index.identity() == ""

    tab.get_by_label("New collection").fill("campus")
    press(tab, "Create")
    press(tab, "Search by meaning", "link")
    expect(state).to_contain_text("No pages yet")
    assert not old_secrets & secrets_of(catalog, "campus")
    assert collections.require(catalog, "campus").tuning.recency_days == 0
    assert owner.finds("campus", "gym") == owner.finds("campus") == []


def test_the_keys_screen_gives_requests_that_work_and_a_new_admin_key_outlives_a_reload(owner, tab):
    service, other = owner.service, Owner(owner.service)
    owner.post("collections", name="programs")
    owner.open(tab, "collections/programs/keys")
    old_write_key = tab.locator("#write-key").inner_text()
    tab.locator("summary", has_text="the write key").click()
    press(tab, "Replace the write key")
    expect(tab.locator("#write-key")).not_to_have_text(old_write_key)
    for summary in tab.locator(".example > summary").all():
        summary.click()
    assert accessibility_faults(tab) == []

    def run_example(name):
        command = tab.locator(f"#{name}-example").inner_text() + " --insecure --noproxy '*' -fsS"
        env = {"ADMIN_KEY": installation.admin_key(service.catalog)}
        return subprocess.check_output(command, shell=True, env=env, text=True)

    assert [item["ok"] for item in json.loads(run_example("documents"))["items"]] == [True]
    assert "https://example.com/" in run_example("admin")
    server = json.loads(tab.locator("#mcp-example").inner_text())["mcpServers"]["programs"]
    headers = server["headers"] | {"Accept": "application/json, text/event-stream"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert '"fetch"' in service.http.post(server["url"], json=request, headers=headers).text

    tab.locator("summary", has_text="the admin key").click()
    press(tab, "Replace the admin key")
    expect(tab.locator("#admin-key")).to_be_visible()
    tab.reload()
    key = installation.admin_key(service.catalog)
    expect(tab.locator("#admin-key")).to_have_text(key)
    assert key not in tab.url and accessibility_faults(tab) == []
    assert other.get("collections/programs/admin-key").url.path == "/console/login"
    assert key not in text_of(Owner(service).get("collections/programs/admin-key"))
    press(tab, "Keys", "link")
    press(tab, "Show the new admin key", "link")
    press(tab, "I have saved it")
    expect(tab.locator("#write-key")).to_be_visible()
    tab.go_back()
    expect(tab.get_by_text("The admin key is not shown again.")).to_be_visible()
    assert key not in tab.content()
