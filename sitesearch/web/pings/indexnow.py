"""The IndexNow protocol, by which a site names the pages that it has added, changed or deleted."""

import asyncio
import logging
import re
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec
from fastapi import APIRouter, Request
from starlette.exceptions import HTTPException

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling.pings import INDEXNOW
from sitesearch.catalog.sites import registry
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.jobs.pings.ping_queue import QueueFull, request_pages, upgrade_to_https
from sitesearch.model import address
from sitesearch.policy.scope import Scope, authority
from sitesearch.web.api.openapi import query_parameter
from sitesearch.web.pings import refusals
from sitesearch.web.responses import JsonResponse, describe_error
from sitesearch.web.server.rate_limit import client_of
from sitesearch.web.service import Service, service_of

logger = logging.getLogger(__name__)
router = APIRouter(tags=["Freshness"])

MAX_URLS = 10_000
VERIFY_WAIT_SECONDS = 3.0  # seconds to wait for the key file before answering 202
MAX_UNVERIFIED = 32  # submissions that have had their 202 and still wait for the key file
_KEY_FORMAT = re.compile("[A-Za-z0-9-]{8,128}")
_PARAMETERS = [
    query_parameter("url", "The page that was added, changed or deleted.", required=True),
    query_parameter("key", "The key that the site publishes in /KEY.txt.", required=True),
    query_parameter("keyLocation", "Where the key file is, if it is elsewhere."),
]
_unverified: set[asyncio.Task[None]] = set()


class Submission(msgspec.Struct, frozen=True, rename="camel"):
    """The body of an IndexNow request."""

    key: str
    url_list: list[str]
    host: str = ""
    key_location: str | None = None


@router.get("/indexnow", openapi_extra={"parameters": _PARAMETERS})
async def submit_one(request: Request) -> JsonResponse:
    """Have one page fetched."""
    given = request.query_params
    if not (given.get("url") and given.get("key")):
        raise HTTPException(400, "Give both url and key, as in /indexnow?url=…&key=…")
    submission = Submission(given["key"], [given["url"]], "", given.get("keyLocation"))
    return await _submit(request, submission)


@router.post("/indexnow")
async def submit_many(request: Request) -> JsonResponse:
    """Have up to 10,000 pages fetched. The body is {"host", "key", "keyLocation", "urlList"}."""
    try:
        body = (await request.body()).decode("utf-8-sig")
        submission = msgspec.json.decode(body, type=Submission)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HTTPException(400, f'Send JSON with "host", "key" and "urlList". {error}') from None
    return await _submit(request, submission)


async def _submit(request: Request, submission: Submission) -> JsonResponse:
    service, client = service_of(request), client_of(request)
    service.pings.limit_client(client, 1 + min(len(submission.url_list), MAX_URLS) / 1000)
    if not 0 < len(submission.url_list) <= MAX_URLS:
        raise HTTPException(400, f"urlList must hold from 1 to {MAX_URLS:,} addresses.")
    first_url = _parse_url(submission.url_list[0])
    snapshot = await service.pings.site_snapshot()
    async with _noting_refusal(service, snapshot.all_sites_on_host(first_url)):
        if not _KEY_FORMAT.fullmatch(submission.key):
            raise HTTPException(422, "A key is 8 to 128 letters, digits and dashes.")
        if not (host_sites := snapshot.sites_on_host(first_url)):
            raise HTTPException(
                422, f"No site on {authority(first_url)} is crawled here. Add and crawl it first."
            )
        site = registry.covering(host_sites, first_url) or host_sites[0]
        location = upgrade_to_https(site, _key_location(submission, first_url))
        urls = await asyncio.to_thread(_urls_in_key_folder, submission, location)
    verification = asyncio.create_task(
        service.indexnow_verifier.verify(site, location, submission.key, client)
    )
    queueing = asyncio.create_task(_queue_when_verified(service, verification, host_sites, urls))
    await asyncio.wait([verification], timeout=VERIFY_WAIT_SECONDS)
    if verification.done() or len(_unverified) >= MAX_UNVERIFIED:
        await queueing
        return JsonResponse({"status": "accepted"})
    _unverified.add(queueing)
    queueing.add_done_callback(_finish_unverified)
    return JsonResponse({"status": "accepted, pending the key's validation"}, 202)


def _parse_url(given: str) -> str:
    if url := address.normalise(given):
        return url
    raise HTTPException(400, f"{given[:200]!r} is not an http or https address.")


def _key_location(submission: Submission, first_url: str) -> str:
    """The URL of the key file. It must be on the host of the submitted pages."""
    if host := submission.host.strip():
        host_url = address.normalise(
            host if "://" in host else f"{first_url.split(':')[0]}://{host}"
        )
        # Plugins leave the port out of the host.
        if not host_url or authority(host_url) not in (
            authority(first_url),
            _without_port(first_url),
        ):
            raise HTTPException(422, f"{first_url} does not belong to the host {host[:200]}.")
    if not submission.key_location:
        return f"{address.split(first_url)[0]}/{submission.key}.txt"
    location = address.resolve(first_url, submission.key_location)
    # The key file is fetched with the site's credentials, so a stranger must not be able to point
    # that fetch at just anything.
    if not location or "?" in location or not location.lower().endswith(".txt"):
        raise HTTPException(422, "keyLocation must be the address of a .txt file, with no query.")
    if authority(location) != authority(first_url):
        raise HTTPException(422, f"keyLocation must be on the pages' host, {authority(first_url)}.")
    return location


def _without_port(url: str) -> str:
    return re.sub(r":\d+$", "", authority(url))


def _urls_in_key_folder(submission: Submission, location: str) -> list[str]:
    """The submitted URLs, normalised. A key covers only its file's folder and what is below."""
    folder = Scope(location)
    urls = [_parse_url(url) for url in submission.url_list]
    if outside := next((url for url in urls if not folder.contains(url)), None):
        raise HTTPException(422, f"{outside[:200]} is outside the key's folder, {folder.root}")
    return urls


async def _queue_when_verified(
    service: Service,
    verification: asyncio.Task[None],
    host_sites: list[StoredSite],
    urls: list[str],
) -> None:
    async with _noting_refusal(service, host_sites):
        await verification
        try:
            await asyncio.to_thread(_queue_pages, service.catalog, host_sites, urls)
        except QueueFull as error:
            raise HTTPException(429, str(error), {"Retry-After": "60"}) from None
    service.work_queued.set()


@asynccontextmanager
async def _noting_refusal(service: Service, sites: list[StoredSite]) -> AsyncIterator[None]:
    """Keep the cause of a refusal for the sites' owner, since a plugin seldom shows it."""
    try:
        yield
    except HTTPException as error:
        await service.pings.note_refused(INDEXNOW, refusals.of_indexnow(sites, error.status_code))
        raise


def _queue_pages(catalog: Catalog, host_sites: list[StoredSite], urls: list[str]) -> None:
    """Queue the URLs that belong to a known site, and ignore the others.

    A plugin submits every page of its host, so a URL outside the sites is not an error.
    """
    by_site: defaultdict[int, list[str]] = defaultdict(list)
    for url in urls:
        for site in registry.all_covering(host_sites, url):
            if len(url) <= site.settings.max_url_length:
                by_site[site.id].append(url)
    for site in host_sites:
        request_pages(catalog, site, by_site[site.id], INDEXNOW)


def _finish_unverified(queueing: asyncio.Task[None]) -> None:
    _unverified.discard(queueing)
    if not queueing.cancelled() and isinstance(error := queueing.exception(), Exception):
        logger.warning(
            "An IndexNow request was dropped after its 202: status %s", describe_error(error)[0]
        )
