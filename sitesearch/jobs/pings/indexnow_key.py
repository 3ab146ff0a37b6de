"""Reading a site's IndexNow key file, under the crawl's rules for reaching that site."""

import asyncio
import ssl
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from w3lib.encoding import html_to_unicode
from yarl import URL

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.crawl.http.connections import Connections
from sitesearch.crawl.http.credentials import Credentials
from sitesearch.crawl.http.proxies import ProxyLoginRequired, describe_proxy_failure
from sitesearch.model import address
from sitesearch.model.errors import SitesearchError
from sitesearch.policy import responses

MAX_SIZE = 1024
MAX_REDIRECTS = 5


class SiteUnavailable(SitesearchError):
    """The site did not say whether it has the file."""


async def holds_key(catalog: Catalog, site: StoredSite, location: str, key: str) -> bool:
    """Whether the file at `location` holds the key and nothing else."""
    credentials = await asyncio.to_thread(Credentials, catalog, site.settings)
    connections = await asyncio.to_thread(Connections, site.settings)

    async def stay_on_site(
        request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        # A file that stands elsewhere, or that anyone on the way can alter, proves nothing.
        if not site.scope.trusts(url := address.as_given(str(request.url)) or "http:///"):
            raise aiohttp.RedirectClientError(url)
        request.headers.update(credentials.headers_for(url))
        return await send(request)

    parts = urlsplit(location)
    proxy = None if proxy_bypass(parts.hostname or "") else getproxies().get(parts.scheme)
    try:
        async with asyncio.timeout(site.settings.timeout):
            client = await connections.client_for(site.settings.url, proxied=bool(proxy))
            url, hops = URL(location, encoded=True), MAX_REDIRECTS + 1
            request = client.get(url, proxy=proxy, max_redirects=hops, middlewares=[stay_on_site])
            async with request as reply:
                if proxy and reply.status == ProxyLoginRequired.status:
                    raise ProxyLoginRequired
                if reply.status in responses.TRANSIENT:
                    raise SiteUnavailable(f"The site answered {responses.describe(reply.status)}.")
                body = await _short_body(reply) if reply.status == 200 else b""
    except (aiohttp.RedirectClientError, aiohttp.TooManyRedirects):
        return False
    except (TimeoutError, aiohttp.ClientError, ssl.SSLError, OSError, ValueError) as error:
        # Anyone may ask for a key to be checked, so the proxy's address is not given.
        if describe_proxy_failure(error, proxy):
            raise SiteUnavailable("The crawler's proxy did not reach the site.") from None
        raise SiteUnavailable("The site did not answer.") from None
    finally:
        await connections.close()
    return html_to_unicode("text/plain; charset=utf-8", body)[1].strip() == key


async def _short_body(reply: aiohttp.ClientResponse) -> bytes:
    try:
        await reply.content.readexactly(MAX_SIZE)
    except asyncio.IncompleteReadError as whole:
        return whole.partial
    return b""
