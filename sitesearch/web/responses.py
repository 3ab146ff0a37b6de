"""JSON answers, and the one that each kind of failure gets: {"error": what to do about it}."""

import logging
from collections.abc import Mapping

import msgspec
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from sitesearch.model.errors import CatalogError, EngineRefused, EngineUnavailable, SitesearchError
from sitesearch.model.terminal import printable
from sitesearch.web.server.rate_limit import RateLimiter

logger = logging.getLogger(__name__)

FAILURES = (HTTPException, RequestValidationError, SitesearchError, ClientDisconnect)
_logged_outages = RateLimiter(per_second=1 / 60, burst=1, keys=100)


class Failure(msgspec.Struct, frozen=True):
    error: str


class Json(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return msgspec.json.encode(content)


async def answer_failure(request: Request, error: Exception) -> Response:
    status, message, headers = explain(error)
    return Json(Failure(message), status, headers)


def explain(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    """The status, message and headers for a visitor, who is told no server's name or path."""
    match error:
        case HTTPException():
            return error.status_code, printable(error.detail), error.headers
        case RequestValidationError():
            first = error.errors()[0]
            return 400, printable(f"{first['loc'][-1]} is wrong. {first['msg']}."), None
        case ClientDisconnect():
            return 400, "The request was cut short. Send it again.", None
        case CatalogError() | EngineUnavailable() | EngineRefused():
            if not _logged_outages.take(str(error)):
                logger.error("%s", printable(str(error)))
            part = "catalog" if isinstance(error, CatalogError) else "search engine"
            message = f"The {part} is unavailable. Try again shortly; the service's log says why."
            return 503, message, {"Retry-After": "5"}
        case SitesearchError():
            return 400, printable(str(error)), None
    return 500, "The service has a fault. Its log has the details.", None
