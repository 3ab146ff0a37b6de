"""Let a listing that is a destination, such as a shop's category, win a search for its name.

`index.priors` lowers all of a listing's scores, which puts it under the pages that it quotes.
"""

from sitesearch.index import flags
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Bool, Clause, ConstantScore, Prefix, Term, dis_max
from sitesearch.search.analysed_query import AnalysedQuery

# It lifts the listing above pages that only have the words, but not above one with that very title.
_NAME_WEIGHT = 14.0
_MAX_NAME_WORDS = 5


def listing_signals(query: AnalysedQuery, prefix: str) -> tuple[Clause, ...]:
    """Return the signal for a listing with all the words in its title. `prefix` is unfinished."""
    words = query.required_words
    if not 0 < len(words) <= _MAX_NAME_WORDS:
        return ()

    def in_title(word: str) -> Clause:
        forms: list[Clause] = [Term(Field.TITLE, stem) for stem in query.vocabulary.stems(word)]
        return dis_max([*forms, Prefix(Field.TITLE_WORDS, word)] if word == prefix else forms)

    named = Bool(must=(Term(Field.FLAGS, flags.INDEX_LISTING), *map(in_title, words)))
    return (ConstantScore(named, _NAME_WEIGHT * query.weight(words)),)
