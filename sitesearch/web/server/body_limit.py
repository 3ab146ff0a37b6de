"""The middleware that limits the size of a request's body."""

from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class BodyLimitMiddleware:
    """Answers 413 as soon as a route reads a body that is, or claims to be, too long.

    `limits` gives the bytes for each path prefix. The first prefix that matches decides.
    """

    def __init__(self, app: ASGIApp, limits: Mapping[str, int]) -> None:
        self._app, self._limits = app, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_limited() -> Message:
            nonlocal received
            limit = next(n for start, n in self._limits.items() if scope["path"].startswith(start))
            if int(dict(scope["headers"]).get(b"content-length", 0)) <= limit:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit:
                    return message
            raise HTTPException(413, f"The request is too long. Keep its body to {limit} bytes.")

        await self._app(scope, receive_limited if scope["type"] == "http" else receive, send)
