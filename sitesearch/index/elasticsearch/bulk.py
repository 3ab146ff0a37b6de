"""Send changes in bulk requests of bounded size, and check each item of the replies."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import elasticsearch
import msgspec

from sitesearch.index.elasticsearch.client import error_cause, error_for_status, is_temporary
from sitesearch.index.elasticsearch.layout import Layout
from sitesearch.index.elasticsearch.mapping import to_source
from sitesearch.index.interface import Digests, WriteFailure
from sitesearch.model.document import Document, page_id
from sitesearch.model.errors import EngineUnavailable

_REQUEST_BYTES = 4_000_000

Change = tuple[str, bytes]  # a document's id, and its lines in the bulk request


def send(
    client: elasticsearch.Elasticsearch,
    target: str,
    documents: Iterable[Document],
    deletions: Sequence[str],
    digests: Digests,
    layout: Layout,
    *,
    is_alias: bool,
) -> list[WriteFailure]:
    """Write the documents and deletions to `target`, and return the changes that failed.

    The next request is built while the server works on the previous one.
    """
    refusals: list[WriteFailure] = []
    with ThreadPoolExecutor(1) as executor:
        in_flight = None
        for request in _requests(_changes(documents, deletions, digests, layout, refusals)):
            refusals += in_flight.result() if in_flight else []
            in_flight = executor.submit(_post, client, target, request, is_alias)
        return refusals + in_flight.result() if in_flight else refusals


def index_is_gone(name: str) -> EngineUnavailable:
    """Return the error for a write to an index that has been deleted."""
    return EngineUnavailable(f"The index {name} is gone. Run: sitesearch rebuild")


def _requests(changes: Iterable[Change]) -> Iterator[list[Change]]:
    request: list[Change] = []
    size = 0
    for change in changes:
        if request and size + len(change[1]) > _REQUEST_BYTES:
            yield request
            request, size = [], 0
        request.append(change)
        size += len(change[1])
    if request:
        yield request


def _changes(
    documents: Iterable[Document],
    deletions: Sequence[str],
    digests: Digests,
    layout: Layout,
    refusals: list[WriteFailure],
) -> Iterator[Change]:
    """Yield the encoded changes. A document that cannot be encoded is added to `refusals`."""
    for identifier in deletions:
        # The id may be that of a document which another program has put in the index.
        yield identifier, msgspec.json.encode({"delete": {"_id": identifier}}) + b"\n"
    for document in documents:
        identifier = page_id(document.url)
        try:
            source = to_source(document, digests.get(identifier, ""), layout)
        except ValueError as error:
            refusals.append(WriteFailure(identifier, str(error), temporary=False))
        else:
            yield identifier, b'{"index":{"_id":"%s"}}\n%s\n' % (identifier.encode(), source)


def _post(
    client: elasticsearch.Elasticsearch, target: str, changes: Sequence[Change], is_alias: bool
) -> list[WriteFailure]:
    """Send one bulk request, halving it for as long as the server finds it too large."""
    try:
        reply = client.bulk(
            index=target,
            operations=b"".join(lines for _, lines in changes),  # type: ignore[arg-type]
            # Otherwise a write after the index was deleted would create one with no mapping.
            require_alias=is_alias or None,
        )
    except elasticsearch.ApiError as error:
        if error.meta.status != 413:
            raise
        if (half := len(changes) // 2) == 0:
            return [WriteFailure(changes[0][0], "it is too large for the server", temporary=False)]
        first, second = changes[:half], changes[half:]
        return _post(client, target, first, is_alias) + _post(client, target, second, is_alias)
    if len(reply.body.get("items", ())) != len(changes):
        raise error_for_status(client, reply.meta.status, "")
    refusals = []
    for item in reply["items"]:
        (outcome,) = item.values()
        if "error" not in outcome:
            continue
        # These errors are not the document's fault. Raising keeps its change pending.
        if outcome["status"] == 404:
            raise index_is_gone(target)
        if outcome["status"] in (401, 403) or "index_closed" in error_cause(outcome):
            raise error_for_status(client, outcome["status"], error_cause(outcome))
        refusals.append(
            WriteFailure(outcome["_id"], error_cause(outcome), is_temporary(outcome["status"]))
        )
    return refusals
