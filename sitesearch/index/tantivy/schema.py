"""The Tantivy schema, and the conversion of documents to and from it."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec
import tantivy

from sitesearch.index.analysis import POSITIONAL_FIELDS, Field
from sitesearch.index.doc_values import (
    SORTED_BY_TEXT,
    DocValue,
    custom_values,
    sortable_number,
    standard_values,
)
from sitesearch.index.flags import encode_entry
from sitesearch.index.priors import prior
from sitesearch.model.document import Document
from sitesearch.model.query import DATE_FIELDS

SOURCE = "source"
LENGTH = "length"
# Tantivy multiplies a score by log2(2 + value), and takes a negative value as 0. So a prior is
# stored scaled, to bring it above 1.
PRIOR, PRIOR_SCALE = "prior", 16
DIGEST = "digest"  # one term: the document's id, a colon and its digest
# A document's id in three numbers, which are far quicker to read than its stored source.
ID_PARTS = {"id0": slice(0, 16), "id1": slice(16, 32), "id2": slice(32, 40)}
# Doc values go in the JSON field COLUMNS, where Tantivy can count and match them. It has no range
# queries on a JSON field, so numbers are also indexed as sortable terms in NUMBERS.
COLUMNS = "columns"
TEXT_PREFIX = "="  # starts each value in COLUMNS, or Tantivy would take date-like text for a date
NUMBERS = "numbers"
VARIANT_COLUMN = "variant"
LOCAL = "t"  # starts the terms in NUMBERS that hold a date's local time

_decode = msgspec.json.Decoder(Document).decode


def _build_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for field in Field:
        option = "position" if field in POSITIONAL_FIELDS else "basic"
        builder.add_text_field(field, tokenizer_name="whitespace", index_option=option)
    for name in (NUMBERS, DIGEST):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    builder.add_json_field(COLUMNS, fast=True, tokenizer_name="raw", index_option="basic")
    for name in (LENGTH, *ID_PARTS):
        builder.add_unsigned_field(name, fast=True)
    for name in (PRIOR, *DATE_FIELDS):
        builder.add_float_field(name, fast=True)
    builder.add_bytes_field(SOURCE, stored=True)
    return builder.build()


SCHEMA = _build_schema()


@lru_cache(maxsize=1000)
def column(field: str, *, for_sorting: bool = False) -> str:
    """Return a field's key in COLUMNS, in hexadecimal so that any field name is safe."""
    has_sort_keys = for_sorting and field not in SORTED_BY_TEXT
    return ("o" if has_sort_keys else "l") + field.encode().hex()


def to_tantivy(document: Document, fields: dict[Field, str], digest: str) -> str:
    """Convert a document with its analysed fields. Raises ValueError for one that cannot be.

    The result is JSON, which Tantivy takes in far less time than a call for each value.
    """
    identifier = fields[Field.ID]
    stored: dict[str, object] = {name: terms for name, terms in fields.items() if terms}
    stored[SOURCE] = msgspec.json.encode(document)
    stored[DIGEST] = f"{identifier}:{digest}"
    for name, part in ID_PARTS.items():
        stored[name] = int(identifier[part], 16)
    columns: dict[str, list[str]] = {}
    numbers: list[str] = []
    for value in standard_values(document) + custom_values(document):
        field = value.field
        columns.setdefault(column(field), []).append(TEXT_PREFIX + value.text)
        if field not in SORTED_BY_TEXT:
            columns.setdefault(column(field, for_sorting=True), []).append(value.sort_key)
        if value.number is not None:
            numbers += _number_terms(value)
            if field in DATE_FIELDS:
                stored[field] = value.number
    if entry := encode_entry(document):
        columns[VARIANT_COLUMN] = [entry]
    stored[COLUMNS], stored[NUMBERS] = columns, numbers
    stored[LENGTH] = len(document.body)
    stored[PRIOR] = 2 ** (PRIOR_SCALE * prior(document)) - 2
    return msgspec.json.encode(stored).decode()


def _number_terms(value: DocValue) -> Iterator[str]:
    """Yield the terms in NUMBERS of a number or a date."""
    if (local_time := value.local_time) is not None:
        yield f"{LOCAL}{column(value.field)}:{sortable_number(local_time)}"
    if value.number is not None and value.field not in DATE_FIELDS:
        yield f"{column(value.field)}:{sortable_number(value.number)}"


def read_ids(searcher: tantivy.Searcher, addresses: list[tantivy.DocAddress]) -> list[str]:
    """Return the id of each document, without reading its source."""
    parts = (searcher.fast_field_values(name, addresses) for name in ID_PARTS)
    return [f"{a:016x}{b:016x}{c:08x}" for a, b, c in zip(*parts, strict=True)]


def from_tantivy(tantivy_doc: tantivy.Document) -> Document:
    return _decode(tantivy_doc[SOURCE][0])
