"""The middleware that lets pages on any origin call the API."""

from starlette.datastructures import MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_API_PREFIXES = ("/api/", "/mcp")
_SWIFTYPE_PREFIX = "/api/v1/public/"
_SECRET_KEY_PREFIXES = ("/api/v1/admin", "/api/v1/documents")


class CorsMiddleware:
    """Adds CORS headers to the API's responses, and answers preflight requests.

    Any origin is safe to allow, because the API's only credential is the key in the request. The
    routes that take a secret key allow none, since no page should hold such a key.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith(_API_PREFIXES):
            await self._app(scope, receive, send)
            return
        request_headers = dict(scope["headers"])
        cors_headers = [(b"access-control-allow-origin", b"*")]
        if scope["path"].startswith(_SWIFTYPE_PREFIX) and b"origin" in request_headers:
            # Some of Swiftype's clients send cookies, and then a browser refuses the wildcard.
            cors_headers = [
                (b"access-control-allow-origin", request_headers[b"origin"]),
                (b"access-control-allow-credentials", b"true"),
                (b"vary", b"Origin"),
            ]

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *cors_headers]
                headers = MutableHeaders(scope=message)
                headers.setdefault("cache-control", "no-store")
                headers["x-content-type-options"] = "nosniff"
            await send(message)

        app = self._app
        cors_headers.append((b"access-control-expose-headers", b"Retry-After"))
        if scope["path"].startswith(_SECRET_KEY_PREFIXES):
            cors_headers = []
        elif scope["method"] == "OPTIONS":
            app = Response(status_code=204)
            cors_headers += [
                (b"access-control-allow-methods", b"GET, POST"),
                (
                    b"access-control-allow-headers",
                    request_headers.get(b"access-control-request-headers", b""),
                ),
                (b"access-control-max-age", b"86400"),
            ]
        await app(scope, receive, send_with_headers)
