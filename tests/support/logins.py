"""A site with a login form, and reading which of its pages the catalog holds as private."""

import secrets
from contextlib import closing
from urllib.parse import parse_qsl

from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import registry
from sitesearch.catalog.urls import pages
from sitesearch.config.environment import Environment
from sitesearch.model.fetch import PageRecord
from tests.support.pages import Reply, document, redirect

PASSWORD = "correct hörse & battery"
LOGIN = 'login = {{ url = "/login", fields = {{ name = "NAME", password = "PASSWORD" }}{} }}'


def form_of(hit) -> dict[str, str]:
    return dict(parse_qsl((hit.body or b"").decode()))


def login_form(inside: str = "", action: str = "/login") -> str:
    return document(
        "Log in",
        f'<main><h1>Log in</h1><form method="post" action="{action}"><input name="name">'
        f'<input type="password" name="password">{inside}<button>Log in</button></form></main>',
    )


class Club:
    """Its form has a hidden token that must match a cookie. A session is another cookie."""

    def __init__(self, site, product, login: str = "", settings: str = "") -> None:
        self.site, self.password = site, PASSWORD
        self.sessions: set[str] = set()
        self.issued: list[str] = []
        site.routes["/login"] = site.routes["/login?next=1"] = self.login
        product.env |= {"NAME": "crawler", "PASSWORD": PASSWORD}
        lines = ["[[sites]]", f'url = "{site.url}"', LOGIN.format(login), settings]
        product.config.write_text("\n".join(lines))

    @property
    def attempts(self) -> int:
        return sum(hit.body is not None for hit in self.site.hits)

    def knows(self, hit) -> bool:
        sent = f"{hit.headers.get('Cookie')} {hit.headers.get('Authorization')}"
        return any(session in sent for session in list(self.sessions))

    def for_members(self, content, others=None):
        refusal = redirect("/login?next=1", 302) if others is None else others

        def route(hit):
            answer = content if self.knows(hit) else refusal
            return answer(hit) if callable(answer) else answer

        return route

    def new_session(self) -> str:
        self.sessions.add(session := secrets.token_hex(12))
        self.issued.append(session)
        return session

    def let_in(self, target: str = "/") -> Reply:
        cookie = f"sid={self.new_session()}; Path=/; HttpOnly"
        return Reply(status=303, headers={"Location": target, "Set-Cookie": cookie})

    def is_right(self, form: dict[str, str]) -> bool:
        return (form.get("name"), form.get("password")) == ("crawler", self.password)

    def login(self, hit) -> Reply:
        form, token = form_of(hit), secrets.token_hex(8)
        if self.is_right(form) and f"csrf={form.get('token')}" in hit.headers.get("Cookie", ""):
            return self.let_in()
        alert = f'<p class="error">Not {form.get("password")}.</p>' if form else ""
        hidden = f'<input type="hidden" name="token" value="{token}">{alert}'
        return Reply(login_form(hidden), headers={"Set-Cookie": f"csrf={token}; Path=/"})


def records(product) -> dict[str, PageRecord]:
    """The page records of the installation's one site, by path."""
    with closing(open_catalog(Environment(data_dir=product.folder / "data"))) as catalog:
        (site,) = registry.all_sites(catalog)
        with catalog.read() as connection:
            urls = [row.url for row in pages.crawl_verdicts(connection, site.id)]
            found = pages.find(connection, site.id, urls)
    return {url.removeprefix(site.scope.origin): record for url, record in found.items()}


def sorted_pages(product) -> tuple[set[str], set[str]]:
    """The paths of the public pages, and those of the private ones."""
    eligible = {path: record for path, record in records(product).items() if record.eligible}
    private = {path for path, record in eligible.items() if record.private_reason}
    return set(eligible) - private, private


def crawl(product, site, *arguments: str, spider: str = "site", succeeds: bool = True) -> str:
    """Run a spider with the fullest log, and return that log."""
    done = product.run("scrapy", "crawl", spider, "-L", "DEBUG", f"-adomain={site.url}", *arguments)
    assert (done.returncode == 0) == succeeds and "Traceback" not in done.stderr, done.stderr[
        -3000:
    ]
    return done.stderr


def stored_bytes(product) -> str:
    files = (product.folder / "data").glob("catalog*")
    return b"".join(path.read_bytes() for path in files).decode(errors="replace")
