"""An owner at the console, with forms but no browser."""

import re
import time
from html import unescape

import httpx
from selectolax.lexbor import LexborHTMLParser

from sitesearch.catalog.access import installation
from sitesearch.catalog.sites import sites
from sitesearch.jobs.scheduling.control import crawl_states
from sitesearch.model.site import Site
from tests.support.serving import Serving
from tests.support.site import wait_until


def text_of(response: httpx.Response, selector: str = "main") -> str:
    nodes = LexborHTMLParser(response.text).css(selector)
    return " ".join(" ".join(node.text(separator=" ") for node in nodes).split())


def attribute(response: httpx.Response, selector: str, name: str) -> list[str | None]:
    return [node.attributes.get(name) for node in LexborHTMLParser(response.text).css(selector)]


def press(tab, name: str, role: str = "button") -> None:
    tab.get_by_role(role, name=name, exact=True).click()


def sign_in(service: Serving, key: str = "", **headers: str) -> httpx.Response:
    key = key or installation.admin_key(service.catalog)
    url = f"{service.url}/console/login"
    return httpx.post(url, data={"key": key}, headers=headers, trust_env=False, verify=False)


class Owner:
    """An HTTP client that is signed in to the console, and posts forms with their CSRF token."""

    def __init__(self, service: Serving) -> None:
        self.service = service
        self.http = httpx.Client(
            base_url=f"{service.url}/console/",
            trust_env=False,
            timeout=60,
            follow_redirects=True,
            verify=False,
        )
        self.sign_in()

    def sign_in(self) -> None:
        home = self.http.post("login", data={"key": installation.admin_key(self.service.catalog)})
        self.csrf = unescape(re.search('name="csrf" value="(.*?)"', home.text)[1])

    def get(self, screen: str, /, **query) -> httpx.Response:
        return self.http.get(screen, params=query)

    def post(self, screen: str, /, **fields) -> httpx.Response:
        return self.http.post(screen, data={"csrf": self.csrf, **fields})

    def open(self, tab, screen: str = "") -> None:
        """Show a screen in a browser's tab, signed in as this owner."""
        cookies = self.http.cookies.jar
        tab.context.add_cookies(
            [
                {"name": c.name, "value": c.value, "domain": c.domain, "path": c.path}
                for c in cookies
            ]
        )
        tab.goto(f"{self.service.url}/console/{screen}")

    def add(self, url: str, collection: str, *, crawl: bool = True) -> str:
        """Add a site, wait for its crawl if one is requested, and return its console path."""
        self.post("collections", name=collection)
        added = self.post(f"collections/{collection}", url=url, then="" if crawl else "settings")
        path = re.search(r"sites/\d+", added.url.path)[0]
        self.wait(path)
        return path

    def wait(self, site: str) -> None:
        """Wait until no crawl of the site is under way or due."""
        site_id = int(site.removeprefix("sites/"))

        def is_idle() -> bool:
            crawl_state = crawl_states(self.service.catalog, site_id)[site_id]
            return (
                crawl_state.state == "idle"
                and (crawl_state.next_crawl or float("inf")) > time.time()
            )

        assert wait_until(is_idle, 60), self.service.log

    def settings(self, site: str) -> Site:
        return sites.get(self.service.catalog, int(site.removeprefix("sites/"))).settings

    def finds(self, collection: str, q: str = "") -> list[str]:
        """The paths that a visitor's search finds."""
        found = self.service.get("search", key=self.service.key(collection), q=q, limit=100)
        return [httpx.URL(hit["url"]).path for hit in found.json()["hits"]]
