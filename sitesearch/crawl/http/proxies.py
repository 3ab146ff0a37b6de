"""Telling a failure of the crawl's proxy from a failure of the site."""

import os
from http import HTTPStatus
from urllib.parse import urlsplit

import aiohttp

from sitesearch.policy import responses

_SETTING = "http_proxy or https_proxy"


class ProxyLoginRequired(aiohttp.ClientError):
    """The proxy has answered a plain http request with 407."""

    status = HTTPStatus.PROXY_AUTHENTICATION_REQUIRED


def describe_proxy_failure(error: Exception, proxy: str | None) -> tuple[str, bool] | None:
    """Say how the proxy failed and whether another try could help, or return None if it did not."""
    if not proxy:
        return None
    parts = urlsplit(proxy)
    name = f"{responses.THE_PROXY} {_address(proxy)}"
    if parts.scheme not in ("http", "https"):
        return f"{name} is a {parts.scheme} proxy. Name an HTTP proxy in {_SETTING}.", False
    if isinstance(error, aiohttp.ClientHttpProxyError | ProxyLoginRequired):
        answer = f"{name} answered {responses.describe(error.status)}"
        if error.status == ProxyLoginRequired.status:
            return f"{answer}. Put its user and password in its URL, in {_SETTING}.", False
        remedy = "Check its rules and that the site is up, or list the site in no_proxy."
        return f"{answer} when asked for the site. {remedy}", error.status in responses.TRANSIENT
    if not isinstance(error, aiohttp.ClientConnectorError):
        return None
    # Through a tunnel, the TLS handshake is the site's. Any earlier connection is the proxy's.
    is_tunnel = error.host != parts.hostname or error.port != (parts.port or error.port)
    if is_tunnel:
        return None
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        cause = "its name was not found"
    elif isinstance(error, aiohttp.ClientSSLError):
        cause = "no secure connection could be made to it"
    else:
        cause = os.strerror(error.errno) if error.errno else "the connection failed"
    return f"{name} cannot be reached: {cause}. Start it, or mend {_SETTING}.", True


def mention_proxy(proxy: str | None) -> str:
    """Return a sentence to add to a failure that may be the site's or the proxy's."""
    return f" It was asked through the proxy {_address(proxy)}." if proxy else ""


def _address(proxy: str) -> str:
    return urlsplit(proxy).netloc.rpartition("@")[2]
