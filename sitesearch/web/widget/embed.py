"""The search box's embed code, and the URL of the search page that the service hosts."""

from html import escape
from urllib.parse import urlencode


def embed_code(service_url: str, search_key: str, *, inline: bool = False) -> str:
    """The HTML that an owner pastes into a page.

    `service_url` is where visitors' browsers reach the service.
    """
    script = escape(f"{service_url.rstrip('/')}/widget.js")
    element = f'<site-search key="{escape(search_key)}"{" inline" if inline else ""}></site-search>'
    return f'<script src="{script}" async></script>\n{element}'


def search_page_url(service_url: str, search_key: str) -> str:
    return f"{service_url.rstrip('/')}/search?{urlencode({'key': search_key})}"
