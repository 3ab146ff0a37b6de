"""How a document is laid out in Tantivy."""

from functools import lru_cache

import msgspec
import tantivy

from sitesearch.index.analysis import ORDERED, Field, analyse, prior
from sitesearch.index.attributes import custom_attributes, number_key, standard_attributes
from sitesearch.model.document import Document
from sitesearch.model.query import DATE_FIELDS

SOURCE = "source"
LENGTH = "length"
PRIOR = "prior"
# Tantivy can count and match the keys of a JSON field, but has no ranges on them.
COLUMNS = "columns"
NUMBERS = "numbers"

_decode = msgspec.json.Decoder(Document).decode


def _build() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for field in Field:
        option = "position" if field in ORDERED else "basic"
        builder.add_text_field(field, tokenizer_name="whitespace", index_option=option)
    builder.add_text_field(NUMBERS, tokenizer_name="raw", index_option="basic")
    builder.add_json_field(COLUMNS, fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_unsigned_field(LENGTH, fast=True)
    for name in (PRIOR, *DATE_FIELDS):
        builder.add_float_field(name, fast=True)
    builder.add_bytes_field(SOURCE, stored=True)
    return builder.build()


SCHEMA = _build()


@lru_cache(maxsize=1000)
def column(field: str, *, order: bool = False) -> str:
    """A key that is safe whatever a page calls its field."""
    return ("o" if order else "l") + field.encode().hex()


def as_label(text: str) -> str:
    """Tantivy would take a bare value that looks like a date for one."""
    return "=" + text


def to_row(document: Document) -> tantivy.Document:
    row = tantivy.Document()
    row.add_bytes(SOURCE, msgspec.json.encode(document))
    for field, terms in analyse(document).items():
        row.add_text(field, terms)
    columns: dict[str, list[str]] = {}
    for attribute in (*standard_attributes(document), *custom_attributes(document)):
        key = column(attribute.field)
        columns.setdefault(key, []).append(as_label(attribute.label))
        columns.setdefault(column(attribute.field, order=True), []).append(attribute.order)
        if attribute.number is None:
            continue
        if attribute.field in DATE_FIELDS:
            row.add_float(attribute.field, attribute.number)
        else:
            row.add_text(NUMBERS, f"{key}:{number_key(attribute.number)}")
    row.add_json(COLUMNS, columns)
    row.add_unsigned(LENGTH, len(document.body))
    row.add_float(PRIOR, 2 ** prior(document) - 2)  # Tantivy multiplies by log2(2 + value)
    return row


def from_row(row: tantivy.Document) -> Document:
    return _decode(row[SOURCE][0])
