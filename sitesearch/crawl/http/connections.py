"""Connections: verified by TLS, and kept off private networks unless the site is on one."""

import asyncio
import errno
import ipaddress
import os
import socket
import ssl
from contextlib import suppress
from urllib.parse import urlsplit

import aiohttp

from sitesearch.crawl.internals.aiohttp_protocol import LenientConnector
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Site
from sitesearch.policy.scope import authority

_MAX_HEADER = 256 * 1024  # as in Chromium; a Content-Security-Policy often passes the default 8 KB
_MAX_HEADERS = 2000  # a server that sets a cookie again and again passes the default of 128


class PrivateAddress(OSError):
    def __init__(self) -> None:
        super().__init__(errno.EACCES, "private address")


def is_public(ip: str) -> bool:
    parsed = ipaddress.ip_address(ip)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_global


def tls_context(site: Site) -> ssl.SSLContext | bool:
    """The system's authorities, and beside them the site's own bundle."""
    if not site.ca_bundle:
        return True
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(os.path.expanduser(site.ca_bundle))  # noqa: PTH111
    except OSError as error:
        raise ConfigError(
            f"ca_bundle is {site.ca_bundle!r}, which cannot be loaded: {error.strerror}. "
            "Give the path of a PEM file of certificates."
        ) from None
    return context


class Connections:
    """A site's two aiohttp sessions: one reaches public addresses only, and one any address."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._tls = tls_context(site)
        self._clients: dict[bool, aiohttp.ClientSession] = {}
        self._site_is_private: bool | None = None

    async def client_for(self, url: str, *, proxied: bool) -> aiohttp.ClientSession:
        public_only = authority(url) != authority(self._site.url) and not await self._is_intranet()
        if public_only and proxied:
            # The proxy makes the connection, so the name is all that we can look at.
            if not all(map(is_public, await _addresses(url))):
                raise PrivateAddress
            public_only = False
        if public_only not in self._clients:
            connector = LenientConnector(
                limit=0,
                ssl=self._tls,
                ttl_dns_cache=300,
                socket_factory=_public_socket if public_only else None,
            )
            self._clients[public_only] = aiohttp.ClientSession(
                connector=connector,
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                max_line_size=_MAX_HEADER,
                max_field_size=_MAX_HEADER,
                max_headers=_MAX_HEADERS,
            )
        return self._clients[public_only]

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()

    async def _is_intranet(self) -> bool:
        if self._site_is_private is None:
            found = await _addresses(self._site.url)
            self._site_is_private = bool(found) and not any(map(is_public, found))
        return self._site_is_private


def describe_failure(error: Exception, url: str, timeout: float) -> tuple[str, bool]:
    """Why a download failed, in the owner's terms, and whether another try could help."""
    host = urlsplit(url).netloc
    cause = getattr(error, "os_error", error)
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        fault = getattr(error.certificate_error, "verify_message", "it is not trusted").rstrip(".")
        return (
            f"The TLS certificate of {host} was refused: {fault}. For a private CA, set ca_bundle.",
            False,
        )
    if isinstance(error, aiohttp.ClientSSLError):
        return f"{host} did not speak TLS.", False
    if isinstance(cause, PrivateAddress):
        return f"{host} is on a private network, and the site is not.", False
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        transient = getattr(cause, "errno", None) == socket.EAI_AGAIN
        return f"The name {urlsplit(url).hostname} was not found. Check its spelling.", transient
    if isinstance(error, TimeoutError):
        return f"{host} did not answer within the timeout, {timeout:g} s.", True
    if isinstance(cause, OSError) and cause.errno:
        return f"The connection to {host} failed: {os.strerror(cause.errno)}.", True
    if suggests_no_https(error, url):
        return f"{host} closed the connection before TLS was set up.", True
    # The library's own message may quote our request's headers.
    return f"{host} sent a broken or incomplete response ({type(error).__name__}).", True


def suggests_no_https(error: Exception, url: str) -> bool:
    """Whether a download failed as it does where a host exists, but serves only plain http."""
    other_causes = (
        aiohttp.ClientConnectorCertificateError
        | aiohttp.ClientConnectorDNSError
        | aiohttp.ClientProxyConnectionError
    )
    has_no_connection = isinstance(error, aiohttp.ClientConnectorError | TimeoutError)
    return url.startswith("https:") and has_no_connection and not isinstance(error, other_causes)


def _public_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """Checked at the moment of connecting, so a name cannot change its answer in between."""
    family, kind, protocol, _, (ip, *_) = address
    if not is_public(str(ip)):
        raise PrivateAddress
    return socket.socket(family, kind, protocol)


async def _addresses(url: str) -> list[str]:
    with suppress(OSError, UnicodeError):
        found = await asyncio.get_running_loop().getaddrinfo(urlsplit(url).hostname, 0)
        return [str(entry[4][0]) for entry in found]
    return []
