"""Answer search, suggestion and word cloud requests, on either engine."""

from msgspec import structs

from sitesearch.embeddings.interface import NearestPages, SemanticIndex
from sitesearch.index.interface import Index, IndexReader
from sitesearch.index.tokenizer import DEFAULT_LANGUAGE, stemmer_name
from sitesearch.model.access import Visitor
from sitesearch.model.collection import Tuning
from sitesearch.model.explanation import ExplainedAnswer
from sitesearch.model.query import CloudAnswer, SearchAnswer, SearchRequest
from sitesearch.search import cloud
from sitesearch.search.access import VisibleIndex, VisibleMeaning
from sitesearch.search.answers import build_answer
from sitesearch.search.best_passages import PassageAnswer, passage_answer
from sitesearch.search.execution import SearchExecution
from sitesearch.search.explanation.explainer import explained_answer
from sitesearch.search.explanation.recording import RecordingIndex
from sitesearch.search.searched_fields import ALL_FIELDS, SearchedFields
from sitesearch.search.vocabulary import Vocabulary


class Searcher:
    """Answers requests from one collection's index, and by meaning if it has a `semantic_index`.

    Threads may share an instance for any length of time, since it always reads the current index.
    With no `visitor`, a request is the owner's, and sees every page.
    """

    def __init__(self, index: Index, semantic_index: SemanticIndex | None = None) -> None:
        self.index, self.semantic_index = index, semantic_index
        self._stemmers = frozenset([stemmer_name(DEFAULT_LANGUAGE)])

    def search(
        self, request: SearchRequest, tuning: Tuning, visitor: Visitor | None = None
    ) -> SearchAnswer:
        """Answer a complete query."""
        search = self._new_search(request, tuning, visitor)
        return build_answer(search, search.full_query_results())

    def explain(self, request: SearchRequest, tuning: Tuning) -> ExplainedAnswer:
        """Answer the owner's complete query, and say why each hit ranks where it does."""
        recording = RecordingIndex(self.index)
        search = self._new_search(request, tuning, None, reader=recording)
        return explained_answer(search, recording, self.index)

    def suggest(
        self, request: SearchRequest, tuning: Tuning, visitor: Visitor | None = None
    ) -> SearchAnswer:
        """Answer a query whose last word is still being typed."""
        search = self._new_search(request, tuning, visitor)
        return build_answer(search, search.prefix_results())

    def passages(
        self, request: SearchRequest, tuning: Tuning, visitor: Visitor | None, size: int
    ) -> PassageAnswer:
        """Answer a complete query with each page's best passages, of at most `size` bytes each."""
        search = self._new_search(request, tuning, visitor)
        return passage_answer(search, search.full_query_results(), size)

    def cloud(
        self, request: SearchRequest, tuning: Tuning, visitor: Visitor | None = None
    ) -> CloudAnswer:
        """Return the word cloud of the query's top results, or of a sample if it is empty.

        Its terms are added to the query, so they come from pages that have every word, if any do.
        """
        sample = structs.replace(request, limit=cloud.TOP_PAGES, page=1, facets=(), sort=None)
        search = self._new_search(sample, structs.replace(tuning, pins={}), visitor, strict=True)
        if not request.q.strip():
            results = search.sample_results()
        else:
            results = search.prefix_results() if request.prefix else search.full_query_results()
        documents, query = [document for _, document in results.hits], search.query
        return CloudAnswer(cloud.top_terms(documents, query.words, query.vocabulary, request.limit))

    def _new_search(
        self,
        request: SearchRequest,
        tuning: Tuning,
        visitor: Visitor | None,
        strict: bool = False,
        reader: IndexReader | None = None,
    ) -> SearchExecution:
        index = reader or self.index
        meaning: NearestPages | None = self.semantic_index
        if visitor:
            index = VisibleIndex(self.index, visitor)
            meaning = self.semantic_index and VisibleMeaning(self.semantic_index, index, visitor)
        if request.weights:
            tuning = structs.replace(tuning, weights=tuning.weights | dict(request.weights))
        fields = SearchedFields(request.searched_fields)
        if not (fields.are_all or fields.are_in(index)):
            fields = ALL_FIELDS  # a front end may know the body by another name, such as "content"
        if not fields.are_all:
            meaning = None  # a page's meaning is that of its whole text
        vocabulary = Vocabulary(index, self._stemmers, fields)
        search = SearchExecution(request, tuning, vocabulary, meaning, strict=strict)
        self._stemmers = vocabulary.stemmers
        return search
