"""Find the lowest and the highest value of a field among a search's matches.

They are the first hits of two sorted searches. So they are alike on both engines, and come only
from pages that the visitor may read.
"""

from collections.abc import Iterable

from sitesearch.index.clauses import Bool, Clause, ConstantScore, IndexQuery
from sitesearch.index.doc_values import DocValue, custom_values, qualified_field, standard_values
from sitesearch.index.interface import IndexReader
from sitesearch.model.document import Document
from sitesearch.model.query import FieldStats, Range, Sort


def field_stats(index: IndexReader, matches: Clause, names: Iterable[str]) -> dict[str, FieldStats]:
    """Return the bounds of each of these fields in which some match has a number or a date."""
    found = {name: _stats(index, matches, qualified_field(name)) for name in names}
    return {name: stats for name, stats in found.items() if stats}


def _stats(index: IndexReader, matches: Clause, field: str) -> FieldStats | None:
    clause = ConstantScore(Bool(must=(matches, Range(field))), 1)
    lowest = index.search(IndexQuery(clause=clause, limit=1, sort=Sort(field)))
    hits = list(lowest.hits)
    if lowest.total > 1:
        hits += index.search(IndexQuery(clause=clause, limit=1, sort=Sort(field, True))).hits
    values = [value for _, document in hits for value in _values(document, field)]
    if not (numbers := [value.number for value in values if value.number is not None]):
        return None
    if days := [value.text[:10] for value in values if value.is_date]:
        return FieldStats("date", lowest.total, min(days), max(days))
    return FieldStats("number", lowest.total, min(numbers), max(numbers))


def _values(document: Document, field: str) -> list[DocValue]:
    values = (*standard_values(document), *custom_values(document))
    return [value for value in values if value.field == field]
