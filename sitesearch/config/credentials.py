"""Validating the settings that name a site's credentials, and the places that they are sent to."""

import re

from msgspec.structs import replace

from sitesearch.model import address
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Login, OAuth, Site

_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_OUR_VARIABLES = re.compile(
    "SITESEARCH_(SECRET|DATABASE_URL|ALERTS|EMBEDDINGS|EMBEDDINGS_API_KEY|SERVICE_PROXY)|"
    "ELASTICSEARCH_(URL|API_KEY)|KIBANA_(URL|API_KEY)|SCRAPYD_URL"
)
_SET_BY_OAUTH = ("grant_type", "scope", "client_id", "client_secret")


def credential_variables(site: Site) -> list[tuple[str, str]]:
    """List each environment variable that the settings name, after the setting that names it."""
    named = [(key, name) for key, name in (("auth", site.auth), ("cookies", site.cookies)) if name]
    named += [(f"headers.{header}", name) for header, name in site.headers.items()]
    if site.login:
        named += [(f"login.fields.{field}", name) for field, name in site.login.fields.items()]
    if site.oauth:
        named.append(("oauth.client_id", site.oauth.client_id))
        named.append(("oauth.client_secret", site.oauth.client_secret))
    return named


def check_credentials(site: Site) -> None:
    """Check that each credential setting names a variable that may be sent to a site."""
    for header in site.headers:
        if not re.fullmatch(r"[A-Za-z0-9_-]+", header):
            raise ConfigError("headers has a key that is not a header's name, such as X-Api-Key.")
    if site.login and not (site.login.fields and all(site.login.fields)):
        raise ConfigError(
            "login.fields must name each input of the form that is to be filled in, such as "
            '{ name = "CRAWL_NAME", password = "CRAWL_PASSWORD" }.'
        )
    if site.oauth and (site.auth or "authorization" in map(str.lower, site.headers)):
        raise ConfigError(
            "oauth sets the Authorization header, and so does auth or headers. Keep one."
        )
    for key, variable in credential_variables(site):
        if not _VARIABLE.fullmatch(variable):
            raise ConfigError(
                f"{key} must be the name of an environment variable, such as DOCS_LOGIN, and not "
                "the credential itself. Put the credential in that variable."
            )
        if _OUR_VARIABLES.fullmatch(variable):
            raise ConfigError(
                f"{key} names {variable}, which must never be sent to a site. Name another one."
            )


def resolve_login(site_url: str, login: Login) -> Login:
    """Return the login with absolute addresses, and with each of its hosts as an origin."""
    check = login.check and _absolute(site_url, "login.check", login.check)
    hosts = tuple(_origin(site_url, host) for host in login.hosts)
    return replace(login, url=_absolute(site_url, "login.url", login.url), hosts=hosts, check=check)


def resolve_oauth(site_url: str, oauth: OAuth) -> OAuth:
    """Return the OAuth settings with an absolute `token_url`."""
    for name in oauth.parameters:
        if name in _SET_BY_OAUTH:
            raise ConfigError(f"oauth.parameters holds {name}, which is sent anyway. Take it out.")
    return replace(oauth, token_url=_absolute(site_url, "oauth.token_url", oauth.token_url))


def _absolute(site_url: str, key: str, typed: str) -> str:
    """The messages do not repeat what was typed, because it may hold a password."""
    typed = typed.strip()
    if re.match(r"(?i)([a-z]+:)?//[^/?#]*@", typed):
        raise ConfigError(f"{key} holds a user name or password. Take it out of the address.")
    url = address.join(site_url, typed) if re.match("(?i)/|https?://", typed) else None
    if not url:
        raise ConfigError(f"{key} must be a path that starts with /, or an http or https address.")
    if site_url.startswith("https:") and url.startswith("http:"):
        raise ConfigError(
            f"{key} is an http address, so the credentials of an https site would be sent "
            "unencrypted. Give its https address."
        )
    return url


def _origin(site_url: str, typed: str) -> str:
    host = typed.strip()
    if not re.fullmatch(r"(?i)(https?://)?[^/*\s]+/?", host):
        raise ConfigError(
            "login.hosts must list whole host names with no path, such as sso.example.com."
        )
    url = _absolute(site_url, "login.hosts", host if "://" in host else f"https://{host}")
    return address.split(url)[0]
