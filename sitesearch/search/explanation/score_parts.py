"""Split pages' scores into what each leaf of a query adds to them.

The engine scores each leaf by itself, and the tree above the leaves is worked out here. The
engines' own explanations differ in form, and do not say which of our signals a score belongs to.
"""

from collections.abc import Collection, Sequence

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import (
    Bool,
    Boost,
    Clause,
    ConstantScore,
    DisMax,
    MatchAll,
    Term,
    TermSet,
)
from sitesearch.index.interface import IndexReader

Parts = list[tuple[Clause, float]]  # each leaf that a page matches, and what it adds


def score_parts(index: IndexReader, clause: Clause, ids: Collection[str]) -> dict[str, Parts]:
    """Return the parts of the score of each page among `ids` that the clause matches."""
    if not ids:
        return {}
    match clause:
        case Boost(inner, factor):
            return {
                id: [(leaf, score * factor) for leaf, score in parts]
                for id, parts in score_parts(index, inner, ids).items()
            }
        case DisMax(clauses):
            choices = _of_each(index, clauses, ids)
            return {id: max(each, key=total) for id, each in choices.items() if each}
        case Bool():
            return _of_bool(index, clause, ids)
        case ConstantScore(Term(Field.ID, id), score):
            return {id: [(clause, score)]} if id in ids else {}
        case MatchAll():
            return {id: [(clause, 1)] for id in ids}
        case _:
            among = Bool(must=(clause, TermSet(Field.ID, tuple(ids))))
            return {id: [(clause, s)] for id, s in index.best_ids(among, len(ids)).items()}


def total(parts: Parts) -> float:
    return sum(score for _, score in parts)


def _of_bool(index: IndexReader, clause: Bool, ids: Collection[str]) -> dict[str, Parts]:
    found: dict[str, Parts] = {id: [] for id in ids}
    for each in clause.must:
        found = {id: found[id] + parts for id, parts in score_parts(index, each, found).items()}
    for each in clause.must_not:
        for id in score_parts(index, each, found):
            del found[id]
    return {
        id: found[id] + [part for parts in matched for part in parts]
        for id, matched in _of_each(index, clause.should, found).items()
        if clause.must or len(matched) >= clause.min_should
    }


def _of_each(
    index: IndexReader, clauses: Sequence[Clause], ids: Collection[str]
) -> dict[str, list[Parts]]:
    """Return, for each page, the parts of each of the clauses that it matches."""
    results = [score_parts(index, clause, ids) for clause in clauses]
    return {id: [result[id] for result in results if id in result] for id in ids}
