"""The search box's embed code, and the URL of the search page that the service hosts."""

from html import escape
from urllib.parse import urlencode

from sitesearch.model.address import as_given
from sitesearch.model.errors import ConfigError

# A page shows this until the script has come, and so for good while the service is away. A form
# would have nowhere to lead then, and cannot stand inside the form that some platforms put around
# a whole page.
_FALLBACK = "\n  <p data-nosnippet>Search is loading. If this message stays, try again later.</p>\n"


def parse_public_url(typed: str) -> str:
    """Read `--url`, the address at which visitors reach the service. With no scheme it is https."""
    url = as_given(typed if "://" in typed else f"https://{typed.strip()}")
    if not url or "?" in url:
        raise ConfigError(f"--url is {typed!r}. Write it as https://search.example.com.")
    return url.rstrip("/")


def embed_code(service_url: str, search_key: str, *, inline: bool = False) -> str:
    """The HTML that an owner pastes into a page.

    `service_url` is where visitors' browsers reach the service.
    """
    script = escape(f"{service_url.rstrip('/')}/widget.js")
    attribute, content = (" inline", _FALLBACK) if inline else ("", "")
    element = f'<site-search key="{escape(search_key)}"{attribute}>{content}</site-search>'
    return f'<script src="{script}" async></script>\n{element}'


def search_page_url(service_url: str, search_key: str) -> str:
    return f"{service_url.rstrip('/')}/search?{urlencode({'key': search_key})}"
