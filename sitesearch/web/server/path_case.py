"""The middleware that lets some paths be spelled in any case of letters."""

from collections.abc import Collection

from starlette.types import ASGIApp, Receive, Scope, Send


class AnyCaseMiddleware:
    """Puts a request's path in lower case if it is one of `paths`.

    It stands before the other middleware, so that their limits and metrics see the one spelling.
    """

    def __init__(self, app: ASGIApp, paths: Collection[str]) -> None:
        self._app, self._paths = app, paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (path := scope.get("path", "").lower()) in self._paths:
            scope = {**scope, "path": path}
        await self._app(scope, receive, send)
