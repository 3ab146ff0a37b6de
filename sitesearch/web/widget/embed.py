"""The search box's embed code, and the URL of the search page that the service hosts."""

from html import escape
from urllib.parse import urlencode

# A page shows this until the script has come, and so for good while the service is away. A form
# would have nowhere to lead then, and cannot stand inside the form that some platforms put around
# a whole page.
_FALLBACK = "\n  <p data-nosnippet>Search is loading. If this message stays, try again later.</p>\n"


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
