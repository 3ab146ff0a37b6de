"""The events on the server: one index a week, deleted when all that it holds is too old.

That needs no lifecycle policy, in which Elasticsearch and OpenSearch differ, and no cluster
privilege.
"""

import hashlib
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Any

import elasticsearch
import msgspec

from sitesearch.config.environment import Environment
from sitesearch.index.elasticsearch.client import connect, explained, failure, is_temporary, reason
from sitesearch.index.elasticsearch.mapping import SETTINGS
from sitesearch.model.ecs import ecs_fields
from sitesearch.model.event import Event
from sitesearch.model.run import RunCounts
from sitesearch.model.verdict import Reason

_KEYWORDS = (
    "ecs.version event.action event.category event.dataset event.kind event.module event.outcome "
    "event.reason event.type host.name url.domain url.full url.path sitesearch.collection "
    "sitesearch.previous_reason sitesearch.run.job sitesearch.run.spider sitesearch.site"
)
_NUMBERS = [
    "event.duration",
    "http.response.status_code",
    "sitesearch.run.id",
    *(f"sitesearch.run.{name}" for name in RunCounts.__struct_fields__ if name != "reasons"),
    *(f"sitesearch.pages.{code}" for code in Reason),
]
MAPPING = {
    "dynamic": False,
    "properties": {
        **{name: {"type": "date"} for name in ("@timestamp", "event.start", "event.end")},
        **{name: {"type": "keyword", "ignore_above": 4096} for name in _KEYWORDS.split()},
        **{name: {"type": "long"} for name in _NUMBERS},
        "message": {"type": "text"},
        "sitesearch.indexed": {"type": "boolean"},
    },
}


def events_pattern(environment: Environment) -> str:
    """A collection's alias has a hyphen after the prefix, and no prefix has a dot."""
    return f"{environment.index_prefix}.events-*"


class EventIndex:
    """Its methods may raise EngineUnavailable or EngineRefused."""

    def __init__(self, environment: Environment, today: date, timeout: float) -> None:
        self._client = connect(environment).options(request_timeout=timeout, max_retries=0)
        self._pattern = events_pattern(environment)
        self._oldest = self._name(today - timedelta(environment.event_days))

    def write(self, events: Iterable[Event]) -> None:
        """An event's id is its digest, so one that is sent twice is stored once."""
        lines, names = [], set()
        for event in events:
            name = self._name(datetime.fromtimestamp(event.at, UTC).date())
            if name >= self._oldest:
                source = msgspec.json.encode(_nested(ecs_fields(event)))
                target = {"_index": name, "_id": hashlib.sha256(source).hexdigest()[:32]}
                lines += [msgspec.json.encode({"index": target}), source]
                names.add(name)
        with explained(self._client):
            for name in names - self._expire():
                self._create(name)
            if lines:
                self._send(b"\n".join(lines) + b"\n")

    def close(self) -> None:
        self._client.close()

    def _name(self, day: date) -> str:
        return self._pattern.replace("*", f"{day - timedelta(day.weekday()):%Y.%m.%d}")

    def _expire(self) -> set[str]:
        """Delete the weeks that are too old, and return the others."""
        found = self._client.indices.get_alias(index=self._pattern).body
        weeks = {name for name in found if re.search(r"\.events-\d{4}\.\d\d\.\d\d$", name)}
        expired = {name for name in weeks if name < self._oldest}
        for name in expired:
            self._client.indices.delete(index=name, ignore_unavailable=True)
        return weeks - expired

    def _create(self, name: str) -> None:
        try:
            self._client.indices.create(index=name, settings=SETTINGS, mappings=MAPPING)
        except elasticsearch.BadRequestError as error:
            if error.message != "resource_already_exists_exception":
                raise

    def _send(self, body: bytes) -> None:
        reply = self._client.bulk(operations=body)  # type: ignore[arg-type]
        if "items" not in reply:
            raise failure(self._client, reply.meta.status, "")
        # An event that is itself at fault is dropped, or it would hold up all the others.
        for outcome in (item["index"] for item in reply["items"]):
            if is_temporary(outcome["status"]) or outcome["status"] in (401, 403, 404):
                raise failure(self._client, outcome["status"], reason(outcome))


def _nested(fields: dict[str, Any]) -> dict[str, Any]:
    source: dict[str, Any] = {}
    for name, value in fields.items():
        *parents, leaf = name.split(".")
        place = source
        for parent in parents:
            place = place.setdefault(parent, {})
        place[leaf] = value
    return source
