"""How a document is laid out on the server. docs/elasticsearch.md describes each field."""

import dataclasses
from typing import Any

import msgspec

from sitesearch.index.analysis import ORDERED, Field, analyse, prior
from sitesearch.index.attributes import CUSTOM, MAX_LABEL, Attribute, custom_attributes
from sitesearch.model.document import Document
from sitesearch.model.query import DATE_FIELDS

# The object that holds what ranking uses. It is indexed, but left out of `_source`.
SEARCH = "search"
PRIOR = f"{SEARCH}.prior"
TITLE_ORDER = f"{SEARCH}.title_order"

_DOCUMENT_FIELDS = [field.name for field in dataclasses.fields(Document)]
_TEXT = {"type": "text"}
_KEYWORD = {"type": "keyword", "ignore_above": MAX_LABEL}
_DATE = {"type": "date", "ignore_malformed": True}
_ORDER = {"type": "keyword", "index": False}
_STORED_ONLY = {"type": "object", "enabled": False}
_STEMS = {"type": "text", "analyzer": "whitespace"}
_SET = _STEMS | {"index_options": "docs", "norms": False}

SETTINGS = {"auto_expand_replicas": "0-1"}
MAPPING = {
    "dynamic": False,
    "_source": {"excludes": [SEARCH]},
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
            ),
            _KEYWORD,
        ),
        **dict.fromkeys(("description", "headings", "body"), _TEXT),
        **dict.fromkeys(DATE_FIELDS, _DATE),
        **dict.fromkeys(("sections", "fields"), _STORED_ONLY),
        "title": _TEXT | {"fields": {"keyword": _KEYWORD}},
        "custom": {
            "type": "nested",
            "properties": {
                "name": _KEYWORD,
                "value": _KEYWORD,
                "number": {"type": "double"},
                "date": _DATE,
                "order": _ORDER,
            },
        },
        SEARCH: {
            "properties": {
                **{field.value: _STEMS if field in ORDERED else _SET for field in Field},
                "prior": {"type": "float", "index": False},
                "title_order": _ORDER,
            }
        },
    },
}


def to_source(document: Document) -> bytes:
    custom = list(custom_attributes(document))
    search: dict[Any, object] = {
        **analyse(document),
        "prior": prior(document),
        "title_order": Attribute("title", document.title).order if document.title else None,
    }
    more = {
        "custom": [_custom(attribute) for attribute in custom],
        "tags": [f"{a.field.removeprefix(CUSTOM)}:{a.label}" for a in custom],
        SEARCH: search,
    }
    source = {name: getattr(document, name) for name in _DOCUMENT_FIELDS} | more
    # An empty value is left out, so that it has no facet and sorts last.
    return msgspec.json.encode({k: v for k, v in source.items() if v or k in ("url", "site")})


def from_source(source: dict[str, Any]) -> Document:
    return msgspec.convert({"content_type": ""} | source, Document)


def _custom(attribute: Attribute) -> dict[str, Any]:
    return {
        "name": attribute.field.removeprefix(CUSTOM),
        "value": attribute.label,
        "order": attribute.order,
        **({} if attribute.number is None else {"number": attribute.number}),
        **({"date": attribute.label} if attribute.is_date else {}),
    }
