"""Decide which pages a complete query finds. They all compete by score, in one list.

It finds the pages that have every required word, the best of those that have only some, and those
that are nearest in meaning. The last two are chosen first and handed to the engine by their ids, so
that totals and facets count only pages that are worth listing.
"""

from collections.abc import Iterator, Mapping

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Bool, Clause, ConstantScore, DisMax, Term, dis_max
from sitesearch.search.ranking import Ranking
from sitesearch.search.synonyms import Words

MAX_PARTIAL_MATCHES = 100
# With this many pages that have every word, others have little chance, and cost the most to find.
ENOUGH_FULL_MATCHES = 1000
# The share of the best page's score that a partial match needs: among the first ten, and later.
_FIRST_RANKS, _MIN_SHARE_AT_FIRST, _MIN_SHARE = 10, 0.15, 0.4
# A word is common if it is on more than this share of the pages, and on more than this many.
_COMMON_SHARE, _COMMON_PAGES = 0.1, 10


def match_all_words(ranking: Ranking) -> Clause:
    """Match the pages that have every required word, without scoring them."""
    return ConstantScore(Bool(must=ranking.required(scored=False)), 0)


def match_ranked_list(ranking: Ranking, others: Mapping[str, float]) -> Clause:
    """Match and score the pages that have every required word, and `others` by id and score."""
    with_all_words = Bool(must=ranking.required(), should=ranking.optional())
    return dis_max(
        [with_all_words, *(ConstantScore(Term(Field.ID, k), v) for k, v in others.items())]
    )


def match_some_words(ranking: Ranking) -> Clause:
    """Match and score the pages that have enough of the words to be partial matches, or all.

    One common word is too little. A page needs two words, one that is rare, or one in its title
    that is rare in titles.
    """
    words = ranking.required(scored=False)
    enough = (
        *_sufficient_clauses(ranking),
        Bool(should=words, min_should=min(len(words), 2)),
    )
    scores = (*ranking.required(), *ranking.optional(whole_query=False))
    return Bool(must=(ConstantScore(DisMax(enough), 0),), should=scores)


def worth_listing(best: Mapping[str, float]) -> dict[str, float]:
    """Given the ids and scores of the best matches in order, leave out the weak ones."""
    highest = max(best.values(), default=0)
    return {
        id: score
        for rank, (id, score) in enumerate(best.items())
        if score >= highest * (_MIN_SHARE_AT_FIRST if rank < _FIRST_RANKS else _MIN_SHARE)
    }


def _sufficient_clauses(ranking: Ranking) -> Iterator[Clause]:
    """Yield, for each content word and synonym, the clause by which it alone makes a match."""
    query, vocabulary = ranking.query, ranking.query.vocabulary
    pages = vocabulary.page_count
    # On a tiny site, a word on most pages is common too.
    most = max(pages * _COMMON_SHARE, min(_COMMON_PAGES, max(pages / 2, 3)))
    codes = [synonym for synonym in query.synonyms if synonym.is_code]
    yield from map(ranking.code_clause, codes)
    yield from (vocabulary.all_words_clause(each.parts) for each in query.synonyms if each.parts)
    # A piece of a code or of a word says too little, and so does a single character among others.
    pieces = {query.words[at] for code in codes for at in code.positions}.union(*query.segments)
    skipped = query.stop_words | pieces
    content: list[Words] = [(word,) for word in query.required_words if word not in skipped]
    content += [segment for segment in query.segments if len(segment[0]) > 1]
    content += [a for each in query.synonyms if not each.version for a in each.alternatives]
    in_titles = []
    for words in content:
        if len(words) > 1 or vocabulary.doc_freq(words[0]) <= most:
            yield vocabulary.phrase_clause(words)
        elif vocabulary.fields.have_title:
            in_titles += [Term(Field.TITLE, stem) for stem in vocabulary.stems(words[0])]
    counts = vocabulary.term_doc_freqs(in_titles)
    yield from (term for term, count in zip(in_titles, counts, strict=True) if count <= most)
