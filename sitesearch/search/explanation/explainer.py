"""Explain each hit of a search that has run on a `RecordingIndex`."""

from collections import defaultdict

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Clause, ConstantScore, DisMax, IndexQuery, Term
from sitesearch.index.interface import Index, Results
from sitesearch.index.priors import prior_factors
from sitesearch.model.document import Document, page_id
from sitesearch.model.explanation import ExplainedAnswer, HitExplanation, Signal
from sitesearch.search.analysed_query import AnalysedQuery
from sitesearch.search.answers import build_answer
from sitesearch.search.execution import SearchExecution
from sitesearch.search.explanation.recording import RecordingIndex
from sitesearch.search.explanation.score_parts import Parts, score_parts
from sitesearch.search.explanation.signal_names import SignalNames
from sitesearch.search.meaning import meaning_signals
from sitesearch.search.tuning import BoostPrefix, by_precedence


def explained_answer(
    search: SearchExecution, recording: RecordingIndex, index: Index
) -> ExplainedAnswer:
    """Run the search, which reads `index` through `recording`, and explain its hits."""
    results = search.full_query_results()
    if not recording.ranked:
        return ExplainedAnswer(build_answer(search, results), [], "")
    index_query, unordered = recording.ranked
    documents = {page_id(document.url): document for _, document in results.hits}
    if sort := search.request.sort:
        note = f"Placed by its {sort.field}, so it has no score."
        explanations = [HitExplanation(page.url, [], {}, [note]) for page in documents.values()]
    else:
        parts = _parts(search, recording, index, index_query, list(documents))
        notes = _notes(search, index, results, unordered)
        names = SignalNames(search.query)
        explanations = [
            HitExplanation(page.url, [], {}, notes[id][:1])
            if id in search.selection.pins
            else HitExplanation(
                page.url, _signals(parts.get(id, []), names), _factors(search, page), notes[id]
            )
            for id, page in documents.items()
        ]
    answer = build_answer(search, results)
    return ExplainedAnswer(answer, explanations, index.describe(index_query))


def _parts(
    search: SearchExecution,
    recording: RecordingIndex,
    index: Index,
    index_query: IndexQuery,
    ids: list[str],
) -> dict[str, Parts]:
    """Return the parts of each page's score.

    A partial match is in the query as its id and a finished score. That is split up by the clause
    which gave it.
    """
    parts = score_parts(index, index_query.clause, ids)
    for_meaning = meaning_signals(search.query, search.near)
    finished = {
        id: (leaf, score)
        for id, own in parts.items()
        for leaf, score in own
        if score and leaf == ConstantScore(Term(Field.ID, id), score) and leaf not in for_meaning
    }
    for id, own in score_parts(index, recording.partial_clause, finished).items():
        parts[id].remove(finished[id])
        parts[id] += own
    return parts


def _signals(parts: Parts, names: SignalNames) -> list[Signal]:
    scores: dict[tuple[str, str], float] = defaultdict(float)
    for leaf, score in parts:
        if score:
            scores[names.of(leaf)] += score
    signals = (Signal(name, words, round(score, 4)) for (name, words), score in scores.items())
    return sorted(signals, key=lambda signal: -signal.score)


def _factors(search: SearchExecution, document: Document) -> dict[str, float]:
    factors = prior_factors(document)
    boosts = {BoostPrefix.parse(text): (text, f) for text, f in search.query.tuning.boosts.items()}
    for prefix in by_precedence(boosts):
        if prefix.covers(document.url):
            text, factor = boosts[prefix]
            factors[f"the boost for {text}"] = factor
            break
    return {reason: round(factor, 4) for reason, factor in factors.items() if factor != 1}


def _notes(
    search: SearchExecution, index: Index, results: Results, unordered: Results
) -> dict[str, list[str]]:
    """Return each hit's notes, a pin's first. `unordered` is the engine's own list."""
    query, pins = search.query, search.selection.pins
    own_scores = {document.url: score for score, document in unordered.hits}
    ids = [page_id(document.url) for _, document in results.hits]
    having = {
        word: score_parts(index, _in_any_form(query, word), ids)
        for word in dict.fromkeys(query.words)
        if word != search.prefix and word not in query.stop_words
    }
    notes: dict[str, list[str]] = defaultdict(list)
    for id, (score, document) in zip(ids, results.hits, strict=True):
        if id in pins:
            notes[id].append(f"Pinned for this query, as number {pins.index(id) + 1}.")
        if missing := [word for word, pages in having.items() if id not in pages]:
            notes[id].append(f"It lacks: {', '.join(missing)}.")
        if own_scores.get(document.url, score) != score:
            notes[id].append("It is one of a series, whose editions change places by their dates.")
    return notes


def _in_any_form(query: AnalysedQuery, word: str) -> Clause:
    """Match the pages that have the word, or a synonym or another spelling in its place."""
    others = [
        words
        for synonym in query.synonyms
        if word in (query.words[at] for at in synonym.positions)
        for words in (*synonym.alternatives, synonym.parts)
        if words
    ]
    return DisMax(tuple(map(query.vocabulary.all_words_clause, [(word,), *others])))
