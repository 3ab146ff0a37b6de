"""Build the word cloud: the words and phrases that best characterise a set of pages.

`cloud_counts` counts the candidate terms, and this module scores them against the whole collection.
A term's key is its stems, separated by spaces.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sitesearch.index import tokenizer
from sitesearch.index.analysis import Field, clean_labels
from sitesearch.index.clauses import Clause, ConstantScore, DisMax, MatchAll, Prefix
from sitesearch.model.document import Document
from sitesearch.model.query import CloudTerm
from sitesearch.search.cloud_counts import HEADINGS_PER_PAGE, TermCounts
from sitesearch.search.vocabulary import Vocabulary

TOP_PAGES = 100  # how many results the cloud of a query is built from
SAMPLE_PAGES = 300  # about how many pages the cloud of a collection is built from
_TOTAL_CHARACTERS = 75_000  # how much text is read from all the bodies together
_MAX_CHARACTERS_PER_PAGE = 6000
# How far into a body the query is looked for.
_SCANNED_CHARACTERS = 30_000
_MAX_SHARED_LINES = 20
_MAX_CANDIDATES = 200
_MIN_CANDIDATES = 60
_PHRASE_FACTOR = 1.5
_WEAK_SUPPORT_FACTOR = 0.4
_REDUNDANT_FACTOR = 0.15


def sample_clause(pages: int) -> Clause:
    """Return a clause that matches about SAMPLE_PAGES out of that many pages.

    It takes the pages with the lowest ids. Ids are hashes, so the sample is unbiased.
    """
    if pages <= SAMPLE_PAGES:
        return MatchAll()
    digits = math.ceil(math.log(pages / SAMPLE_PAGES, 16)) + 1
    prefixes = range(16**digits * SAMPLE_PAGES // pages)
    return ConstantScore(DisMax(tuple(Prefix(Field.ID, f"{p:0{digits}x}") for p in prefixes)), 1)


def top_terms(
    documents: Sequence[Document], query_words: Sequence[str], vocabulary: Vocabulary, limit: int
) -> list[CloudTerm]:
    """Return the `limit` best terms for the documents, with weights from 1 down.

    `query_words` is empty for the cloud of a whole collection. Otherwise `documents` must be in
    rank order, since higher results count for more.
    """
    counts = _count_terms(documents, query_words, vocabulary)
    query_stems = {stem for word in query_words for stem in vocabulary.stems(word)}
    tokenized = {
        key: tokenizer.tokenize(counts.commonest_spelling(key))
        for key in _candidates(counts, query_stems)
    }
    vocabulary.look_up(word for each in tokenized.values() for word in each)
    scores = {}
    for key, each in tokenized.items():
        pages = min(map(vocabulary.doc_freq, each), default=0)
        if pages and not _is_template(
            counts, key, pages / vocabulary.page_count, vocabulary.page_count
        ):
            specificity = _specificity(pages, vocabulary.page_count, bool(query_words))
            scores[key] = counts.weights[key] * specificity * _support(counts, key)
    for key in _redundant_terms(scores, counts, query_stems):
        scores[key] *= _REDUNDANT_FACTOR
    chosen = sorted(scores, key=lambda key: (-scores[key], key))[:limit]
    return [
        CloudTerm(counts.display_text(key), round(math.sqrt(scores[key] / scores[chosen[0]]), 3))
        for key in chosen
    ]


def _count_terms(
    documents: Sequence[Document], query_words: Sequence[str], vocabulary: Vocabulary
) -> TermCounts:
    """Count the terms in an excerpt of each document, leaving out lines that many repeat."""
    length = min(_TOTAL_CHARACTERS // max(len(documents), 1), _MAX_CHARACTERS_PER_PAGE)
    excerpts = [_excerpt_lines(document, query_words, length) for document in documents]
    line_counts = Counter(line for lines in excerpts for line in lines)
    shared = {line for line, count in line_counts.items() if count > max(3, len(documents) // 40)}
    commonest = sorted(shared, key=lambda line: (-line_counts[line], line))[:_MAX_SHARED_LINES]
    distinctive = (
        _distinctive_lines(commonest, vocabulary)
        if len(documents) < vocabulary.page_count
        else set()
    )
    counts = TermCounts()
    for rank, (document, lines) in enumerate(zip(documents, excerpts, strict=True)):
        # A repeated line that the rest of the site lacks does describe these pages, so it is
        # counted, but only once.
        counts.add(
            document,
            lines - shared | lines & distinctive,
            1 / (1 + rank / 12) if query_words else 1,
        )
        distinctive -= lines
    return counts


def _excerpt_lines(document: Document, query_words: Sequence[str], length: int) -> set[str]:
    """Return the description, the headings, and the body's lines from the query's first match."""
    body = document.body
    at = (
        body[:_SCANNED_CHARACTERS].lower().find(max(query_words, key=len))
        if query_words and len(body) > length
        else 0
    )
    start = body.rfind("\n", 0, max(at, 0)) + 1
    opening = body[start : start + length]
    if start + length < len(body):
        opening = opening.rpartition(" ")[0] or opening
    return clean_labels(
        [document.description, *document.headings[:HEADINGS_PER_PAGE], *opening.split("\n")]
    )


def _distinctive_lines(lines: Iterable[str], vocabulary: Vocabulary) -> set[str]:
    """Return the lines with a word that over a quarter of the collection's pages lack."""
    tokenized = {line: tokenizer.tokenize(line)[:20] for line in lines}
    vocabulary.look_up(word for each in tokenized.values() for word in each)
    most = 0.75 * vocabulary.page_count
    return {
        line for line, each in tokenized.items() if any(vocabulary.doc_freq(w) < most for w in each)
    }


def _candidates(counts: TermCounts, query_stems: set[str]) -> list[str]:
    """Return the keys worth scoring: meta keywords, and terms that several pages share.

    If those are too few, all single words are added. Terms made only of query words are left out.
    """
    keys = counts.keywords | {key for key, pages in counts.pages.items() if len(pages) > 1}
    if len(keys) < _MIN_CANDIDATES:
        keys |= {key for key in counts.pages if " " not in key}
    new = (key for key in keys if not query_stems.issuperset(key.split()))
    return sorted(new, key=lambda key: (-counts.weights[key], key))[:_MAX_CANDIDATES]


def _specificity(pages: int, all_pages: int, for_query: bool) -> float:
    """Return an IDF-like factor for a term that `pages` of the collection's pages have.

    A query's cloud should show what sets its results apart from other pages, so it favours rare
    terms strongly. A collection's cloud should show what its pages share, so it does so less.
    """
    if for_query:
        return min(math.log(all_pages / pages) + 0.25, 3)
    # On a small site the common words are its subject. On a large one, many of them are just common
    # words of the language.
    return math.pow(min(math.log1p(all_pages / pages), 2.5), min(math.log10(all_pages) / 3, 1))


def _support(counts: TermCounts, key: str) -> float:
    """Return a factor for how well the pages attest the term.

    A term on one page may be there by chance, and so may a phrase on two, unless the owner chose it
    as a meta keyword.
    """
    pages, is_phrase = len(counts.pages[key]), " " in key
    if is_phrase and pages > 2:
        return _PHRASE_FACTOR
    if key in counts.keywords:
        return 1 if pages > 1 else 0.7
    if is_phrase or pages == 1:
        return _WEAK_SUPPORT_FACTOR
    return 1 if key in counts.in_labels else 0.7


def _is_template(counts: TermCounts, key: str, share: float, all_pages: int) -> bool:
    """Tell whether a term is on nearly every page, and so belongs to the site's template.

    `share` is the fraction of the collection's pages that have the term's rarest word.
    """
    in_sample = len(counts.pages[key]) / counts.page_count if " " in key else 1
    return all_pages >= 10 and share > 0.8 and in_sample > 0.8


def _redundant_terms(
    scores: Mapping[str, float], counts: TermCounts, query_stems: set[str]
) -> set[str]:
    """Return the terms that add little because they overlap another term.

    Usually that is a part of a phrase, if it is seldom seen outside its phrases. The phrase is the
    redundant one instead if it may be chance, or adds only query words to its part.
    """
    redundant = set()
    inside: dict[str, set[int]] = defaultdict(set)
    for phrase in (key for key in scores if " " in key):
        stems, pages = phrase.split(), counts.pages[phrase]
        for part in {*stems, " ".join(stems[:2]), " ".join(stems[-2:])} - {phrase}:
            if part not in scores:
                continue
            adds_nothing = query_stems.issuperset(set(stems).difference(part.split()))
            if _support(counts, phrase) == _WEAK_SUPPORT_FACTOR or (
                adds_nothing and phrase not in counts.in_labels
            ):
                redundant.add(phrase)
            else:
                inside[part].update(pages)
    return redundant | {
        p for p, pages in inside.items() if len(pages) >= 0.7 * len(counts.pages[p])
    }
