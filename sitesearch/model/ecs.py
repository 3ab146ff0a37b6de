"""Events in the Elastic Common Schema, for the events index and for JSON logs."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import asdict

from sitesearch.model.event import Event, RunEnded, VerdictChanged
from sitesearch.model.run import RunStatus
from sitesearch.model.terminal import printable
from sitesearch.model.verdict import Reason

ECS_VERSION = "8.11.0"
# The reasons that count as a failure. The others leave a page out because the site or its owner
# wants it so.
_FAILURE_REASONS = {
    Reason.GONE,
    Reason.SOFT_404,
    Reason.FORBIDDEN,
    Reason.FETCH_FAILED,
    Reason.UNREADABLE,
    Reason.TOO_LARGE,
    Reason.NEEDS_JAVASCRIPT,
    Reason.COMPONENT_ERROR,
}
_OUTCOMES = {
    RunStatus.SUCCEEDED: "success",
    RunStatus.FAILED: "failure",
    RunStatus.INTERRUPTED: "failure",
}


def ecs_time(seconds: float) -> str:
    """Format seconds since the epoch as an ISO 8601 time in UTC."""
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def ecs_fields(event: Event) -> dict[str, Any]:
    """Return an event's ECS fields by their dotted names, leaving out those with no value."""
    fields = {
        "@timestamp": ecs_time(event.at),
        "ecs.version": ECS_VERSION,
        "event.kind": "event",
        "event.module": "sitesearch",
        "sitesearch.site": event.site,
        "sitesearch.collection": event.collection,
        **(_run_fields(event) if isinstance(event, RunEnded) else _verdict_fields(event)),
    }
    return {name: value for name, value in fields.items() if value not in (None, "")}


def _run_fields(event: RunEnded) -> dict[str, Any]:
    run, counts = event.run, asdict(event.run.counts)
    reasons = counts.pop("reasons")
    return {
        "message": printable(run.message) or f"The run of {event.site} ended: {run.status}.",
        "event.dataset": "sitesearch.run",
        "event.action": "run-ended",
        "event.category": "process",
        "event.type": "end",
        "event.outcome": _OUTCOMES.get(run.status, "unknown"),
        "event.reason": run.status,
        "event.start": ecs_time(run.started_at),
        "event.end": ecs_time(event.at),
        "event.duration": round((event.at - run.started_at) * 1e9),
        "host.name": run.node,
        **_url_fields(event.site),
        "sitesearch.run.id": run.id,
        "sitesearch.run.job": run.job,
        "sitesearch.run.spider": run.spider,
        **{f"sitesearch.run.{name}": count for name, count in counts.items()},
        **{f"sitesearch.pages.{reason}": count for reason, count in reasons.items()},
    }


def _verdict_fields(event: VerdictChanged) -> dict[str, Any]:
    return {
        "message": printable(event.evidence) or f"{event.url}: {event.reason}",
        "event.dataset": "sitesearch.verdict",
        "event.action": "verdict-changed",
        "event.category": "web",
        "event.type": "info",
        "event.outcome": "failure"
        if event.failing or event.reason in _FAILURE_REASONS
        else "success",
        "event.reason": event.reason,
        "http.response.status_code": event.status or None,
        **_url_fields(event.url),
        "sitesearch.run.id": event.run_id or None,
        "sitesearch.previous_reason": event.previous,
        "sitesearch.indexed": event.indexed,
    }


def _url_fields(url: str) -> dict[str, Any]:
    parts = urlsplit(url)
    return {"url.full": url, "url.domain": parts.hostname, "url.path": parts.path}
