"""Logging in by a form, staying logged in, and what a login that stops working does."""

import base64
import itertools
import time
from contextlib import closing

import pytest

from sitesearch.catalog.access import installation, logins
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.config.environment import Environment
from tests.support.logins import (
    PASSWORD,
    Club,
    crawl,
    login_form,
    records,
    sorted_pages,
    stored_bytes,
)
from tests.support.pages import Reply, page, prose, redirect, text

GONE = Reply("Not found", status=404)


def catalog_of(product):
    return closing(open_catalog(Environment(data_dir=product.folder / "data")))


def test_a_session_that_keeps_ending_loses_no_page_and_no_link_acts(site, other, product):
    club, requests = Club(site, product), itertools.count(1)
    refusals = [None, Reply(status=401), login_form(), GONE, page("teaser")]
    refusals.append(lambda hit: page("expired") if hit.headers["Cookie"] else GONE)
    inside = {f"/club/{n}": refusals[n % 6] for n in range(20)}
    acting = ["/logout", "/club/3/delete", "/club/?_wpnonce=1a2b3c", "/bye"]
    others = ["/help/how-to-delete-your-account", "/leave", "/quit", "/admin", "/dead", "/away"]

    def member_page(path):
        def route(hit):
            if club.knows(hit) and next(requests) in (6, 19):
                club.sessions.clear()
            echo = f"<p>Your session is {hit.headers.get('Cookie', '').split('sid=')[-1]}</p>"
            return club.for_members(page(f"secret {path}", body=echo), inside[path])(hit)

        return route

    def quit_silently(hit):
        if club.knows(hit):
            club.sessions.clear()
        return redirect("/", 302)

    lobby = page("lobby", *inside, *acting[:3], *others, body='<a href="/bye">Sign out</a>')
    site.routes |= {path: member_page(path) for path in inside} | {
        "/robots.txt": club.for_members(text("User-agent: *\nDisallow: /login\nDisallow: /no")),
        "/": club.for_members(page("home", "/club/", "/no"), page("home")),
        "/club/": club.for_members(lobby, GONE),
        others[0]: page("help"),
        "/leave": redirect("/logout", 302),
        "/quit": quit_silently,
        "/admin": redirect("/login?next=1", 302),
        "/away": redirect(f"{other.url}/", 302),
    }
    log = crawl(product, site)
    assert sorted_pages(product) == ({"/", others[0]}, {"/club/", *inside})
    found = records(product)
    assert all(found[path].title == f"secret {path}" for path in inside)
    assert {found[path].reason for path in acting} == {"action-link"}
    assert not site.requested & {*acting, "/no"} and not other.hits
    assert (found["/dead"].reason, found["/admin"].reason) == ("gone", "redirect")
    assert f"The session ends whenever {site.url}/quit is fetched" in log
    everywhere = log + stored_bytes(product) + product.output("export")
    assert not [secret for secret in (PASSWORD, *club.issued) if secret in everywhere]


def test_a_refused_login_removes_nothing_and_no_schedule_tries_it_a_third_time(site, product):
    club = Club(site, product, settings='access = "members"')
    site.routes |= {"/": page("home", "/a"), "/a": club.for_members(page("a"))}
    crawl(product, site)
    club.password = "changed"
    site.hits.clear()
    logs = [
        crawl(product, site, "-a_job=scheduled", spider=s, succeeds=False)
        for s in ("site", "sitemap")
    ]
    logs.append(crawl(product, site, f"-aurls={site.url}/a", spider="pages", succeeds=False))
    with catalog_of(product) as catalog:  # the console keeps its logins in the same table
        assert logins.is_valid(catalog, logins.begin(catalog, time.time()), time.time())
    assert club.attempts == 2
    assert 'It says: "Not …."' in logs[0] and PASSWORD not in "".join(logs) + stored_bytes(product)
    assert "so that the account is not locked" in logs[2]
    assert sorted_pages(product) == (set(), {"/", "/a"})
    product.env["PASSWORD"] = "changed"
    crawl(product, site, "-a_job=scheduled", f"-aurls={site.url}/a", spider="pages")


def test_a_refusal_that_shows_only_in_missing_pages_removes_none_of_them(site, product):
    club = Club(site, product)
    site.routes |= {"/": page("home", "/admin/"), "/admin/": redirect("/login?next=1", 302)}
    crawl(product, site)  # a page for administrators says nothing against the password

    site.routes["/"] = page("home", "/a", "/b")
    site.routes |= {path: club.for_members(page(path), GONE) for path in ("/a", "/b")}
    crawl(product, site)
    guest = Reply(status=302, headers={"Location": "/", "Set-Cookie": "sid=guest"})
    site.routes["/login"] = lambda hit: guest if hit.body else login_form()
    site.hits.clear()
    assert "The login was refused" in crawl(product, site, succeeds=False)
    assert sorted_pages(product) == ({"/"}, {"/a", "/b"}) and club.attempts == 1


def test_a_form_is_not_sent_to_a_host_that_the_owner_has_not_named(site, other, product):
    Club(site, product)
    site.routes["/login"] = login_form(action=f"{other.url}/login")
    assert f'add hosts = ["{other.url}"]' in crawl(product, site, succeeds=False)
    assert not other.hits


def test_a_cookie_that_has_expired_fails_the_run_but_a_deleted_page_goes(site, product):
    club = Club(site, product)
    product.configure(site.url, cookies="COOKIES")
    product.env["COOKIES"] = f"sid={club.new_session()}"
    site.routes |= {
        "/": page("home", "/a", "/b", "/paid"),
        "/a": club.for_members(page("a"), GONE),
        "/b": club.for_members(page("b"), GONE),
        "/paid": club.for_members(page("paid", body="<p>The rest of it.</p>"), page("paid")),
    }
    crawl(product, site)
    del site.routes["/b"]
    crawl(product, site)
    before = records(product)["/paid"].digest
    club.sessions.clear()
    assert "Check COOKIES" in crawl(product, site, succeeds=False)
    assert sorted_pages(product) == ({"/"}, {"/a", "/paid"})
    assert records(product)["/paid"].digest == before


def test_a_cookie_is_checked_where_no_comparison_is_stored(site, product):
    club, story = Club(site, product), page("paid", body=f"<p>{prose('rest', 400)}</p>")
    product.configure(site.url, cookies="COOKIES", access="members")
    product.env["COOKIES"] = f"sid={club.new_session()}"
    site.routes |= {
        "/": page("home", "/a", "/paid"),
        "/a": club.for_members(page("a"), GONE),
        "/paid": club.for_members(story, page("paid")),
    }
    crawl(product, site)
    before = {path: record.digest for path, record in records(product).items()}
    club.sessions.clear()
    assert "Check COOKIES" in crawl(product, site, succeeds=False)
    with catalog_of(product) as catalog:  # as after an upgrade, when no check page is known
        installation.put(catalog, f"check pages {site.url.removeprefix('http://')}/", "")
    assert "Check COOKIES" in crawl(product, site, succeeds=False)
    assert {path: record.digest for path, record in records(product).items()} == before


def test_a_dead_cookie_fails_a_first_crawl_but_one_deleted_page_does_not(site, product):
    club = Club(site, product)
    product.configure(site.url, cookies="COOKIES")
    product.env["COOKIES"] = "sid=dead"
    site.routes |= {"/": page("home", "/a"), "/a": club.for_members(page("a"))}
    assert "Check COOKIES" in crawl(product, site, succeeds=False)
    product.env["COOKIES"] = f"sid={club.new_session()}"
    site.routes |= {
        "/a": club.for_members(page("a", "/b"), GONE),
        "/b": lambda hit: club.sessions.clear() or GONE,
    }
    assert "Check COOKIES" in crawl(product, site, succeeds=False)  # it has ended in mid-crawl
    product.env["COOKIES"] = f"sid={club.new_session()}"
    del site.routes["/a"]
    assert f"{site.url}/a is kept for now" in crawl(product, site)
    assert sorted_pages(product) == ({"/"}, {"/a"})


def test_a_basic_login_that_is_wrong_or_has_stopped_working_is_sent_to_two_private_pages(
    site, product
):
    right = [f"Basic {base64.b64encode(b'me:Open-2024').decode()}"]
    paths = [f"/staff/{n}" for n in range(8)]
    site.routes = {"/": page("home", *paths), "/robots.txt": GONE}
    site.fallback = lambda hit: (
        page(hit.path, body="<p>Your password is Open-2024</p>")
        if hit.headers["Authorization"] in right
        else Reply(status=401)
    )
    product.configure(site.url, auth="LOGIN", sources=["links"])

    def refusals():
        site.hits.clear()
        assert "Check the user and password in LOGIN" in crawl(product, site, succeeds=False)
        return sum(hit.status == 401 and "Authorization" in hit.headers for hit in site.hits)

    product.env["LOGIN"] = "me:typo"
    assert refusals() == 2
    product.env["LOGIN"] = "me:Open-2024"
    # Pages for other users come first, and do not use up the attempts.
    others = {f"/board/{n}": Reply(status=401) for n in range(3)}
    site.routes |= {"/": page("home", *others, *paths), **others}
    crawl(product, site)
    assert "Open-2024" not in product.output("export")
    right.clear()
    assert refusals() == 2
    assert sorted_pages(product) == ({"/"}, set(paths))


@pytest.mark.parametrize(("access", "last_post"), [("auto", 3), ("members", 3), ("auto", 0)])
def test_a_session_that_ends_with_nothing_but_404s_to_show_for_it(site, product, access, last_post):
    club = Club(site, product, settings=f'access = "{access}"\nconcurrency = 1')
    paths, requests = [f"/posts/{n}" for n in range(10)], itertools.count(1)

    def post(hit):
        answer = club.for_members(page(hit.path), GONE)(hit)
        if club.knows(hit) and next(requests) == last_post:
            club.sessions.clear()
        return answer

    def contents(hit):
        if not last_post and club.attempts == 1:
            club.sessions.clear()
        return page("contents", *paths)

    site.routes |= {"/": page("home", "/all"), "/all": contents, **dict.fromkeys(paths, post)}
    crawl(product, site)
    assert sorted_pages(product)[1] - {"/", "/all"} == set(paths) and club.attempts == 2
