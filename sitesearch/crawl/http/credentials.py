"""The headers that prove who we are to a site, and to that site alone."""

import re
from base64 import b64encode
from collections.abc import Mapping

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import registry
from sitesearch.config.environment import credential
from sitesearch.config.secret import load_secret
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Site
from sitesearch.policy.scope import Scope
from sitesearch.policy.user_agent import PUBLIC_USER_AGENT, signed_user_agent

_PUBLIC = re.compile("Accept|Host$|Origin$|Referer$|User-Agent$|From$|X-Forwarded-|X-Requested-")
_SHORTEST_SECRET = 12  # a shorter value may be an ordinary word, which a page has a right to


class Credentials:
    """One site's User-Agent token, login, headers, cookies and Web Bot Auth signature."""

    def __init__(self, catalog: Catalog, site: Site, extra: Mapping[str, str] = {}) -> None:
        """`extra` are further secret headers, from a user's Scrapy settings."""
        self._scope = Scope(site.url)
        token = registry.site_token(catalog, site.url)
        headers = {name.title(): value for name, value in extra.items()} | {
            name.title(): credential(variable, f"headers.{name}")
            for name, variable in site.headers.items()
        }
        if site.auth:
            login = credential(site.auth, "auth")
            if ":" not in login:
                raise ConfigError(f"{site.auth} has no colon. Set it to user:password.")
            headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        secrets = [
            value.rpartition(" ")[2] for name, value in headers.items() if not _PUBLIC.match(name)
        ]
        if site.cookies:
            headers["Cookie"] = credential(site.cookies, "cookies")
        if "Cookie" in headers:
            secrets += [pair.partition("=")[2].strip() for pair in headers["Cookie"].split(";")]
        # An address is no secret, and blanking it would break the site's links.
        secrets = [token, *(secret for secret in secrets if self._scope.authority not in secret)]
        self._token, self._headers = token, headers
        self._secrets = [secret.encode() for secret in secrets if len(secret) >= _SHORTEST_SECRET]
        self._agent = site.signature_agent
        if self._agent:
            from sitesearch.crawl.http.signing import SigningKey

            self._key = SigningKey.from_secret(load_secret(catalog.environment))

    @property
    def has_login(self) -> bool:
        """Whether anything but the token and the signature is sent."""
        return bool(self._headers)

    def headers_for(self, url: str, user_agent: str = PUBLIC_USER_AGENT) -> dict[str, str]:
        """The headers to set on a request. There are none for a URL that is not the site's."""
        if not self._scope.trusts(url):
            return {}
        headers = {"User-Agent": signed_user_agent(self._token, user_agent), **self._headers}
        return headers | self._key.request_headers(url, self._agent) if self._agent else headers

    def redact(self, data: bytes) -> bytes:
        """A page that echoes our request must not put the secrets in it into the index."""
        for secret in self._secrets:
            data = data.replace(secret, b"x" * len(secret))
        return data
