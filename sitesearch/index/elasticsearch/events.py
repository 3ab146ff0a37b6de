"""Store monitoring events on the server, in one index for each week.

A week's index is deleted once all its events are too old. This needs no cluster privilege and no
lifecycle policy, a feature in which Elasticsearch and OpenSearch differ.
"""

import hashlib
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Any

import elasticsearch
import msgspec

from sitesearch.config.environment import Environment
from sitesearch.index.elasticsearch.client import (
    connect,
    create_index,
    error_cause,
    error_for_status,
    is_temporary,
    translate_errors,
)
from sitesearch.model.ecs import ecs_fields
from sitesearch.model.event import Event
from sitesearch.model.run import RunCounts
from sitesearch.model.verdict import Reason

_KEYWORD_FIELDS = (
    "ecs.version event.action event.category event.dataset event.kind event.module event.outcome "
    "event.reason event.type host.name url.domain url.full url.path sitesearch.collection "
    "sitesearch.previous_reason sitesearch.run.job sitesearch.run.spider sitesearch.site"
)
_NUMBER_FIELDS = [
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
        **{name: {"type": "keyword", "ignore_above": 4096} for name in _KEYWORD_FIELDS.split()},
        **{name: {"type": "long"} for name in _NUMBER_FIELDS},
        "message": {"type": "text"},
        "sitesearch.indexed": {"type": "boolean"},
    },
}


def events_pattern(environment: Environment) -> str:
    """Return the wildcard pattern of the event indices.

    It cannot match a collection's indices: those have a hyphen after the prefix, and no prefix
    contains a dot.
    """
    return f"{environment.index_prefix}.events-*"


class EventIndex:
    """The writer of the weekly event indices. It may raise EngineUnavailable or EngineRefused."""

    def __init__(self, environment: Environment, today: date, timeout: float) -> None:
        self._client = connect(environment).options(request_timeout=timeout, max_retries=0)
        self._pattern = events_pattern(environment)
        self._oldest = self._index_name(today - timedelta(environment.event_days))

    def write(self, events: Iterable[Event]) -> None:
        """Store the events that are recent enough to keep, and delete expired indices.

        An event's id is the hash of its content, so an event that is sent twice is stored once.
        """
        lines, names = [], set()
        for event in events:
            name = self._index_name(datetime.fromtimestamp(event.at, UTC).date())
            if name >= self._oldest:
                source = msgspec.json.encode(_nested(ecs_fields(event)))
                target = {"_index": name, "_id": hashlib.sha256(source).hexdigest()[:32]}
                lines += [msgspec.json.encode({"index": target}), source]
                names.add(name)
        with translate_errors(self._client):
            for name in names - self._delete_expired():
                self._create(name)
            if lines:
                self._send(b"\n".join(lines) + b"\n")

    def close(self) -> None:
        self._client.close()

    def _index_name(self, day: date) -> str:
        return self._pattern.replace("*", f"{day - timedelta(day.weekday()):%Y.%m.%d}")

    def _delete_expired(self) -> set[str]:
        """Delete the weekly indices that are too old, and return the names of the others."""
        found = self._client.indices.get_alias(index=self._pattern).body
        weeks = {name for name in found if re.search(r"\.events-\d{4}\.\d\d\.\d\d$", name)}
        expired = {name for name in weeks if name < self._oldest}
        for name in expired:
            self._client.indices.delete(index=name, ignore_unavailable=True)
        return weeks - expired

    def _create(self, name: str) -> None:
        try:
            create_index(self._client, name, {}, MAPPING)
        except elasticsearch.BadRequestError as error:
            if error.message != "resource_already_exists_exception":
                raise

    def _send(self, body: bytes) -> None:
        reply = self._client.bulk(operations=body)  # type: ignore[arg-type]
        if "items" not in reply:
            raise error_for_status(self._client, reply.meta.status, "")
        # An event that the server rejects as invalid is dropped, or it would block all the others.
        for outcome in (item["index"] for item in reply["items"]):
            if is_temporary(outcome["status"]) or outcome["status"] in (401, 403, 404):
                raise error_for_status(self._client, outcome["status"], error_cause(outcome))


def _nested(fields: dict[str, Any]) -> dict[str, Any]:
    """Turn dotted field names into nested objects."""
    source: dict[str, Any] = {}
    for name, value in fields.items():
        *parents, leaf = name.split(".")
        node = source
        for parent in parents:
            node = node.setdefault(parent, {})
        node[leaf] = value
    return source
