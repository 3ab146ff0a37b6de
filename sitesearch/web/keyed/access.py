"""The secret keys that programs send as `Authorization: Bearer`, and who may send them."""

import math
from collections.abc import Callable

from msgspec import Struct
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from sitesearch.catalog.access.keys import collection_for_write_key, is_admin_key
from sitesearch.catalog.db.database import Catalog
from sitesearch.web.server.rate_limit import client_of
from sitesearch.web.service import service_of


class KeyKind(Struct, frozen=True):
    """A kind of secret key, and how to look one up."""

    name: str
    # Gives the name of the collection that the key opens, "" for all, or None if the key is wrong.
    look_up: Callable[[Catalog, str], str | None]


WRITE_KEY = KeyKind("write", collection_for_write_key)
ADMIN_KEY = KeyKind("admin", lambda catalog, key: "" if is_admin_key(catalog, key) else None)


async def require_key(request: Request, kind: KeyKind) -> str:
    """Return what the request's key opens, or answer 401, 403 or 429. The body is not read.

    No cookie counts as a key, so a page cannot borrow its visitor's login to the console.
    """
    if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise HTTPException(403, "A page of another origin may not call this. Use a server.")
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not (key := key.strip()):
        message = f"The {kind.name} key is missing. Send it as Authorization: Bearer KEY."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
    service = service_of(request)
    opened = await run_in_threadpool(kind.look_up, service.catalog, key)
    wait = service.wrong_keys.wait_after(kind.name, client_of(request), is_right=opened is not None)
    if seconds := math.ceil(wait):
        message = f"There have been too many wrong keys. Try again in {seconds} seconds."
        raise HTTPException(429, message, {"Retry-After": str(seconds)})
    if opened is None:
        raise HTTPException(403, f"That is no {kind.name} key. `sitesearch keys` prints it.")
    return opened
