"""The Keys screen, in Chromium."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from sitesearch.catalog.access import installation
from tests.support.console import Owner, press, sign_in, text_of


@pytest.fixture(autouse=True)
def sign_in_afterwards(owner):
    """A new admin key ends the login that the other tests share."""
    yield
    owner.sign_in()


def test_the_keys_screen_gives_requests_that_work_and_a_new_admin_key_outlives_a_reload(
    owner, tab, check_accessibility
):
    service, other = owner.service, Owner(owner.service)
    owner.post("collections", name="programs")
    owner.open(tab, "collections/programs/keys")
    old_write_key = tab.locator("#write-key").inner_text()
    tab.locator("summary", has_text="the write key").click()
    press(tab, "Replace the write key")
    expect(tab.locator("#write-key")).not_to_have_text(old_write_key)
    for summary in tab.locator(".example > summary").all():
        summary.click()
    check_accessibility()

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

    old_key = installation.admin_key(service.catalog)
    tab.locator("summary", has_text="the admin key").click()
    press(tab, "Replace the admin key")
    expect(tab.locator("#admin-key")).to_be_visible()
    tab.reload()
    key = installation.admin_key(service.catalog)
    expect(tab.locator("#admin-key")).to_have_text(key)
    assert key not in tab.url
    check_accessibility()
    assert sign_in(service, old_key).status_code == 401
    assert other.get("collections/programs/admin-key").url.path == "/console/login"
    assert key not in text_of(Owner(service).get("collections/programs/admin-key"))
    press(tab, "Keys", "link")
    press(tab, "Show the new admin key", "link")
    press(tab, "I have saved it")
    expect(tab.locator("#write-key")).to_be_visible()
    tab.go_back()
    expect(tab.get_by_text("The admin key is not shown again.")).to_be_visible()
    assert key not in tab.content()
