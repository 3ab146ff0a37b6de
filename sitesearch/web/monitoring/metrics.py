"""`/metrics`, for Prometheus."""

import asyncio
import hmac
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from fastapi import APIRouter, Request, Response
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sitesearch.catalog.monitoring.statistics import Statistics, read_statistics
from sitesearch.config.secret import metrics_key
from sitesearch.embeddings.progress import embedding_progress
from sitesearch.model.errors import CatalogError, EngineRefused, EngineUnavailable
from sitesearch.model.run import RunStatus
from sitesearch.web.service import Service, service_of

router = APIRouter(tags=["Service"])

_REGISTRY = CollectorRegistry()
ProcessCollector(registry=_REGISTRY)
_REQUEST_DURATION = Histogram(
    "sitesearch_http_request_duration_seconds",
    "Time to answer a request.",
    ["route", "status"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    registry=_REGISTRY,
)


class RequestTimingMiddleware:
    """Times each request under its route's pattern, so that no visitor can add a series."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started_at, status = time.perf_counter(), 500

        async def send_and_note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note_status)
        finally:
            if scope["type"] == "http":
                route = getattr(scope.get("route"), "path", "other")
                _REQUEST_DURATION.labels(route, status).observe(time.perf_counter() - started_at)


@router.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    """Prometheus metrics. They name the sites, so they need the key of `sitesearch metrics-key`."""
    service = service_of(request)
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    key = metrics_key(service.environment)
    if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode(), key.encode()):
        message = "Send the key that `sitesearch metrics-key` prints as a bearer token."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
    body = await asyncio.to_thread(generate_latest, _ServiceCollector(service))
    return Response(
        body, headers={"Cache-Control": "no-store"}, media_type=CONTENT_TYPE_PLAIN_0_0_4
    )


class _ServiceCollector(Collector):
    """Reads the metrics from the catalog and the search engine at each scrape."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        """Report an outage in the `up` gauge, so that it does not fail the whole scrape."""
        yield from _REGISTRY.collect()
        up = _gauge("up", "1 while the catalog or the search engine answers.", "part")
        try:
            with suppress(CatalogError):  # which is reported below
                self._service.check_health()
            up.add_metric(["engine"], 1)
        except (EngineUnavailable, EngineRefused):
            up.add_metric(["engine"], 0)
        try:
            with self._service.catalog.read() as connection:
                statistics = read_statistics(connection, time.time())
            embedding = list(_embedding_metrics(self._service, statistics.pending))
            up.add_metric(["catalog"], 1)
            yield from embedding
            yield from _installation_metrics(statistics)
            yield from _site_metrics(statistics)
            yield from _poll_metrics(statistics)
        except CatalogError:
            up.add_metric(["catalog"], 0)
        yield up


def _installation_metrics(statistics: Statistics) -> Iterator[Metric]:
    yield GaugeMetricFamily("sitesearch_active_runs", "Runs under way.", statistics.running)
    yield GaugeMetricFamily("sitesearch_pending_events", "Events not yet sent.", statistics.events)
    pending = _gauge("pending_changes", "Changes that the index has yet to take.", "collection")
    for collection, count in statistics.pending.items():
        pending.add_metric([collection], count)
    yield pending
    repairs = CounterMetricFamily(
        "sitesearch_index_repairs",
        "Documents in which the index was found to differ from the catalog.",
        labels=["collection"],
    )
    for collection, count in statistics.repairs.items():
        repairs.add_metric([collection], count)
    yield repairs


def _embedding_metrics(service: Service, collections: Iterable[str]) -> Iterator[Metric]:
    pages = _gauge("embedding_pages", "Pages by how far they are embedded.", "collection", "state")
    failing = _gauge("embedding_failing", "1 while the model cannot be used.", "collection")
    for name in collections:
        if progress := embedding_progress(service.catalog, name):
            for state in ("waiting", "started", "done", "skipped"):
                pages.add_metric([name, state], getattr(progress, state))
            failing.add_metric([name], bool(progress.problem or service.query_model.problem))
    yield from (pages, failing)


def _site_metrics(statistics: Statistics) -> Iterator[Metric]:
    site = "site", "collection"
    pages = _gauge("pages", "URLs by reason, at the end of the site's last run.", *site, "reason")
    success = _gauge("last_success_timestamp_seconds", "End of the last good full crawl.", *site)
    failed = _gauge("last_crawl_failed", "1 if the last full crawl failed.", *site)
    seconds = _gauge("last_crawl_duration_seconds", "How long the last full crawl took.", *site)
    held = _gauge("last_crawl_held_changes", "Changes that the guard held in that crawl.", *site)
    for each in statistics.sites:
        labels = [each.root, each.collection]
        success.add_metric(labels, each.succeeded_at)
        for reason, count in each.latest.counts.reasons.items() if each.latest else ():
            pages.add_metric([*labels, reason], count)
        if crawl := each.last_crawl:
            failed.add_metric(labels, crawl.status is RunStatus.FAILED)
            seconds.add_metric(labels, crawl.heartbeat_at - crawl.started_at)
            held.add_metric(labels, crawl.counts.held)
    yield from (pages, success, failed, seconds, held)


def _poll_metrics(statistics: Statistics) -> Iterator[Metric]:
    names = "site", "collection", "kind"
    ended = _gauge("last_poll_timestamp_seconds", "End of the last scheduled poll.", *names)
    failed = _gauge("last_poll_failed", "1 if that poll failed.", *names)
    sites = {site.id: site for site in statistics.sites}
    for poll in statistics.polls:
        if site := sites.get(poll.site_id):
            labels = [site.root, site.collection, poll.kind.value]
            ended.add_metric(labels, poll.ended_at)
            failed.add_metric(labels, poll.outcome is RunStatus.FAILED)
    yield from (ended, failed)


def _gauge(name: str, description: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"sitesearch_{name}", description, labels=labels)
