"""The headers that prove who we are to a site, and to that site alone."""

import re
from base64 import b64encode
from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import quote

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import registry
from sitesearch.config.environment import credential
from sitesearch.config.secret import load_secret
from sitesearch.crawl.frontier.entry import Identity
from sitesearch.crawl.http.redaction import SECRET_NAME, Redactor, is_secret
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Site
from sitesearch.policy.scope import Scope
from sitesearch.policy.user_agent import PUBLIC_USER_AGENT, signed_user_agent

if TYPE_CHECKING:
    from sitesearch.crawl.login.session import Session

_PUBLIC = re.compile("Accept|Host$|Origin$|Referer$|User-Agent$|From$|X-Forwarded-|X-Requested-")
_SHORTEST_PASSWORD = 8


class Credentials:
    """One site's User-Agent token, login, headers, cookies, session and Web Bot Auth signature."""

    def __init__(self, catalog: Catalog, site: Site, extra: Mapping[str, str] = {}) -> None:
        """`extra` are further secret headers, from a user's Scrapy settings."""
        self._scope = Scope(site.url)
        token = registry.site_token(catalog, site.url)
        headers = {name.title(): value for name, value in extra.items()} | {
            name.title(): credential(variable, f"headers.{name}")
            for name, variable in site.headers.items()
        }
        self.account_names: list[str] = []  # by which a page may greet the crawler
        self.basic_login = site.auth and credential(site.auth, "auth")
        if self.basic_login:
            if ":" not in self.basic_login:
                raise ConfigError(f"{site.auth} has no colon. Set it to user:password.")
            headers["Authorization"] = f"Basic {b64encode(self.basic_login.encode()).decode()}"
            self.account_names.append(self.basic_login.partition(":")[0])
        if site.cookies:
            headers["Cookie"] = credential(site.cookies, "cookies")
        self._token, self._headers = token, headers
        # An address is no secret, and blanking it would break the site's links.
        secrets = [each for each in _secrets_in(headers) if self._scope.authority not in each]
        spellings = {each for secret in secrets for each in (secret, quote(secret, safe=""))}
        never_in_links = token, headers.get("Authorization", "").rpartition(" ")[2]
        self._redactor = Redactor()
        for secret in sorted({token, *spellings}, key=_longest_first):
            self._redactor.add(secret, secret, in_links=secret not in never_in_links)
        if is_distinctive_password(password := (self.basic_login or "").partition(":")[2]):
            self._redactor.add_changing("basic password", password, in_links=False)
        self.session: Session | None = None
        if site.login or site.oauth:
            from sitesearch.crawl.login import session

            self.session = session.Session(site, self._redactor)
            self.account_names += self.session.account_names
        self._agent, self._signature_form = site.signature_agent, site.signature_form
        if self._agent:
            from sitesearch.crawl.http.signing import SigningKey

            self._key = SigningKey.from_secret(load_secret(catalog.environment))

    @property
    def has_login(self) -> bool:
        """Whether anything but the token and the signature is sent."""
        return bool(self._headers or self.session)

    @property
    def has_secret_login(self) -> bool:
        """Whether that is meant to open pages, unlike a cookie that chooses an edition."""
        named = _named_values(self._headers)
        return bool(self.session) or any(SECRET_NAME.search(n) or is_secret(n, v) for n, v in named)

    def headers_for(
        self, url: str, user_agent: str = PUBLIC_USER_AGENT, identity: Identity = Identity.MEMBER
    ) -> dict[str, str]:
        """The headers to set on a request. There are none for a URL that is not the site's.

        The exception is a host that `login.hosts` names, which gets the cookies that are for it.
        """
        headers = {}
        if identity is not Identity.ANONYMOUS and self._scope.trusts(url):
            headers["User-Agent"] = signed_user_agent(self._token, user_agent)
            if identity is Identity.MEMBER or self.session:
                headers |= self._headers
            if self._agent:
                headers |= self._key.request_headers(url, self._agent, self._signature_form)
        if self.session and identity is not Identity.ANONYMOUS:
            self.session.add_headers(url, headers, is_member=identity is Identity.MEMBER)
        return headers

    def redact(self, data: bytes) -> bytes:
        """Put a placeholder for each secret, so that a page which echoes one cannot publish it."""
        return self._redactor.redact(data)

    def restore(self, url: str) -> str:
        """Return a link of the site as its page gave it, with the secrets that were redacted."""
        return self._redactor.restore(url) if "xxxx" in url and self._scope.trusts(url) else url


def is_distinctive_password(password: str) -> bool:
    """Whether to blank it. Blanking a word such as "password" would spoil pages, and reveal it."""
    is_word = password.isalpha() and password[1:].islower()
    return is_secret("password", password) or (len(password) >= _SHORTEST_PASSWORD and not is_word)


def _secrets_in(headers: Mapping[str, str]) -> list[str]:
    return [value for name, value in _named_values(headers) if is_secret(name, value)]


def _named_values(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    named = [
        (name, value.rpartition(" ")[2])
        for name, value in headers.items()
        if name != "Cookie" and not _PUBLIC.match(name)
    ]
    cookies = (pair.partition("=") for pair in headers.get("Cookie", "").split(";"))
    return named + [(name, value.strip()) for name, _, value in cookies]


def _longest_first(secret: str) -> tuple[int, str]:
    return -len(secret), secret
