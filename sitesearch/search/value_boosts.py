"""Multiply scores by a function of a numeric field, as Swiftype's `functional_boosts` asks.

The embedded engine cannot score by a custom field. So on both engines, the pages that can gain the
most are rescored here: those with the best scores, and those with the highest values. They come
first, and any other matches follow in their usual order.
"""

import math
from collections.abc import Collection, Sequence

from msgspec import structs

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Bool, ConstantScore, IndexQuery, TermSet
from sitesearch.index.doc_values import custom_values, qualified_field
from sitesearch.index.interface import IndexReader, Results
from sitesearch.model.document import Document, page_id
from sitesearch.model.query import Range, Sort, ValueBoost

RESCORED = 100  # by score, and again for each boosted field
_LOWEST = 1e-6  # for a factor of 0 or less, so that such pages keep their order among themselves
_MAX_LOG_SCORE = 80  # an exponential boost is soon past what a float holds


def search_boosted(
    index: IndexReader, query: IndexQuery, boosts: Sequence[ValueBoost], pins: Collection[str]
) -> Results:
    """Run the query with its scores boosted. Pinned pages stay first. Paging keeps the order."""
    results = index.search(structs.replace(query, offset=0, limit=RESCORED))
    hits = list(results.hits)
    if results.total > len(hits):
        hits += _with_highest_values(index, query, boosts, _ids(hits))
    pinned = [hit for hit in hits if page_id(hit[1].url) in pins]
    logs = [
        (math.log(max(score, _LOWEST)) + sum(_log_factor(page, each) for each in boosts), page)
        for score, page in hits
        if page_id(page.url) not in pins
    ]
    logs.sort(key=lambda hit: -hit[0])
    hits = [*pinned, *((math.exp(min(log, _MAX_LOG_SCORE)), page) for log, page in logs)]
    listed = hits[query.offset : query.offset + query.limit]
    if len(listed) < query.limit and results.total > len(hits):
        rest = structs.replace(
            query,
            clause=Bool(must=(query.clause,), must_not=(TermSet(Field.ID, _ids(hits)),)),
            offset=max(query.offset - len(hits), 0),
            limit=query.limit - len(listed),
            facets=(),
        )
        listed += index.search(rest).hits
    return structs.replace(results, hits=listed)


def _with_highest_values(
    index: IndexReader, query: IndexQuery, boosts: Sequence[ValueBoost], known: Collection[str]
) -> Sequence[tuple[float, Document]]:
    """Return the matches that have each field's highest values and are not known yet, scored."""
    ids: set[str] = set()
    for field in (qualified_field(boost.field) for boost in boosts):
        with_number = Bool(must=(query.clause, ConstantScore(Range(field, low=0), 0)))
        by_value = IndexQuery(clause=with_number, limit=RESCORED, sort=Sort(field, True))
        ids.update(_ids(index.search(by_value).hits))
    if not (new := tuple(sorted(ids.difference(known)))):
        return ()
    clause = Bool(must=(query.clause, TermSet(Field.ID, new)))
    return index.search(IndexQuery(clause=clause, limit=len(new), boosts=query.boosts)).hits


def _log_factor(document: Document, boost: ValueBoost) -> float:
    """Return the logarithm of the page's factor. A page with no number counts as having 0."""
    field = qualified_field(boost.field)
    own = (each for each in custom_values(document) if each.field == field and not each.is_date)
    value = max((each.number for each in own if each.number is not None), default=0)
    if boost.function == "exponential":
        return value
    factor = math.log(max(value, 1)) if boost.function == "logarithmic" else value
    return math.log(max(factor, _LOWEST))


def _ids(hits: Sequence[tuple[float, Document]]) -> tuple[str, ...]:
    return tuple(page_id(document.url) for _, document in hits)
