"""What an owner pastes into every page, to have views reported."""

from html import escape
from urllib.parse import urlencode


def snippet_html(service_url: str, search_key: str) -> str:
    """`service_url` is where visitors' browsers reach the service."""
    source = escape(f"{service_url.rstrip('/')}/ping.js?{urlencode({'key': search_key})}")
    return f'<script src="{source}" async crossorigin referrerpolicy="no-referrer"></script>'
