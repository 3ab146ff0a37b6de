"""Turn a request's filters into clauses."""

from collections.abc import Iterable

from msgspec import structs

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Bool, Clause, ConstantScore, DisMax, TermSet
from sitesearch.index.doc_values import as_number, filter_texts, qualified_field, value_text
from sitesearch.model.query import DATE_FIELDS, Filter, Range

# A hit's id, by our name and by Swiftype's. A page may also have a custom field of such a name.
_ID_FIELDS = ("id", "external_id")


def filtered(clause: Clause, filters: Iterable[Filter | Range]) -> Bool:
    """Match and score as `clause` does, but only the pages that pass every filter."""
    clauses = [(each.negated, _filter_clause(each)) for each in filters]
    return Bool(
        must=(clause, *(ConstantScore(each, 0) for negated, each in clauses if not negated)),
        must_not=tuple(each for negated, each in clauses if negated),
    )


def _filter_clause(given: Filter | Range) -> Clause:
    """Return the clause for a filter. The caller applies any negation."""
    field = qualified_field(given.field)
    if isinstance(given, Range):
        return structs.replace(given, field=field, negated=False)
    if field in DATE_FIELDS:
        moments = [as_number(value) for value in given.values]
        return DisMax(tuple(Range(field, at, at) for at in moments if at is not None))
    labels = Filter(field, tuple(label for value in given.values for label in filter_texts(value)))
    if given.field in _ID_FIELDS:
        return DisMax((TermSet(Field.ID, tuple(map(value_text, given.values))), labels))
    return labels
