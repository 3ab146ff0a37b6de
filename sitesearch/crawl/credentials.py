"""The headers that prove who we are to a site, and to that site alone."""

from base64 import b64encode

from sitesearch.catalog import registry
from sitesearch.catalog.database import Catalog
from sitesearch.config.environment import credential
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Site
from sitesearch.policy.identity import PUBLIC_USER_AGENT, signed_user_agent
from sitesearch.policy.scope import Scope

_SHORTEST_SECRET = 12  # a shorter value may be an ordinary word, which a page has a right to


class Credentials:
    def __init__(self, catalog: Catalog, site: Site) -> None:
        self._scope = Scope(site.url)
        token = registry.site_token(catalog, site.url)
        headers = {
            name.title(): credential(variable, f"headers.{name}")
            for name, variable in site.headers.items()
        }
        if site.auth:
            login = credential(site.auth, "auth")
            if ":" not in login:
                raise ConfigError(f"{site.auth} has no colon. Set it to user:password.")
            headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        secrets = [token, *(value.rpartition(" ")[2] for value in headers.values())]
        if site.cookies:
            headers["Cookie"] = credential(site.cookies, "cookies")
        self._headers = {"User-Agent": signed_user_agent(token), **headers}
        self._secrets = [secret.encode() for secret in secrets if len(secret) >= _SHORTEST_SECRET]

    def headers_for(self, url: str) -> dict[str, str]:
        return self._headers if self._scope.trusts(url) else {"User-Agent": PUBLIC_USER_AGENT}

    def redact(self, data: bytes) -> bytes:
        """A page that echoes our request must not put the secrets in it into the index."""
        for secret in self._secrets:
            data = data.replace(secret, b"x" * len(secret))
        return data
