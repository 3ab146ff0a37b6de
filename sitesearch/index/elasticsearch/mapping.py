"""The Elasticsearch mapping, and the conversion of documents to and from it.

docs/elasticsearch.md describes each field. `layout` has those that depend on a collection's pages.
"""

import dataclasses
from typing import Any

import msgspec

from sitesearch.index import flags
from sitesearch.index.analysis import POSITIONAL_FIELDS, Field, analyse, clean_labels
from sitesearch.index.doc_values import CUSTOM_PREFIX, DocValue, custom_values, standard_values
from sitesearch.index.elasticsearch.analyzers import (
    NAME_ANALYZER,
    analysis_settings,
    subfield_language,
)
from sitesearch.index.elasticsearch.field_types import field_types, split_fields
from sitesearch.index.elasticsearch.layout import KEYWORD, LONG_TEXT, Layout, type_terms
from sitesearch.index.priors import prior
from sitesearch.model.document import Document, page_id
from sitesearch.model.query import DATE_FIELDS, KEYWORD_FIELDS

# The object that holds the analysed fields for ranking.
SEARCH_OBJECT = "search"
PRIOR = f"{SEARCH_OBJECT}.prior"
TITLE_ORDER = f"{SEARCH_OBJECT}.title_order"
DIGEST = f"{SEARCH_OBJECT}.digest"  # the document's id, a colon and its digest
VARIANT_ENTRY = f"{SEARCH_OBJECT}.variant"
FIELD_TYPES = f"{SEARCH_OBJECT}.field_types"
CUSTOM_TEXT = f"{SEARCH_OBJECT}.custom_text"  # the keywords and the custom fields' words
# For the search template: the title and the defined terms, and the texts of the backlinks.
OWN_NAMES, LINK_NAMES = f"{SEARCH_OBJECT}.own_names", f"{SEARCH_OBJECT}.link_names"
# What is made from a document's other fields. It is indexed, but left out of `_source`.
DERIVED_FIELDS = [SEARCH_OBJECT, "custom", "tags", "body_*"]
# A search names them too, for a server that does not let a mapping leave anything out.
DOCUMENT_SOURCE = {"excludes": DERIVED_FIELDS}
IS_PUBLIC = {"bool": {"must_not": {"term": {f"{SEARCH_OBJECT}.{Field.FLAGS}": flags.PRIVATE}}}}
# Ranking adds BM25 scores to constants, so their scale matters. OpenSearch 3's are 2.2 times
# smaller unless it is asked for this. The other servers score so already, and refuse the name.
BM25_SCALE = {"similarity": {"default": {"type": "LegacyBM25"}}}

_DOCUMENT_FIELDS = [field.name for field in dataclasses.fields(Document)]
_KEYWORD_FIELDS = [
    *(name for name in KEYWORD_FIELDS if name != "title"),
    *("image", "tags", "groups", "listing"),
]
_DATE = {"type": "date", "ignore_malformed": True}
_SORT_KEY = {"type": "keyword", "index": False}
_STORED_ONLY = {"type": "object", "enabled": False}
_POSITIONAL = {"type": "text", "analyzer": "whitespace"}
_TERM_SET = _POSITIONAL | {"index_options": "docs", "norms": False}

_FIXED_PROPERTIES = {
    **dict.fromkeys(_KEYWORD_FIELDS, KEYWORD),
    **dict.fromkeys(("description", "headings", "body"), LONG_TEXT),
    **dict.fromkeys(DATE_FIELDS, _DATE),
    **dict.fromkeys(("sections", "other_fields", "variant"), _STORED_ONLY),
    "custom": {
        "type": "nested",
        "properties": {
            "name": KEYWORD,
            "value": KEYWORD,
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
            "digest": KEYWORD,
            "variant": _SORT_KEY,
            "field_types": _SORT_KEY,
            "custom_text": {"type": "text"},
            **dict.fromkeys(("own_names", "link_names"), _TERM_SET | {"analyzer": NAME_ANALYZER}),
        }
    },
}


def settings() -> dict[str, Any]:
    """Return the settings of a collection's index."""
    # Where a query names no field, as in Kibana's search bar. The default is all of them, and some
    # hundred custom fields would then exceed the limit on clauses.
    searched = ["title*", "headings*", "body*", "description", CUSTOM_TEXT, *_KEYWORD_FIELDS]
    return {"analysis": analysis_settings(), "query": {"default_field": searched}}


def mapping(layout: Layout) -> dict[str, Any]:
    """Return the mapping of a collection's index."""
    return {
        "dynamic": False,
        "_source": DOCUMENT_SOURCE,
        "properties": _FIXED_PROPERTIES | layout.properties(),
    }


def to_source(document: Document, digest: str, layout: Layout) -> bytes:
    """Encode a document, with its analysed fields and doc values, as the JSON to index."""
    custom = custom_values(document)
    search: dict[Any, object] = {
        **analyse(document),
        "prior": prior(document),
        "digest": f"{page_id(document.url)}:{digest}",
        "variant": flags.encode_entry(document),
        "title_order": DocValue("title", document.title).sort_key if document.title else None,
        **{f"local_{v.field}": v.local_time for v in standard_values(document) if v.is_date},
        "field_types": [*type_terms(field_types(document))],
        "custom_text": [*document.keywords, *(v.text for v in custom if not v.is_date)],
        "own_names": sorted(clean_labels([document.title, *document.terms])),
        "link_names": sorted(clean_labels(document.link_texts)),
    }
    source = {name: getattr(document, name) for name in _DOCUMENT_FIELDS}
    source["fields"], source["other_fields"] = split_fields(document.fields, layout.custom)
    source |= {
        "custom": [_custom(value) for value in custom],
        "tags": [f"{value.field.removeprefix(CUSTOM_PREFIX)}:{value.text}" for value in custom],
        SEARCH_OBJECT: search,
    }
    if "_" in (body_field := layout.body_fields.get(subfield_language(document.language), "")):
        source[body_field] = document.body
    # An empty value is left out, so that it has no facet and sorts last.
    return msgspec.json.encode({k: v for k, v in source.items() if v or k in ("url", "site")})


def from_source(source: dict[str, Any]) -> Document:
    """Decode a hit's `_source` into a document."""
    fields = source.get("fields", {}) | source.get("other_fields", {})
    return msgspec.convert({"content_type": ""} | source | {"fields": fields}, Document)


def _custom(value: DocValue) -> dict[str, Any]:
    return {
        "name": value.field.removeprefix(CUSTOM_PREFIX),
        "value": value.text,
        "order": value.sort_key,
        **({} if value.number is None else {"number": value.number}),
        **({"date": value.text, "local_time": value.local_time} if value.is_date else {}),
    }
