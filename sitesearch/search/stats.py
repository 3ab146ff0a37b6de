"""Find the lowest and the highest value of a field among a search's matches.

They are the first hits of two sorted searches. So they are alike on both engines, and come only
from pages that the visitor may read.
"""

from collections.abc import Iterable

from sitesearch.index.clauses import Bool, Clause, ConstantScore, IndexQuery
from sitesearch.index.doc_values import DocValue, custom_values, qualified_field, standard_values
from sitesearch.index.interface import IndexReader
from sitesearch.model.query import FieldStats, Range, Sort


def field_stats(index: IndexReader, matches: Clause, names: Iterable[str]) -> dict[str, FieldStats]:
    """Return the bounds of each of these fields in which some match has a number or a date."""
    found = {name: _stats(index, matches, qualified_field(name)) for name in names}
    return {name: stats for name, stats in found.items() if stats}


def _stats(index: IndexReader, matches: Clause, field: str) -> FieldStats | None:
    if not (lowest := _first_values(index, matches, Sort(field))):
        return None
    # Text, such as "on request", sorts above all numbers. A range leaves it out, but is slower.
    descending, with_number = Sort(field, descending=True), Bool(must=(matches, Range(field)))
    highest = _first_values(index, matches, descending)
    values = lowest + (highest or _first_values(index, with_number, descending))
    if days := [value.text[:10] for value in values if value.is_date]:
        return FieldStats("date", min(days), max(days))
    numbers = [value.number for value in values if value.number is not None]
    return FieldStats("number", min(numbers), max(numbers))


def _first_values(index: IndexReader, matches: Clause, sort: Sort) -> list[DocValue]:
    """Return the numbers and dates in the sort's field, of the page that comes first."""
    hits = index.search(IndexQuery(clause=ConstantScore(matches, 1), limit=1, sort=sort)).hits
    values = (v for _, page in hits for v in (*standard_values(page), *custom_values(page)))
    return [value for value in values if value.field == sort.field and value.number is not None]
