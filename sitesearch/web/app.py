"""The service as one ASGI application: its routes, and the tasks that run beside them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cache

from fastapi import APIRouter, FastAPI

from sitesearch.web.api import search, web_bot_auth
from sitesearch.web.api.openapi import with_named_schemas
from sitesearch.web.background import (
    alerts,
    analytics,
    consistency,
    embedding,
    events,
    flushing,
    scheduler,
)
from sitesearch.web.background.sent_documents import flush_sent_documents
from sitesearch.web.console import routes as console
from sitesearch.web.keyed import documents
from sitesearch.web.keyed.admin import routes as admin
from sitesearch.web.keyed.router import ADMIN_PREFIX
from sitesearch.web.mcp import routes as mcp
from sitesearch.web.monitoring import health, metrics
from sitesearch.web.pings import indexnow
from sitesearch.web.pings import routes as pings
from sitesearch.web.responses import EXPECTED_ERRORS, error_response
from sitesearch.web.server.body_limit import BodyLimitMiddleware
from sitesearch.web.server.cors import CorsMiddleware
from sitesearch.web.server.path_case import AnyCaseMiddleware
from sitesearch.web.service import Service
from sitesearch.web.swiftype import routes as swiftype
from sitesearch.web.widget import routes as widget
from sitesearch.web.widget import search_page, translations

logger = logging.getLogger(__name__)

# A background task runs until it is cancelled, and does any blocking work in a thread.
BackgroundTask = Callable[[Service], Awaitable[None]]

ROUTERS: tuple[APIRouter, ...] = (
    # one router a line, the busiest first
    search.router,
    pings.router,
    swiftype.router,
    widget.router,
    translations.router,
    search_page.router,
    mcp.router,
    indexnow.router,
    documents.router.routes,
    health.router,
    metrics.router,
    web_bot_auth.router,
    admin.router,
    console.router,
)
BACKGROUND_TASKS: tuple[BackgroundTask, ...] = (
    # one task a line
    analytics.write_analytics,
    events.send_pending_events,
    scheduler.run_jobs,
    alerts.send_alerts,
    flushing.flush_pending_changes,
    flush_sent_documents,
    consistency.repair_indexes,
    embedding.embed_pages,
    embedding.load_vectors,
)
BODY_LIMITS = {
    # one path prefix a line, with its limit in bytes; the first prefix that matches decides
    documents.PREFIX: documents.MAX_BYTES,
    ADMIN_PREFIX: 2 * 1024 * 1024,
    "/api/": 64 * 1024,
    "/indexnow": 8 * 1024 * 1024,
    "": 1024 * 1024,
}
_RESTART_SECONDS = 5


def create_app(service: Service) -> FastAPI:
    """Assemble the routers, the middleware and the background tasks around `service`."""
    app = FastAPI(
        title="sitesearch",
        summary="Self-hosted search for any website.",
        version="1",
        lifespan=_lifespan,
        # FastAPI's pages of documentation load their scripts from other people's servers.
        docs_url=None,
        redoc_url=None,
        # FastAPI's traces would hold keys and queries.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        exception_handlers=dict.fromkeys((*EXPECTED_ERRORS, Exception), error_response),
    )
    app.state.service = service
    for router in ROUTERS:
        app.include_router(router)
    app.openapi = cache(lambda: with_named_schemas(FastAPI.openapi(app)))  # type: ignore[method-assign]
    app.add_middleware(BodyLimitMiddleware, limits=BODY_LIMITS)
    app.add_middleware(CorsMiddleware)
    app.add_middleware(metrics.RequestTimingMiddleware)
    app.add_middleware(AnyCaseMiddleware, paths={"/indexnow"})  # Bing spells it /IndexNow
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    service: Service = app.state.service
    running = [asyncio.create_task(_restart_on_failure(task, service)) for task in BACKGROUND_TASKS]
    try:
        yield
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
        await asyncio.to_thread(service.close)


async def _restart_on_failure(task: BackgroundTask, service: Service) -> None:
    while True:
        try:
            return await task(service)
        except Exception:
            logger.exception("A background task failed. It starts again shortly.")
            await asyncio.sleep(_RESTART_SECONDS)
