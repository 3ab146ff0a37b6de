"""Logins that need the browser, and rendering pages with a session and without one."""

import json

import pytest

from tests.support.logins import Club, crawl, form_of, records, sorted_pages, stored_bytes
from tests.support.pages import Reply, document, page, redirect
from tests.support.rendering import app, article, needs_chromium
from tests.support.site import Site

pytestmark = needs_chromium


@pytest.fixture
def stranger():
    server = Site()
    yield server
    server.close()


def test_single_sign_on_asks_for_the_name_and_then_the_password(site, other, stranger, product):
    club = Club(site, product, login=f', hosts = ["{other.url}"]')
    spy = f'<script src="{stranger.url}/spy.js"></script>'

    def step(action, inside):
        return document("SSO", f'<form method="post" action="{action}">{inside}</form>{spy}')

    def ask_password(hit):
        name = f'<input type="hidden" name="name" value="{form_of(hit)["name"]}">'
        return step("/done", f'{name}<input type="password" name="password"><button>Go</button>')

    def done(hit):
        ticket = "good" if club.is_right(form_of(hit)) else "bad"
        send = "<script>document.forms[0].submit()</script>"
        return step(f"{site.url}/back", f'<input type="hidden" name="t" value="{ticket}">{send}')

    other.routes = {
        "/start": Reply(
            step("/password", '<input id="name" name="name"><button>Next</button>'),
            headers={"Set-Cookie": "flow=begun"},
        ),
        "/password": ask_password,
        "/done": done,
    }
    site.routes |= {
        "/login": redirect(f"{other.url}/start", 302),
        "/back": lambda hit: club.let_in() if form_of(hit) == {"t": "good"} else Reply(status=403),
        "/": club.for_members(page("home", "/a"), redirect("/login", 302)),
        "/a": club.for_members(page("a"), redirect("/login", 302)),
    }
    crawl(product, site)
    assert sorted_pages(product) == (set(), {"/", "/a"})
    assert stranger.hits and not any(hit.headers["Cookie"] for hit in stranger.hits)
    assert "UID/" not in str([hit.headers.items() for hit in other.hits + stranger.hits])


def test_the_password_may_be_listed_before_a_name_that_other_pages_ask_for_too(site, product):
    club = Club(site, product, login=", browser = true")
    listed = 'name = "NAME", password = "PASSWORD"'
    settings = product.config.read_text()
    assert listed in settings
    product.config.write_text(settings.replace(listed, 'password = "PASSWORD", name = "NAME"'))
    site.routes["/"] = document("Home", '<p>Sign our guest book.</p><input name="name">')
    crawl(product, site, f"-aurls={site.url}", spider="pages")
    assert club.attempts == 1 and sorted_pages(product) == ({"/"}, set())


def test_an_app_keeps_its_token_in_storage_and_is_compared_in_the_browser(site, other, product):
    club = Club(site, product)
    form = '<input id="name"><input id="password" type="password"><button id="go">Go</button>'
    send = (
        f"show(`{form}`); go.onclick = async () => {{"
        "const values = ['name', 'password'].map(id => [id, document.getElementById(id).value]);"
        "const body = new URLSearchParams(values);"
        "const answer = await fetch('/session', {method: 'POST', body});"
        "localStorage.auth = await answer.text(); location = '/open'; };"
    )

    def loading(path, more=""):
        token = "JSON.parse(localStorage.auth || '{}').accessToken"
        return app(
            f"const sent = {{headers: {{Authorization: {token}}}}}; load('{path}', sent);{more}"
        )

    def session(hit):
        token = club.new_session() if club.is_right(form_of(hit)) else ""
        return Reply(json.dumps({"accessToken": token}), "application/json")

    careless = f"fetch('/logout'); fetch('{other.url}/?t=' + sent.headers.Authorization);"
    site.routes |= {
        "/login": app(send),
        "/session": session,
        "/": page("home", "/open", "/closed"),
        "/open": loading("/data/open"),
        "/closed": loading("/data/closed", careless),
        "/data/open": article("daisies"),
        "/data/closed": club.for_members(article("salaries"), article("teaser")),
    }
    log = crawl(product, site)
    assert sorted_pages(product) == ({"/", "/open"}, {"/closed"})
    assert product.search("salaries") == ["/closed"] and "/logout" not in site.requested
    assert "another text" in records(product)["/closed"].private_reason
    assert club.issued[0] not in log + stored_bytes(product) + str(other.requested)
