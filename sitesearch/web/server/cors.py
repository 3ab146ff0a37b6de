"""Lets pages on any origin call the API. The key is its only credential, so that is safe."""

from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_API = "/api/"
_SWIFTYPE = "/api/v1/public/"
_ALWAYS = [
    (b"access-control-expose-headers", b"Retry-After"),
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
]


class Cors:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith(_API):
            await self._app(scope, receive, send)
            return
        given = dict(scope["headers"])
        added = [(b"access-control-allow-origin", b"*")]
        if scope["path"].startswith(_SWIFTYPE) and b"origin" in given:
            # Some of Swiftype's clients send cookies, and then a browser refuses the wildcard.
            added = [
                (b"access-control-allow-origin", given[b"origin"]),
                (b"access-control-allow-credentials", b"true"),
                (b"vary", b"Origin"),
            ]

        async def send_allowed(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *added, *_ALWAYS]
            await send(message)

        app = self._app
        if scope["method"] == "OPTIONS":
            app = Response(status_code=204)
            added += [
                (b"access-control-allow-methods", b"GET, POST"),
                (
                    b"access-control-allow-headers",
                    given.get(b"access-control-request-headers", b""),
                ),
                (b"access-control-max-age", b"86400"),
            ]
        await app(scope, receive, send_allowed)
