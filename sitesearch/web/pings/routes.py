"""The ping-back: the script that reports a page's views, and the route that takes them."""

import json
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import Annotated

import msgspec
from fastapi import APIRouter, Request, Response
from starlette.exceptions import HTTPException

from sitesearch.jobs.pings.ping_queue import BUSY
from sitesearch.jobs.pings.refetch import Ping
from sitesearch.model import address
from sitesearch.policy.scope import authority
from sitesearch.web.api.openapi import described, parameter
from sitesearch.web.responses import Json
from sitesearch.web.server.rate_limit import client_of
from sitesearch.web.service import service_of

router = APIRouter(tags=["Freshness"])

_KEY = parameter("key", "The collection's search key.", required=True)
_SCRIPT_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Cache-Control": "public, max-age=3600",
    "Cross-Origin-Resource-Policy": "cross-origin",
}


class PingBody(msgspec.Struct, frozen=True):
    url: Annotated[str, msgspec.Meta(max_length=8192)]
    signature: Annotated[str, msgspec.Meta(pattern=r"\A[!-~]{0,64}\Z")] = ""
    id: Annotated[str, msgspec.Meta(pattern=r"\A([0-9a-f]{40})?\Z")] = ""
    trimmed: bool = False
    noindex: bool = False


@router.post("/api/v1/ping", status_code=202, **described([_KEY]))
async def ping(request: Request) -> Json:
    """Report a view of a page, as {"url"}, in JSON of any content type."""
    freshness, client = service_of(request).freshness, client_of(request)
    freshness.admit(client)
    directory = await freshness.directory()
    collection = directory.collection(request.query_params.get("key", ""))
    hint = _read(await request.body())
    if not (site := directory.site(collection, hint.url)):
        return _refusal(422, "off-site", "No crawled site of this collection holds the page.")
    if hint.url.partition("?")[0][site.settings.max_url_length :]:
        return _refusal(422, "trap", "The address is longer than max_url_length.")
    if verdict := await freshness.record(site, hint, client):
        return _refusal(429 if verdict is BUSY else 422, verdict.reason, verdict.evidence)
    return Json({"status": "accepted"}, 202)


@router.get("/ping.js", include_in_schema=False)
async def script(request: Request) -> Response:
    """It carries the sites' `ping_parameters`, so that no other parameter leaves the browser."""
    directory = await service_of(request).freshness.directory()
    collection = directory.collection(request.query_params.get("key", ""))
    listed: defaultdict[str, list[str]] = defaultdict(list)
    for site in directory.sites:
        if site.settings.collection == collection and site.settings.ping_parameters:
            listed[authority(site.settings.url)] += site.settings.ping_parameters
    text = _script().replace("PARAMETERS_BY_HOST", json.dumps(listed))
    return Response(text, headers=_SCRIPT_HEADERS, media_type="text/javascript")


@cache
def _script() -> str:
    return files(__package__).joinpath("ping.js").read_text("utf-8")


def _read(body: bytes) -> Ping:
    try:
        given = msgspec.json.decode(body, type=PingBody)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HTTPException(400, f'Send JSON such as {{"url": "https://…"}}. {error}') from None
    if not (url := address.normalise(given.url)):
        raise HTTPException(400, "url is not an http or https address.")
    return Ping(
        url=url,
        signature=given.signature,
        full_id=given.id,
        trimmed=given.trimmed,
        noindex=given.noindex,
    )


def _refusal(status: int, reason: str, evidence: str) -> Json:
    headers = {"Retry-After": "20"} if status == 429 else None
    return Json({"error": evidence, "reason": reason}, status, headers)
