"""The HTML that an owner pastes into every page, so that its views are reported as pings."""

from html import escape
from urllib.parse import urlencode


def ping_snippet(service_url: str, search_key: str) -> str:
    """The script tag for ping.js. `service_url` is where visitors' browsers reach the service."""
    source = escape(f"{service_url.rstrip('/')}/ping.js?{urlencode({'key': search_key})}")
    return f'<script src="{source}" async crossorigin referrerpolicy="no-referrer"></script>'
