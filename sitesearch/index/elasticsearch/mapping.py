"""The Elasticsearch mapping, and the conversion of documents to and from it.

docs/elasticsearch.md describes each field.
"""

import dataclasses
from typing import Any

import msgspec

from sitesearch.index.analysis import POSITIONAL_FIELDS, Field, analyse
from sitesearch.index.doc_values import (
    CUSTOM_PREFIX,
    MAX_VALUE_LENGTH,
    DocValue,
    custom_values,
    standard_values,
)
from sitesearch.index.flags import encode_entry
from sitesearch.index.priors import prior
from sitesearch.model.document import Document, page_id
from sitesearch.model.query import DATE_FIELDS

# The object that holds the analysed fields for ranking. It is indexed, but left out of `_source`.
SEARCH_OBJECT = "search"
PRIOR = f"{SEARCH_OBJECT}.prior"
TITLE_ORDER = f"{SEARCH_OBJECT}.title_order"
DIGEST = f"{SEARCH_OBJECT}.digest"  # the document's id, a colon and its digest
VARIANT_ENTRY = f"{SEARCH_OBJECT}.variant"

_DOCUMENT_FIELDS = [field.name for field in dataclasses.fields(Document)]
_TEXT = {"type": "text"}
_KEYWORD = {"type": "keyword", "ignore_above": MAX_VALUE_LENGTH}
_DATE = {"type": "date", "ignore_malformed": True}
_SORT_KEY = {"type": "keyword", "index": False}
_STORED_ONLY = {"type": "object", "enabled": False}
_POSITIONAL = {"type": "text", "analyzer": "whitespace"}
_TERM_SET = _POSITIONAL | {"index_options": "docs", "norms": False}

SETTINGS = {"auto_expand_replicas": "0-1"}
MAPPING = {
    "dynamic": False,
    "_source": {"excludes": [SEARCH_OBJECT]},
    "properties": {
        **dict.fromkeys(
            (
                "url",
                "site",
                "language",
                "dir1",
                "dir2",
                "content_type",
                "image",
                "keywords",
                "tags",
                "groups",
                "listing",
            ),
            _KEYWORD,
        ),
        **dict.fromkeys(("description", "headings", "body"), _TEXT),
        **dict.fromkeys(DATE_FIELDS, _DATE),
        **dict.fromkeys(("sections", "fields", "variant"), _STORED_ONLY),
        "title": _TEXT | {"fields": {"keyword": _KEYWORD}},
        "custom": {
            "type": "nested",
            "properties": {
                "name": _KEYWORD,
                "value": _KEYWORD,
                "number": {"type": "double"},
                "date": _DATE,
                "local_time": {"type": "double"},
                "order": _SORT_KEY,
            },
        },
        SEARCH_OBJECT: {
            "properties": {
                **{
                    field.value: _POSITIONAL if field in POSITIONAL_FIELDS else _TERM_SET
                    for field in Field
                },
                "prior": {"type": "float", "index": False},
                "title_order": _SORT_KEY,
                **{f"local_{name}": {"type": "double"} for name in DATE_FIELDS},
                "digest": _KEYWORD,
                "variant": _SORT_KEY,
            }
        },
    },
}


def to_source(document: Document, digest: str) -> bytes:
    """Encode a document, with its analysed fields and doc values, as the JSON to index."""
    custom = list(custom_values(document))
    search: dict[Any, object] = {
        **analyse(document),
        "prior": prior(document),
        "digest": f"{page_id(document.url)}:{digest}",
        "variant": encode_entry(document),
        "title_order": DocValue("title", document.title).sort_key if document.title else None,
        **{f"local_{v.field}": v.local_time for v in standard_values(document) if v.is_date},
    }
    derived = {
        "custom": [_custom(value) for value in custom],
        "tags": [f"{value.field.removeprefix(CUSTOM_PREFIX)}:{value.text}" for value in custom],
        SEARCH_OBJECT: search,
    }
    source = {name: getattr(document, name) for name in _DOCUMENT_FIELDS} | derived
    # An empty value is left out, so that it has no facet and sorts last.
    return msgspec.json.encode({k: v for k, v in source.items() if v or k in ("url", "site")})


def from_source(source: dict[str, Any]) -> Document:
    """Decode a hit's `_source` into a document."""
    return msgspec.convert({"content_type": ""} | source, Document)


def _custom(value: DocValue) -> dict[str, Any]:
    return {
        "name": value.field.removeprefix(CUSTOM_PREFIX),
        "value": value.text,
        "order": value.sort_key,
        **({} if value.number is None else {"number": value.number}),
        **({"date": value.text, "local_time": value.local_time} if value.is_date else {}),
    }
