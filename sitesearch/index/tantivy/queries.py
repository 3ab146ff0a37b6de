"""Translate clauses into Tantivy queries."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import assert_never

from tantivy import FieldType, Occur, Query

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import (
    Bool,
    Boost,
    Clause,
    ConstantScore,
    DisMax,
    MatchAll,
    Phrase,
    Prefix,
    Term,
    TermSet,
)
from sitesearch.index.doc_values import sortable_number
from sitesearch.index.tantivy.schema import COLUMNS, LOCAL, NUMBERS, SCHEMA, TEXT_PREFIX, column
from sitesearch.model.query import DATE_FIELDS, Filter, Range

_DIGITS = "0123456789abcdef"
_MAX_SOUGHT_TERMS = 20


def translate(clause: Clause) -> Query:
    match clause:
        case Term(field, text, weight):
            return Query.boost_query(Query.term_query(SCHEMA, field, text, "freq"), weight)
        case TermSet(field, texts) if len(texts) > _MAX_SOUGHT_TERMS:
            return Query.const_score_query(Query.term_set_query(SCHEMA, field, list(texts)), 0)
        case TermSet(field, texts):
            # A term set query would list all matches first, instead of seeking them.
            return translate(ConstantScore(DisMax(tuple(Term(field, text) for text in texts)), 0))
        case ConstantScore(Term(field, text), score):
            return Query.const_score_query(Query.term_query(SCHEMA, field, text, "basic"), score)
        case ConstantScore(inner, score):
            return Query.const_score_query(translate(inner), score)
        case Boost(inner, factor):
            return Query.boost_query(translate(inner), factor)
        case DisMax(clauses):
            return Query.disjunction_max_query([translate(each) for each in clauses])
        case Bool():
            queries = [(occur, translate(each)) for occur, each in _flattened(clause)]
            return Query.boolean_query(queries, 0 if clause.must else clause.min_should)
        case Phrase(field, texts, weight):
            return Query.boost_query(Query.phrase_query(SCHEMA, field, list(texts)), weight)
        case Prefix(field, text):
            # A regular expression would match the same terms, but takes 80 times as long to
            # compile.
            return Query.fuzzy_term_query(SCHEMA, field, text, distance=0, prefix=True)
        case MatchAll():
            return Query.all_query()
        case Filter(name, values):
            terms = [TEXT_PREFIX + value for value in values]
            return Query.term_set_query(SCHEMA, f"{COLUMNS}.{column(name)}", terms)
        case Range():
            return _range(clause)
        case _:
            assert_never(clause)


def describe(clause: Clause) -> str:
    """Return the query as Tantivy prints it, but with names in place of the fields' numbers."""
    names = {str(number): field for number, field in enumerate(Field)}  # they open the schema
    return re.sub(
        r"(?<=Term\(field=)\d+",
        lambda found: names.get(found[0], found[0]),
        repr(translate(clause)),
    )


def with_boosts(query: Query, boosts: Sequence[tuple[Clause, float]]) -> Query:
    """Multiply each page's score by the factor of the first boost whose clause matches it.

    Tantivy cannot multiply a score conditionally, so the query is run once for each boost's pages,
    and once for the remaining pages.
    """
    groups = []
    earlier: list[tuple[Occur, Query]] = []
    for clause, factor in [*boosts, (MatchAll(), 1)]:
        pages = translate(ConstantScore(clause, 0))
        group = Query.boolean_query([(Occur.Must, query), (Occur.Must, pages), *earlier])
        groups.append((Occur.Should, Query.boost_query(group, factor)))
        earlier.append((Occur.MustNot, pages))
    return Query.boolean_query(groups)


def scored_by_key_order(query: Query, path: str, keys: Sequence[str]) -> Query:
    """Match what `query` matches, scored so that the pages sort in the order of `keys`.

    `path` names the column that holds the keys. Pages with none of them come last.
    """
    ranks = [
        Query.const_score_query(Query.term_query(SCHEMA, path, key, "basic"), len(keys) - rank)
        for rank, key in enumerate(keys)
    ]
    pages = Query.const_score_query(query, 1)
    return Query.boolean_query(
        [(Occur.Must, pages), (Occur.Should, Query.disjunction_max_query(ranks))]
    )


def _flattened(clause: Bool) -> Iterator[tuple[Occur, Clause]]:
    """Yield the clauses of a boolean query, with nested required ones lifted to the top.

    The matches and scores stay the same. Tantivy has a fast path for intersecting terms, but not
    for intersecting boolean queries that contain them.
    """
    for each in clause.must:
        if isinstance(each, Bool) and each.must:
            yield from _flattened(each)
        else:
            yield Occur.Must, each
    yield from ((Occur.Should, each) for each in clause.should)
    yield from ((Occur.MustNot, each) for each in clause.must_not)


def _range(bounds: Range) -> Query:
    """Translate a range: natively for a standard date in UTC, else as a regex on its numbers."""
    low = -math.inf if bounds.low is None else bounds.low
    high = math.inf if bounds.high is None else bounds.high
    if low > high:
        return Query.empty_query()
    if bounds.field in DATE_FIELDS and not bounds.local:
        return Query.range_query(SCHEMA, bounds.field, FieldType.Float, float(low), float(high))
    pattern = "|".join(_prefixes(sortable_number(low), sortable_number(high)))
    key = (LOCAL if bounds.local else "") + column(bounds.field)
    return Query.regex_query(SCHEMA, NUMBERS, f"{key}:({pattern})[0-9a-f]*")


def _prefixes(low: str, high: str) -> Iterator[str]:
    """Yield regex prefixes that together match the sortable numbers from `low` to `high`."""
    yield from (low, high)
    first_difference = next((at for at in range(len(low)) if low[at] != high[at]), len(low))
    for at in range(first_difference, len(low)):
        first, last = _DIGITS.index(low[at]) + 1, _DIGITS.index(high[at])
        if at == first_difference:
            choices = [(low, _DIGITS[first:last])]
        else:
            choices = [(low, _DIGITS[first:]), (high, _DIGITS[:last])]
        yield from (f"{key[:at]}[{digits}]" for key, digits in choices if digits)
