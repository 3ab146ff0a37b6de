"""The route that takes pings, and the route of the script that sends one for each page view."""

import json
from collections import defaultdict
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Annotated

import msgspec
from fastapi import APIRouter, Request, Response
from starlette.exceptions import HTTPException

from sitesearch.catalog.scheduling.pings import PING
from sitesearch.catalog.sites import registry
from sitesearch.jobs.pings.ping_queue import BUSY
from sitesearch.jobs.pings.refetch import Ping
from sitesearch.model import address
from sitesearch.policy.scope import authority
from sitesearch.web.api.openapi import query_parameter, route_docs
from sitesearch.web.pings import refusals
from sitesearch.web.pings.site_snapshot import SiteSnapshot
from sitesearch.web.responses import JsonResponse
from sitesearch.web.server.rate_limit import client_of
from sitesearch.web.service import service_of

router = APIRouter(tags=["Freshness"])

_KEY = query_parameter("key", "The collection's search key.", required=True)
_SCRIPT_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Cache-Control": "public, max-age=3600",
    "Cross-Origin-Resource-Policy": "cross-origin",
}


class PingBody(msgspec.Struct, frozen=True):
    """The JSON that ping.js posts."""

    url: Annotated[str, msgspec.Meta(max_length=8192)]
    signature: Annotated[str, msgspec.Meta(pattern=r"\A[!-~]{0,64}\Z")] = ""
    id: Annotated[str, msgspec.Meta(pattern=r"\A([0-9a-f]{40})?\Z")] = ""
    trimmed: bool = False
    noindex: bool = False


@router.post("/api/v1/ping", status_code=202, **route_docs([_KEY]))
async def ping(request: Request) -> JsonResponse:
    """Report a view of a page, as {"url"}, in JSON of any content type."""
    receiver, client = service_of(request).pings, client_of(request)
    receiver.limit_client(client)
    snapshot = await receiver.site_snapshot()
    collection = await _collection_for_key(request, snapshot)
    reported = _parse_ping(await request.body())
    if not (covering := snapshot.sites_for_page(collection, reported.url)):
        others = registry.all_covering(snapshot.all_sites_on_host(reported.url), reported.url)
        await receiver.note_refused(PING, refusals.off_site(collection, reported.url, others))
        return _refusal_response(
            422, "off-site", "No crawled site of this collection holds the page."
        )
    if reported.url.partition("?")[0][covering[0].settings.max_url_length :]:
        return _refusal_response(422, "trap", "The address is longer than max_url_length.")
    # Each of nested sites keeps a copy of the page, and none may be left with an older one.
    verdicts = [await receiver.record(site, reported, client) for site in covering]
    if None not in verdicts and (verdict := verdicts[0]):
        if verdict is BUSY:
            await receiver.note_refused(PING, refusals.for_sites(covering, BUSY.evidence))
        return _refusal_response(429 if verdict is BUSY else 422, verdict.reason, verdict.evidence)
    return JsonResponse({"status": "accepted"}, 202)


@router.get("/ping.js", include_in_schema=False)
async def script(request: Request) -> Response:
    """Serve ping.js with the sites' `ping_parameters`, so that no other leaves the browser."""
    snapshot = await service_of(request).pings.site_snapshot()
    collection = await _collection_for_key(request, snapshot)
    parameters_by_host: defaultdict[str, list[str]] = defaultdict(list)
    for site in snapshot.sites:
        if site.settings.collection == collection and site.settings.ping_parameters:
            parameters_by_host[authority(site.settings.url)] += site.settings.ping_parameters
    text = _script_template().replace("PARAMETERS_BY_HOST", json.dumps(parameters_by_host))
    return Response(text, headers=_SCRIPT_HEADERS, media_type="text/javascript")


async def _collection_for_key(request: Request, snapshot: SiteSnapshot) -> str:
    """Look up the request's key. A bad one is noted for the sites of the page that sent it."""
    try:
        return snapshot.collection_for_key(request.query_params.get("key", ""))
    except HTTPException:
        # A browser that is refused the script sends no ping, so only its Origin names the site.
        named = request.headers.get("origin", "")
        if request.method == "POST":
            with suppress(HTTPException):
                named = _parse_ping(await request.body()).url
        if url := address.normalise(named):
            on_host = snapshot.all_sites_on_host(url)
            sites = registry.all_covering(on_host, url) if request.method == "POST" else on_host
            refused = refusals.for_sites(sites, refusals.WRONG_KEY)
            await service_of(request).pings.note_refused(PING, refused)
        raise


@cache
def _script_template() -> str:
    return files(__package__).joinpath("ping.js").read_text("utf-8")


def _parse_ping(body: bytes) -> Ping:
    try:
        fields = msgspec.json.decode(body, type=PingBody)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HTTPException(400, f'Send JSON such as {{"url": "https://…"}}. {error}') from None
    if not (url := address.normalise(fields.url)):
        raise HTTPException(400, "url is not an http or https address.")
    return Ping(
        url=url,
        signature=fields.signature,
        full_id=fields.id,
        trimmed=fields.trimmed,
        noindex=fields.noindex,
    )


def _refusal_response(status: int, reason: str, evidence: str) -> JsonResponse:
    headers = {"Retry-After": "20"} if status == 429 else None
    return JsonResponse({"error": evidence, "reason": reason}, status, headers)
