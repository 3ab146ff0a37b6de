"""What both tools say about a page beside its text."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from sitesearch.model.document import Document
from sitesearch.search.page_text import json_size, shortened


class PageDetails(Struct, kw_only=True, omit_defaults=True):
    """A page's address and metadata. What the page does not have is left out."""

    title: str
    url: str
    description: str = ""
    language: str = ""
    version: str = ""
    published_at: str = ""
    modified_at: str = ""
    fields: Annotated[dict[str, Any], Meta(description="Values such as a price.")] = {}


def page_details(document: Document, size: int) -> dict[str, Any]:
    """Return the values of `PageDetails`. Each text, and all the fields, get `size` bytes."""
    fields, room = {}, size
    for name, value in sorted(document.fields.items(), key=json_size):
        if (room := room - json_size((name, value))) >= 0:
            fields[name] = value
    labels = {
        "title": document.title,
        "language": document.language,
        "version": "".join(document.variant.versions[:1]) if document.variant else "",
        "published_at": document.published_at,
        # A server's date may be no more than a file's time, which would mislead about the content.
        "modified_at": None if document.modified_by_server else document.modified_at,
    }
    details = {name: shortened(text or "", size) for name, text in labels.items()}
    return details | {
        "url": document.url,
        "description": shortened(document.description, size),
        "fields": fields,
    }
