"""A query as a small tree, which each engine translates into its own."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from sitesearch.index.analysis import Field
from sitesearch.model.query import Filter, Range, Sort


class Term(Struct, frozen=True):
    """Scored by BM25."""

    field: Field
    text: str
    weight: float = 1


class Phrase(Struct, frozen=True):
    """Two terms or more, side by side in an ordered field. Scored by BM25."""

    field: Field
    texts: tuple[str, ...]
    weight: float = 1


class Prefix(Struct, frozen=True):
    """Any term that begins so. It has no score of its own: use it in `Fixed` or as a filter."""

    field: Field
    text: str


class ConstantScore(Struct, frozen=True):
    clause: Clause
    score: float


class Boost(Struct, frozen=True):
    clause: Clause
    factor: float


class DisMax(Struct, frozen=True):
    """Any of the clauses, with the highest of their scores."""

    clauses: tuple[Clause, ...]


class Bool(Struct, frozen=True):
    """With no `must`, one of `should` has to match."""

    must: tuple[Clause, ...] = ()
    should: tuple[Clause, ...] = ()
    must_not: tuple[Clause, ...] = ()


class MatchAll(Struct, frozen=True):
    """Every page, with the score 1."""


Clause = Term | Phrase | Prefix | ConstantScore | Boost | DisMax | Bool | MatchAll | Filter | Range


def dis_max(clauses: Sequence[Clause]) -> Clause:
    """With no clauses, it matches nothing."""
    return clauses[0] if len(clauses) == 1 else DisMax(tuple(clauses))


class Selection(Struct, frozen=True, kw_only=True):
    """Fields of filters, facets and the sort have their full names. Nothing is `negated`."""

    clause: Clause
    offset: int = 0
    limit: int = 10
    boosts: tuple[tuple[Clause, float], ...] = ()  # the first that matches multiplies the score
    facets: tuple[str, ...] = ()
    sort: Sort | None = None
