"""Decide how the pages that are near a query in meaning join and change its results."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from sitesearch.embeddings.interface import NearestPages, NearPage
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Clause, ConstantScore, Term
from sitesearch.search import lexicon
from sitesearch.search.analysed_query import AnalysedQuery

# The score for each unit of similarity above that of the pages which are not near. Keyword signals
# for an exact name add up to more than this gives, so such a query stays decided by its words.
MEANING_WEIGHT = 6.0
NEAR_PAGES = 50
_UNRELATED_SIMILARITY = 0.1
# How many pages can be listed for their meaning alone, and how far below the nearest they can be.
_MAX_LISTED, _MAX_GAP = 10, 0.2
_OTHER_LANGUAGE_MARGIN = 1  # on the Zipf scale, so ten times as likely

_threads = ThreadPoolExecutor(16, "meaning")


def find_near_pages(
    query: AnalysedQuery, index: NearestPages | None
) -> Callable[[], list[NearPage]]:
    """Start looking for the pages nearest to the query, while the caller goes on with its words.

    The returned function waits for them. It gives the nearest first, or none at all.
    """
    is_all_quoted = len(query.parsed.quoted) == len(query.words)
    if not index or is_all_quoted or not (model := index.usable_model()):
        return list
    if model.languages and not _is_in_languages(query, model.languages):
        return list
    return _threads.submit(index.nearest, query.parsed.plain_text, NEAR_PAGES).result


def listed_ids(near: Sequence[NearPage]) -> list[str]:
    """Return the ids of the pages that are near enough to be results with none of the words."""
    close = (page for page in near if page.similarity >= near[0].similarity - _MAX_GAP)
    return [page.id for page in close if page.is_related][:_MAX_LISTED]


def meaning_signals(query: AnalysedQuery, near: Sequence[NearPage]) -> tuple[Clause, ...]:
    """Return a clause for each near page, which adds to its score.

    The score falls to nothing at the last of them, so that it makes no step where the list ends.
    """
    floor = max(_UNRELATED_SIMILARITY, near[-1].similarity if len(near) == NEAR_PAGES else 0)
    scale = MEANING_WEIGHT * query.weight(query.required_words)
    return tuple(
        ConstantScore(Term(Field.ID, page.id), scale * (page.similarity - floor))
        for page in near
        if page.similarity > floor
    )


def _is_in_languages(query: AnalysedQuery, languages: Sequence[str]) -> bool:
    """Tell whether the query is in one of a model's languages.

    It needs a real word of them, and must not be far likelier in another language of the
    collection. Many words, such as "hotel", belong to several.
    """

    def likelihood(language: str) -> float:
        share = query.vocabulary.languages.get(language, 1)
        return math.log10(share) + sum(lexicon.zipf(word, {language: 1}) for word in query.words)

    content = [word for word in query.parsed.words if word.text not in query.stop_words]
    others = (language for language in query.vocabulary.languages if language not in languages)
    own = max(map(likelihood, languages))
    if any(likelihood(other) > own + _OTHER_LANGUAGE_MARGIN for other in others):
        return False
    return not all(map(lexicon.has_word_list, languages)) or any(
        lexicon.is_common_word(word.text, languages) or lexicon.lemmas(word.typed, languages)
        for word in content
    )
