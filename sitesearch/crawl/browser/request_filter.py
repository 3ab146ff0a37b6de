"""Which of the requests that a page makes are worth making, and harmless."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec

_CODE = frozenset({"Script", "Stylesheet"})
_DATA = frozenset({"XHR", "Fetch", "Preflight"})
_READING = frozenset({"GET", "HEAD", "OPTIONS"})
_ANALYTICS_HOSTS = re.compile(
    r"(?:^|\.)(?:google-analytics\.com|analytics\.google\.com|googletagmanager\.com"
    r"|doubleclick\.net|googlesyndication\.com|googleadservices\.com|connect\.facebook\.net"
    r"|clarity\.ms|bat\.bing\.com|hotjar\.(?:com|io)|segment\.(?:com|io)|mixpanel\.com|mxpnl\.com"
    r"|amplitude\.com|heapanalytics\.com|fullstory\.com|plausible\.io|usefathom\.com|umami\.is"
    r"|cloudflareinsights\.com|statcounter\.com|scorecardresearch\.com|quantserve\.com|nr-data\.net"
    r"|hs-analytics\.net|omtrdc\.net|matomo\.cloud|mc\.yandex\.ru|hm\.baidu\.com|snap\.licdn\.com)$"
)
# Our own ping-back, and the analytics that sites host themselves.
_ANALYTICS_PATHS = re.compile(r"/(?:api/v1/ping|(?:matomo|piwik)\.(?:php|js)|[gj]/collect)$")
_GRAPHQL_QUERY = re.compile(r"(?:\s|#.*+)*+(?:\{|query\b|fragment\b)")
_GRAPHQL_WRITE = re.compile(r"\b(?:mutation|subscription)\b")


class _Operation(msgspec.Struct):
    query: str


class BrowserRequest(msgspec.Struct, frozen=True):
    """A request that a page would like to make."""

    url: str
    kind: str  # Chromium's resource type
    method: str = "GET"
    headers: dict[str, str] = msgspec.field(default_factory=dict)  # names in lower case
    body: bytes = b""

    @property
    def is_code(self) -> bool:
        """Chromium has no type for a worker's script."""
        is_worker = self.kind == "Other" and urlsplit(self.url).path.endswith((".js", ".mjs"))
        return self.kind in _CODE or is_worker

    @property
    def is_data(self) -> bool:
        return self.kind in _DATA

    def may_bring_text(self, *, on_site: bool) -> bool:
        """False for images, media, fonts, frames, streams, prefetches and analytics."""
        parts = urlsplit(self.url)
        return (self.is_code or self.is_data) and not (
            self.headers.get("accept") == "text/event-stream"
            or "prefetch" in self.headers.get("sec-purpose", "")
            or _ANALYTICS_PATHS.search(parts.path)
            or (not on_site and _ANALYTICS_HOSTS.search(parts.hostname or ""))
        )

    @property
    def only_reads(self) -> bool:
        """The one POST that is known to change nothing is a GraphQL query."""
        if self.method == "POST":
            with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
                sent = msgspec.json.decode(self.body, type=_Operation | list[_Operation])
                queries = [each.query for each in (sent if isinstance(sent, list) else [sent])]
                return bool(queries) and all(map(_is_graphql_query, queries))
        return self.method in _READING


def _is_graphql_query(text: str) -> bool:
    return bool(_GRAPHQL_QUERY.match(text)) and not _GRAPHQL_WRITE.search(text)
