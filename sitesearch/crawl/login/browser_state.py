"""Taking a session out of the browser that logged in, and giving it to one that renders a page."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, Page
from scrapy import Request
from scrapy.http import Response

from sitesearch.crawl.login.session import BrowserState, is_http_only
from sitesearch.policy.scope import Scope

_READ_STORAGE = "({localStorage: {...localStorage}, sessionStorage: {...sessionStorage}})"
_WRITE_STORAGE = """
if ([HOST, "www." + HOST].includes(location.host))
  for (const [area, entries] of Object.entries(STORAGE))
    for (const [key, value] of entries)
      if (window[area].getItem(key) === null) window[area].setItem(key, value);
"""


async def read_state(page: Page, scope: Scope) -> BrowserState:
    """The cookies of the page's browser, and the site's storage. The page must be on the site."""
    state = BrowserState(storage=await page.evaluate(_READ_STORAGE))
    for cookie in await page.context.cookies():
        url = f"https://{cookie['domain'].lstrip('.')}/"
        line = _set_cookie(cookie, is_https=scope.origin.startswith("https:"))
        state.jar.extract_cookies(Response(url, headers={"Set-Cookie": line}), Request(url))
    return state


async def restore_state(page: Page, state: BrowserState, scope: Scope) -> None:
    """Give the page what scripts can read. The other cookies are added to each of its requests."""
    host = scope.authority.partition(":")[0]
    for cookie in state.jar:
        # http.cookiejar appends ".local" to a host name that has no dot.
        domain = host if cookie.domain == f"{host}.local" else cookie.domain
        if is_http_only(cookie) or not f".www.{host}".endswith(f".{domain.lstrip('.')}"):
            continue
        given: Any = {"name": cookie.name, "value": cookie.value or "", "secure": cookie.secure}
        with suppress(Error):  # a browser would have refused it from the site too
            await page.context.add_cookies([given | {"domain": domain, "path": cookie.path}])
    if storage := {area: [*entries.items()] for area, entries in state.storage.items() if entries}:
        script = _WRITE_STORAGE.replace("HOST", json.dumps(scope.authority))
        await page.add_init_script(script.replace("STORAGE", json.dumps(storage)))


def _set_cookie(cookie: Mapping[str, Any], *, is_https: bool) -> str:
    """Chromium also sends a Secure cookie over http to localhost, which the jar would not."""
    parts = [f"{cookie['name']}={cookie['value']}", f"Path={cookie['path']}"]
    parts += [f"Domain={cookie['domain']}"] * cookie["domain"].startswith(".")
    parts += ["Secure"] * (cookie["secure"] and is_https) + ["HttpOnly"] * cookie["httpOnly"]
    return "; ".join(parts)
