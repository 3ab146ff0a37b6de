"""What a login has given the crawler: cookies, a browser's storage, or an access token."""

import re
from dataclasses import dataclass, field
from http.cookiejar import Cookie

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from sitesearch.config.environment import credential
from sitesearch.crawl.http.cookies import cookie_header, cookies_set, join_cookies
from sitesearch.crawl.http.credentials import is_distinctive_password
from sitesearch.crawl.http.redaction import SECRET_NAME, Redactor, is_secret
from sitesearch.model import address
from sitesearch.model.site import Site
from sitesearch.policy.scope import Scope
from sitesearch.policy.tokens import has_token

_ACCOUNT_FIELD = re.compile(r"(?i)user|name|mail|account|^log(in)?$|^u?id$|identifier")
_PASSWORD_FIELD = re.compile(r"(?i)pass|pw|secret|token|key|pin|code")
_JSON_MEMBER = re.compile(r'"([^"\\]{1,60})"\s*:\s*"([^"\\]+)"')


@dataclass
class BrowserState:
    """What a browser would hold after logging in."""

    jar: CookieJar = field(default_factory=CookieJar)
    # The entries of "localStorage" and "sessionStorage" for the site, where its app has any.
    storage: dict[str, dict[str, str]] = field(default_factory=dict)


class Session:
    """It lives in memory for one run. `number` counts the logins, and is 0 before the first."""

    def __init__(self, site: Site, redactor: Redactor) -> None:
        """Raises ConfigError if a variable that holds a credential is not set."""
        self._scope, self._redactor, login = Scope(site.url), redactor, site.login
        self._login_origins = {address.split(login.url)[0], *login.hosts} if login else set()
        self.fields = {
            name: credential(variable, f"login.fields.{name}")
            for name, variable in (login.fields if login else {}).items()
        }
        self.account_names = [value for name, value in self.fields.items() if _is_account(name)]
        self.passwords = [value for name, value in self.fields.items() if not _is_account(name)]
        self.client: tuple[str, str] | None = None  # the OAuth client's id and secret
        if site.oauth:
            self.client = (
                credential(site.oauth.client_id, "oauth.client_id"),
                credential(site.oauth.client_secret, "oauth.client_secret"),
            )
        for number, password in enumerate([*self.passwords, *(self.client or ())[1:]]):
            if is_distinctive_password(password):
                redactor.add_changing(f"password {number}", password, in_links=False)
        self.number, self.state, self.access_token = 0, BrowserState(), ""

    def may_reach(self, url: str) -> bool:
        """Whether the URL is on the site, or on a host that the login settings name."""
        return self._scope.trusts(url) or address.split(url)[0] in self._login_origins

    def begin(self, state: BrowserState) -> None:
        """Take the place of the earlier session with what a login has just given."""
        self.number, self.state = self.number + 1, state
        for cookie in state.jar:
            self._protect(cookie)
        for entries in state.storage.values():
            for key, text in entries.items():
                for name, value in _JSON_MEMBER.findall(text) or [(key, text.strip('"'))]:
                    if SECRET_NAME.search(name) and has_token(value) and is_secret(name, value):
                        self._redactor.add_changing(f"storage {key} {name}", value)

    def set_access_token(self, token: str) -> None:
        self.access_token = token
        if is_secret("token", token):
            self._redactor.add_changing("access token", token)

    def add_headers(self, url: str, headers: dict[str, str], *, is_member: bool) -> None:
        """Add the session to a request's secret headers.

        Without `is_member`, what the last step of logging in has given is left out. That is the
        cookies on a site with a form, and else the access token.
        """
        if self.access_token and self._scope.trusts(url) and (is_member or self.fields):
            headers["Authorization"] = f"Bearer {self.access_token}"
        if is_member and self.may_reach(url) and (cookies := cookie_header(self.state.jar, url)):
            headers["Cookie"] = join_cookies(cookies, headers.get("Cookie", ""))

    def without_own_cookies(self, header: str) -> str:
        own = {f"{cookie.name}={cookie.value}" for cookie in self.state.jar}
        return "; ".join(pair for pair in header.split("; ") if pair not in own)

    def renew_cookies(self, request: Request, response: Response) -> None:
        """Take the new values that a response gives the session's cookies.

        A cookie that holds a choice stays as it is, or a visit to a language switch would change
        all later pages.
        """
        jar = self.state.jar
        for cookie in cookies_set(jar, response, request):
            is_known = any(cookie.name == other.name for other in jar)
            if _is_credential(cookie) or (is_known and has_token(cookie.value or "")):
                jar.set_cookie_if_ok(cookie, request)
                self._protect(cookie)

    def _protect(self, cookie: Cookie) -> None:
        value = (cookie.value or "").strip('"')
        is_address = value.startswith(("/", "%2F")) or self._scope.authority in value
        if _is_credential(cookie) and is_secret(cookie.name, value) and not is_address:
            self._redactor.add_changing(f"cookie {cookie.name}", value)


def is_http_only(cookie: Cookie) -> bool:
    return any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "HTTPOnly", "httpOnly")))


def _is_credential(cookie: Cookie) -> bool:
    has_random_value = is_http_only(cookie) and has_token(cookie.value or "")
    return has_random_value or bool(SECRET_NAME.search(cookie.name))


def _is_account(name: str) -> bool:
    return bool(_ACCOUNT_FIELD.search(name)) and not _PASSWORD_FIELD.search(name)
