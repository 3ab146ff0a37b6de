"""Put the latest first among results that are editions of one page, as in a yearly series.

A page's date raises its score only a little. A few more backlinks or a shorter text can outweigh
that, so the editions that score about the same are also put in order.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import structs

from sitesearch.index.clauses import IndexQuery
from sitesearch.index.interface import IndexReader, Results
from sitesearch.index.priors import page_periods, prior
from sitesearch.index.tokenizer import tokenize
from sitesearch.model.document import Document, page_id
from sitesearch.search.dates import DateParts, split_date

Hits = Sequence[tuple[float, Document]]

# If the first results have a series, its editions are put in order within this many.
_FIRST_RESULTS, _ORDERED_RESULTS = 10, 50
_MIN_SHARE_OF_BEST = 0.7  # an edition that scores less differs from the best in more than its date


def search_latest_first(
    index: IndexReader, index_query: IndexQuery, text: str, pins: Collection[str]
) -> Results:
    """Run the query for `text`, with each series in order. Paging does not change that order.

    The editions of a date that the text names come before the others.
    """
    start, end = index_query.offset, index_query.offset + index_query.limit
    if start >= _ORDERED_RESULTS:
        return index.search(index_query)
    results = index.search(structs.replace(index_query, offset=0, limit=max(end, _FIRST_RESULTS)))
    hits, named = list(results.hits), split_date(text, *{d.language for _, d in results.hits})[0]

    def preference(document: Document) -> tuple[object, ...]:
        dates = _dates(document)
        agreement = [part == own for part, own in zip(named, dates[0], strict=True) if part]
        return agreement, dates

    if _series(hits[:_FIRST_RESULTS], pins):
        if len(hits) < min(results.total, _ORDERED_RESULTS):
            deeper = structs.replace(index_query, offset=0, limit=_ORDERED_RESULTS, facets=())
            hits = list(index.search(deeper).hits)
        for ranks in _series(hits[:_ORDERED_RESULTS], pins):
            editions = sorted((hits[rank][1] for rank in ranks), key=preference, reverse=True)
            for rank, edition in zip(ranks, editions, strict=True):
                hits[rank] = hits[rank][0], edition  # the scores stay in order
    return structs.replace(results, hits=hits[start:end])


def _series(hits: Hits, pins: Collection[str]) -> list[list[int]]:
    """Return the ranks of each set of dated hits whose titles differ by a date at most."""
    by_title: dict[object, dict[int, float]] = defaultdict(dict)
    for rank, (score, document) in enumerate(hits):
        if _dates(document)[0].year and page_id(document.url) not in pins:
            title = tuple(tokenize(split_date(document.title, document.language)[1]))
            by_title[document.site, title][rank] = score / prior(document)
    close = (
        [rank for rank, score in each.items() if score >= max(each.values()) * _MIN_SHARE_OF_BEST]
        for each in by_title.values()
    )
    return [ranks for ranks in close if len(ranks) > 1]


def _dates(document: Document) -> tuple[DateParts, DateParts]:
    """Return the date of an edition, and that of its page.

    The title comes first, since old editions are often uploaded or moved long after their time.
    """
    periods = page_periods(document)
    own = DateParts(*map(int, periods[-1].split("-"))) if periods else DateParts()
    titled = split_date(document.title, document.language)[0]
    if titled.year not in (0, own.year):
        return titled, own
    return (titled._replace(year=own.year) if titled.month else own), own
