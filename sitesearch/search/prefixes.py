"""Build the clauses that match a query whose last word is unfinished."""

from collections.abc import Iterable, Iterator

from sitesearch.index.analysis import Field, NameKind, name_term
from sitesearch.index.clauses import (
    Bool,
    Boost,
    Clause,
    ConstantScore,
    DisMax,
    Prefix,
    Term,
    dis_max,
)
from sitesearch.index.tokenizer import is_unspaced
from sitesearch.search.analysed_query import AnalysedQuery
from sitesearch.search.ranking import MAX_STOP_WORD_DOC_FREQ, Ranking

MIN_PREFIX_LENGTH = 3
# The last word starts a word of the field.
PREFIX_WEIGHTS = {Field.LABEL_WORDS: 1.5, Field.TITLE_WORDS: 6.0}
# The query starts one of the page's names.
NAME_PREFIX_WEIGHTS = {NameKind.TITLE: 2.0, NameKind.DEFINED_TERM: 1.2, NameKind.LINK: 1.2}


def match_title_prefix(ranking: Ranking) -> Clause:
    """Match a query of one or two letters as a prefix of title words only.

    So short a prefix starts some word on nearly every page.
    """
    (prefix,), score = ranking.query.words, PREFIX_WEIGHTS[Field.TITLE_WORDS]
    whole = ConstantScore(Term(Field.TITLE_WORDS, prefix), score)
    # The stems of a word without spaces are the same in the other script of its language.
    stems = ranking.query.vocabulary.stems(prefix) if is_unspaced(prefix) else []
    starts: list[Clause] = [Term(Field.TITLE, stem) for stem in stems]
    starts.append(Prefix(Field.TITLE_WORDS, prefix))
    return Bool(
        must=(ConstantScore(dis_max(starts), score),),
        should=(whole, *_name_signals(ranking.query, [NameKind.TITLE])),
    )


def match_prefix(ranking: Ranking) -> Clause:
    """Match with the last word as a prefix, and also score it as a whole word."""
    query, vocabulary = ranking.query, ranking.query.vocabulary
    last, start = query.words[-1], len(query.words) - 1
    run = next((run for run in query.parsed.punctuated if start in run.positions), None)
    if run and run.version:
        last, start = run.version, run.positions[0]
    as_prefix = _as_prefix(ranking, last, start)
    if run and run.joined:  # "978-1-234" is also the start of "9781234567897"
        as_prefix = DisMax((as_prefix, _as_prefix(ranking, run.joined, run.positions[0])))
    if len(last) < MIN_PREFIX_LENGTH or not (count := vocabulary.doc_freq(last)):
        return as_prefix
    # "tab" is rare as a whole word, but its high IDF must not make it outrank "table". So its
    # whole-word score is scaled by its share of the pages that match the prefix.
    anywhere = ConstantScore(Prefix(Field.WORDS, last), 1)
    share = min(count / max(vocabulary.count_matches(anywhere), 1), 1)
    as_word = Bool(must=ranking.required(), should=ranking.optional())
    return Bool(should=(as_prefix, Boost(as_word, share)))


def _as_prefix(ranking: Ranking, prefix: str, position: int) -> Clause:
    """Match the query's words before `position`, and a word that starts with `prefix`."""
    query, vocabulary = ranking.query, ranking.query.vocabulary
    clauses = ranking.required(end=position)
    anywhere = vocabulary.fields.with_prefix(Prefix(Field.WORDS, prefix), prefix)
    if is_unspaced(prefix):
        anywhere = DisMax((anywhere, vocabulary.word_clause(prefix)))
        is_optional = prefix not in query.required_words
    else:
        # On a large site, a prefix of one letter is not required: nearly every page has a word
        # that starts with it, and it would expand to thousands of terms.
        is_optional = len(prefix.encode()) == 1 and vocabulary.page_count > MAX_STOP_WORD_DOC_FREQ
    factors = {Field.TITLE_WORDS: query.tuning.weights.get("title", 1)}
    return Bool(
        must=clauses if clauses and is_optional else (*clauses, ConstantScore(anywhere, 1)),
        should=(
            *(
                ConstantScore(Prefix(f, prefix), w * factors.get(f, 1))
                for f, w in PREFIX_WEIGHTS.items()
            ),
            *_name_signals(query, NAME_PREFIX_WEIGHTS),
        ),
    )


def _name_signals(query: AnalysedQuery, kinds: Iterable[NameKind]) -> Iterator[Clause]:
    """Yield the signals for pages with a name that starts with what was typed."""
    *before, last = query.words
    scale = 1 + query.weight(before)
    for stems in query.vocabulary.stemmed_phrases(before)[-1:] if before else [()]:
        for kind in kinds:
            prefix = name_term(kind, [*(before if kind is NameKind.LINK else stems), last])
            yield ConstantScore(Prefix(Field.NAMES, prefix), scale * NAME_PREFIX_WEIGHTS[kind])
