"""Multiply scores by a function of a numeric field, as Swiftype's `functional_boosts` asks.

The embedded engine cannot score by a custom field. So on both engines, the pages that can gain the
most are rescored here: the best matches, and the best of those with ever higher values. They come
first, and any other matches follow in their usual order.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from msgspec import structs

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Bool, ConstantScore, IndexQuery, TermSet
from sitesearch.index.doc_values import custom_values, qualified_field
from sitesearch.index.interface import IndexReader, Results
from sitesearch.model.document import Document, page_id
from sitesearch.model.query import Range, Sort, ValueBoost

RESCORED = 100  # the pages that one query adds
_MAX_STEPS = 5  # for each boosted field. A step usually leaves a quarter of the matches.
_LOWEST = 1e-6  # for a factor of 0 or less, so that such pages keep their order among themselves
_MAX_LOG_SCORE = 80  # an exponential boost is soon past what a float holds

Scored = tuple[float, Document]


def search_boosted(
    index: IndexReader, query: IndexQuery, boosts: Sequence[ValueBoost], pins: Collection[str]
) -> Results:
    """Run the query with its scores boosted. Pinned pages stay first. Paging keeps the order."""
    results = index.search(structs.replace(query, offset=0, limit=RESCORED))
    higher = [hit for each in boosts for hit in _with_higher_values(index, query, each, results)]
    hits = list({hit[1].url: hit for hit in (*results.hits, *higher)}.values())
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


def _with_higher_values(
    index: IndexReader, query: IndexQuery, boost: ValueBoost, best: Results
) -> Iterator[Scored]:
    """Yield the further matches that the boost can lift to the top, with their plain scores.

    Each step takes the best matches whose value exceeds the upper quartile of the last step's. So a
    page that is passed over has a quarter of RESCORED before it, both by score and by value.
    """
    field = qualified_field(boost.field)
    for step in count():
        if best.total <= len(best.hits):
            return
        values = sorted(_value(page, boost) for _, page in best.hits)
        low = math.nextafter(max(values[len(values) * 3 // 4], 0), math.inf)
        clause = Bool(must=(query.clause, ConstantScore(Range(field, low=low), 0)))
        if step == _MAX_STEPS:  # many pages are left, so take those with the highest values
            highest = index.search(
                IndexQuery(clause=clause, limit=RESCORED, sort=Sort(field, True))
            )
            clause = Bool(must=(query.clause, TermSet(Field.ID, _ids(highest.hits))))
        best = index.search(IndexQuery(clause=clause, limit=RESCORED, boosts=query.boosts))
        yield from best.hits


def _value(document: Document, boost: ValueBoost) -> float:
    """Return the page's highest number in the boosted field, or 0 if it has none."""
    field = qualified_field(boost.field)
    own = (each for each in custom_values(document) if each.field == field and not each.is_date)
    return max((each.number for each in own if each.number is not None), default=0)


def _log_factor(document: Document, boost: ValueBoost) -> float:
    """Return the logarithm of the factor by which the boost multiplies the page's score."""
    value = _value(document, boost)
    if boost.function == "exponential":
        return value
    factor = math.log(max(value, 1)) if boost.function == "logarithmic" else value
    return math.log(max(factor, _LOWEST))


def _ids(hits: Sequence[Scored]) -> tuple[str, ...]:
    return tuple(page_id(document.url) for _, document in hits)
