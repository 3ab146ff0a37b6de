"""The engine-neutral query tree, which each engine translates into its own queries.

The clauses are named after the Lucene queries that they correspond to.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from msgspec import Struct

from sitesearch.index.analysis import Field
from sitesearch.model.query import Filter, Range, Sort

# Elasticsearch and OpenSearch allow at least 1,024 clauses in a query. The rest of those are kept
# for the clauses that hide pages from a visitor, and all but one of a page's variants.
MAX_LEAVES = 960


class Term(Struct, frozen=True):
    """Matches pages that have the term in the field. The score is BM25 times `weight`."""

    field: Field
    text: str
    weight: float = 1


class TermSet(Struct, frozen=True):
    """Matches pages that have any of the terms in the field, and adds nothing to their score."""

    field: Field
    texts: tuple[str, ...]


class Phrase(Struct, frozen=True):
    """Matches two or more adjacent terms in a positional field, scored by BM25 times `weight`."""

    field: Field
    texts: tuple[str, ...]
    weight: float = 1


class Prefix(Struct, frozen=True):
    """Matches pages that have a term starting with `text`.

    It has no score of its own, so wrap it in `ConstantScore` or use it as a filter.
    """

    field: Field
    text: str


class ConstantScore(Struct, frozen=True):
    """Matches what `clause` matches, and gives every match the same score."""

    clause: Clause
    score: float


class Boost(Struct, frozen=True):
    """Matches what `clause` matches, and multiplies its score by `factor`."""

    clause: Clause
    factor: float


class DisMax(Struct, frozen=True):
    """Matches any of the clauses, and takes the highest of their scores."""

    clauses: tuple[Clause, ...]


class Bool(Struct, frozen=True):
    """A boolean query, whose score is the sum of its matching `must` and `should` clauses.

    If there is no `must` clause, at least `min_should` of the `should` clauses have to match.
    """

    must: tuple[Clause, ...] = ()
    should: tuple[Clause, ...] = ()
    must_not: tuple[Clause, ...] = ()
    min_should: int = 1


class MatchAll(Struct, frozen=True):
    """Matches every page, with the score 1."""


Clause = (
    Term
    | TermSet
    | Phrase
    | Prefix
    | ConstantScore
    | Boost
    | DisMax
    | Bool
    | MatchAll
    | Filter
    | Range
)


def dis_max(clauses: Sequence[Clause]) -> Clause:
    """Return a `DisMax` of the clauses, or the only clause. With none, it matches nothing."""
    return clauses[0] if len(clauses) == 1 else DisMax(tuple(clauses))


def bm25_idf(doc_freq: int, page_count: int) -> float:
    """Return a term's inverse document frequency, as both engines compute it."""
    return math.log1p((max(page_count - doc_freq, 0) + 0.5) / (doc_freq + 0.5))


def leaf_count(clause: Clause) -> int:
    """Count the clauses as a server does for its limit, or a little higher."""
    match clause:
        case ConstantScore(inner) | Boost(inner):
            return leaf_count(inner)
        case DisMax(clauses):
            return sum(map(leaf_count, clauses)) or 1
        case Bool(must, should, must_not):
            return sum(map(leaf_count, (*must, *should, *must_not))) + (not must)
        case Filter() | Range():
            return 4  # on a custom field, it is a nested query
        case _:
            return 1


class IndexQuery(Struct, frozen=True, kw_only=True):
    """One request to an engine: a query with its paging, boosts, facets and sort order.

    Filters, facets and the sort must name fields as `qualified_field` does. Engines ignore the
    `negated` flag of a filter or range, so put such a clause in `Bool.must_not` instead.
    """

    clause: Clause
    offset: int = 0
    limit: int = 10
    # Pairs of a clause and a factor. The first clause that matches a page multiplies its score.
    boosts: tuple[tuple[Clause, float], ...] = ()
    facets: tuple[str, ...] = ()
    sort: Sort | None = None
