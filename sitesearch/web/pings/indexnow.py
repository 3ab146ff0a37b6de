"""The IndexNow protocol, by which a site names the pages that it has added, changed or deleted."""

import asyncio
import logging
import re
from collections import defaultdict

import msgspec
from fastapi import APIRouter, Request
from starlette.exceptions import HTTPException

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling.pings import INDEXNOW
from sitesearch.catalog.sites import registry
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.jobs.pings.ping_queue import QueueFull, request_pages, secured
from sitesearch.model import address
from sitesearch.policy.scope import Scope, authority
from sitesearch.web.api.openapi import parameter
from sitesearch.web.responses import Json, explain
from sitesearch.web.server.rate_limit import client_of
from sitesearch.web.service import Service, service_of

logger = logging.getLogger(__name__)
router = APIRouter(tags=["Freshness"])

MAX_URLS = 10_000
PATIENCE = 3.0  # seconds to wait for the key file before answering 202
MAX_UNVERIFIED = 32
_KEY = re.compile("[A-Za-z0-9-]{8,128}")
_PARAMETERS = [
    parameter("url", "The page that was added, changed or deleted.", required=True),
    parameter("key", "The key that the site publishes in /KEY.txt.", required=True),
    parameter("keyLocation", "Where the key file is, if it is elsewhere."),
]
_unverified: set[asyncio.Task[None]] = set()


class Submission(msgspec.Struct, frozen=True, rename="camel"):
    key: str
    url_list: list[str]
    host: str = ""
    key_location: str | None = None


@router.get("/indexnow", openapi_extra={"parameters": _PARAMETERS})
async def submit_one(request: Request) -> Json:
    """Have one page fetched."""
    given = request.query_params
    if not (given.get("url") and given.get("key")):
        raise HTTPException(400, "Give both url and key, as in /indexnow?url=…&key=…")
    submission = Submission(given["key"], [given["url"]], "", given.get("keyLocation"))
    return await _submit(request, submission)


@router.post("/indexnow")
async def submit_many(request: Request) -> Json:
    """Have up to 10,000 pages fetched. The body is {"host", "key", "keyLocation", "urlList"}."""
    try:
        body = (await request.body()).decode("utf-8-sig")
        submission = msgspec.json.decode(body, type=Submission)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HTTPException(400, f'Send JSON with "host", "key" and "urlList". {error}') from None
    return await _submit(request, submission)


async def _submit(request: Request, submission: Submission) -> Json:
    service, client = service_of(request), client_of(request)
    service.freshness.admit(client, 1 + min(len(submission.url_list), MAX_URLS) / 1000)
    if not 0 < len(submission.url_list) <= MAX_URLS:
        raise HTTPException(400, f"urlList must hold from 1 to {MAX_URLS:,} addresses.")
    if not _KEY.fullmatch(submission.key):
        raise HTTPException(422, "A key is 8 to 128 letters, digits and dashes.")
    first = _address(submission.url_list[0])
    if not (known := (await service.freshness.directory()).on_host(first)):
        raise HTTPException(422, f"No site on {authority(first)} is crawled here. Add it first.")
    site = registry.covering(known, first) or known[0]
    location = secured(site, _key_location(submission, first))
    urls = await asyncio.to_thread(_addresses, submission, location)
    verified = asyncio.create_task(
        service.freshness.keys.verify(site, location, submission.key, client)
    )
    accepted = asyncio.create_task(_accept(service, verified, known, urls))
    await asyncio.wait([verified], timeout=PATIENCE)
    if verified.done() or len(_unverified) >= MAX_UNVERIFIED:
        await accepted
        return Json({"status": "accepted"})
    _unverified.add(accepted)
    accepted.add_done_callback(_finished_late)
    return Json({"status": "accepted, pending the key's validation"}, 202)


def _address(given: str) -> str:
    if url := address.normalise(given):
        return url
    raise HTTPException(400, f"{given[:200]!r} is not an http or https address.")


def _key_location(submission: Submission, first: str) -> str:
    if host := submission.host.strip():
        typed = address.normalise(host if "://" in host else f"{first.split(':')[0]}://{host}")
        # Plugins leave the port out of the host.
        if not typed or authority(typed) not in (authority(first), _without_port(first)):
            raise HTTPException(422, f"{first} does not belong to the host {host[:200]}.")
    if not submission.key_location:
        return f"{address.split(first)[0]}/{submission.key}.txt"
    location = address.resolve(first, submission.key_location)
    # It is fetched with the site's credentials, so a stranger must not point it at just anything.
    if not location or "?" in location or not location.lower().endswith(".txt"):
        raise HTTPException(422, "keyLocation must be the address of a .txt file, with no query.")
    if authority(location) != authority(first):
        raise HTTPException(422, f"keyLocation must be on the pages' host, {authority(first)}.")
    return location


def _without_port(url: str) -> str:
    return re.sub(r":\d+$", "", authority(url))


def _addresses(submission: Submission, location: str) -> list[str]:
    """A key speaks for its file's folder, and what is below that."""
    folder = Scope(location)
    urls = [_address(url) for url in submission.url_list]
    if outsider := next((url for url in urls if not folder.contains(url)), None):
        raise HTTPException(422, f"{outsider[:200]} is outside the key's folder, {folder.root}")
    return urls


async def _accept(
    service: Service, verified: asyncio.Task[None], known: list[StoredSite], urls: list[str]
) -> None:
    await verified
    try:
        await asyncio.to_thread(_queue, service.catalog, known, urls)
    except QueueFull as error:
        raise HTTPException(429, str(error), {"Retry-After": "60"}) from None
    service.freshness.work_waits.set()


def _queue(catalog: Catalog, known: list[StoredSite], urls: list[str]) -> None:
    """A plugin names every page of its host. Those outside our sites are no fault of its."""
    by_site: defaultdict[int, list[str]] = defaultdict(list)
    for url in urls:
        if (site := registry.covering(known, url)) and len(url) <= site.settings.max_url_length:
            by_site[site.id].append(url)
    for site in known:
        request_pages(catalog, site, by_site[site.id], INDEXNOW)


def _finished_late(accepted: asyncio.Task[None]) -> None:
    _unverified.discard(accepted)
    if not accepted.cancelled() and isinstance(error := accepted.exception(), Exception):
        logger.warning(
            "An IndexNow request was dropped after its 202: status %s", explain(error)[0]
        )
