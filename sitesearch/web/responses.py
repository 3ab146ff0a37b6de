"""JSON responses, and the status and message with which each kind of error is answered."""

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

EXPECTED_ERRORS = (HTTPException, RequestValidationError, SitesearchError, ClientDisconnect)
# Each outage's message is logged at most once a minute, however many requests meet it.
_outage_log_limiter = RateLimiter(per_second=1 / 60, burst=1, max_keys=100)


# The body of every error response. The OpenAPI description shows this class's name.
class Failure(msgspec.Struct, frozen=True):
    error: str


class JsonResponse(Response):
    """A response whose body msgspec encodes, so that it can be a Struct."""

    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return msgspec.json.encode(content)


async def error_response(request: Request, error: Exception) -> Response:
    """The application's exception handler. It answers with {"error": cause and remedy}."""
    status, message, headers = describe_error(error)
    return JsonResponse(Failure(message), status, headers)


def describe_error(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    """The status, message and headers for a visitor, who must learn no server's name or path."""
    match error:
        case HTTPException():
            return error.status_code, printable(error.detail), error.headers
        case RequestValidationError():
            first = error.errors()[0]
            return 400, printable(f"{first['loc'][-1]} is wrong. {first['msg']}."), None
        case ClientDisconnect():
            return 400, "The request was cut short. Send it again.", None
        case CatalogError() | EngineUnavailable() | EngineRefused():
            if not _outage_log_limiter.take(str(error)):
                logger.error("%s", printable(str(error)))
            component = "catalog" if isinstance(error, CatalogError) else "search engine"
            message = (
                f"The {component} is unavailable. Try again shortly; the service's log says why."
            )
            return 503, message, {"Retry-After": "5"}
        case SitesearchError():
            return 400, printable(str(error)), None
    return 500, "The service has a fault. Its log has the details.", None
