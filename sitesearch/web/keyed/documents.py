"""The routes by which a CMS sends documents, or has pages fetched, with a write key."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from sitesearch.admin.documents import Outcome, StoredRows, fetch_pages, store_documents
from sitesearch.config.site import web_address
from sitesearch.extract.imports import TooManyRows, read_sent_rows
from sitesearch.model.errors import Unreadable
from sitesearch.web.keyed.access import WRITE_KEY
from sitesearch.web.keyed.call import Call
from sitesearch.web.keyed.inputs import Input
from sitesearch.web.keyed.router import KeyedRouter

PREFIX = "/api/v1/documents"
MAX_BYTES, MAX_ROWS = 8 * 1024 * 1024, 1000

router = KeyedRouter(PREFIX, "Documents", WRITE_KEY)

_ROW = {
    "title": "Row",
    "type": "object",
    "description": "A row as `sitesearch import` takes it. Other keys become custom fields.",
    "properties": {
        **{name: {"type": "string"} for name in ("url", "title", "description", "body")},
        "groups": {"type": "array", "items": {"type": "string"}},
        "delete": {"type": "boolean"},
    },
}
_ROWS_BODY = {
    "required": True,
    "content": {
        "application/json": {"schema": {"type": "array", "items": _ROW, "maxItems": MAX_ROWS}},
        "application/x-ndjson": {"schema": {"type": "string", "description": "A row a line."}},
    },
}


class ImportOptions(Input):
    site: Annotated[str, Meta(description="The address that relative URLs start from.")] = ""
    date_order: Annotated[
        Literal["", "dmy", "mdy"], Meta(description="How to read a date such as 01/02/2024.")
    ] = ""


class Addresses(Input):
    urls: Annotated[list[str], Meta(max_length=MAX_ROWS)]


class Outcomes(Struct, frozen=True):
    """One item for each row or address, in the order in which they were sent."""

    items: list[Outcome]


@router.route("POST", "", requestBody=_ROWS_BODY)
async def send_documents(call: Call, query: ImportOptions, body: bytes) -> Outcomes:
    """Add, replace or delete documents. The answer comes once they are safe in the catalog."""
    async with call.service.document_slots:
        stored = await run_in_threadpool(_store, call, body, query)
    call.service.sent_documents.add(call.collection_name, stored.pending_ids)
    return Outcomes(stored.outcomes)


@router.route("POST", "/fetch")
def fetch_addresses(call: Call, body: Addresses) -> Outcomes:
    """Have pages of the collection's sites fetched now, as when they have just been published."""
    return Outcomes(fetch_pages(call.catalog, call.collection_name, body.urls))


def _store(call: Call, body: bytes, options: ImportOptions) -> StoredRows:
    base_url = options.site and web_address(options.site)
    try:
        rows = read_sent_rows(
            body, MAX_ROWS, base_url=base_url, date_order=options.date_order or None
        )
    except Unreadable as error:
        status = 413 if isinstance(error, TooManyRows) else 400
        raise HTTPException(status, f"Nothing of the body was stored: {error}.") from None
    return store_documents(call.catalog, call.collection_name, rows)
