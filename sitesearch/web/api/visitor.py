"""Serving one visitor's request from a collection, and recording it in the analytics."""

import re

from starlette.exceptions import HTTPException
from starlette.requests import Request

from sitesearch.catalog.access import installation
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import IndexQuery, Term
from sitesearch.model.access import Visitor
from sitesearch.model.query import BadRequest, CloudAnswer, SearchAnswer, SearchRequest
from sitesearch.search.access import VisibleIndex
from sitesearch.search.tokens import BadToken, read_token
from sitesearch.web.server.rate_limit import client_of
from sitesearch.web.service import service_of

_PAGE_ID = re.compile("[0-9a-f]{40}")


class VisitorRequest:
    """Searches the collection that a visitor's key opens, for both our API and Swiftype's.

    The constructor and the methods block, so routes call them through `Service.run_limited`.
    """

    def __init__(self, request: Request, key: str, token: str) -> None:
        """The key opens the public pages. A signed token adds the pages of its groups."""
        self._service = service_of(request)
        self._collection = self._service.collection_for_key(key)
        self._visitor = self._holder_of(token) if token else Visitor()
        self._searcher = self._service.searcher(self._collection.name)
        self._visitor_id = hash((client_of(request), request.headers.get("user-agent")))

    def search(
        self,
        request: SearchRequest,
        *,
        suggest: bool,
        track: bool = True,
        once: bool = False,
        submitted: bool = False,
    ) -> SearchAnswer:
        """Search or suggest. With `track`, a first page of results is recorded in the analytics.

        With `once`, it is not if this visitor has searched for the same lately. With `submitted`,
        suggestions count as a search, because they are shown as full results.
        """
        find = self._searcher.suggest if suggest else self._searcher.search
        answer = find(request, self._collection.tuning, self._visitor)
        if track and request.page == 1:
            self._service.analytics.record_search(
                self._collection.name,
                self._visitor_id,
                request.q,
                found=answer.total > 0,
                submitted=submitted or not suggest,
                once=once,
            )
        return answer

    def cloud(self, request: SearchRequest) -> CloudAnswer:
        """The words and phrases that best characterise the matching pages."""
        return self._searcher.cloud(request, self._collection.tuning, self._visitor)

    def click(self, q: str, page_id: str, *, suggested: bool) -> None:
        """Record a click on a hit.

        The page's URL comes from the index, so that nobody can plant one in the owner's console.
        """
        if not _PAGE_ID.fullmatch(page_id):
            raise BadRequest("The click names no result. Send the id that the result came with.")
        index_query = IndexQuery(clause=Term(Field.ID, page_id), limit=1)
        for _, document in (
            VisibleIndex(self._searcher.index, self._visitor).search(index_query).hits
        ):
            self._service.analytics.record_click(
                self._collection.name, self._visitor_id, q, document.url, suggested=suggested
            )

    def _holder_of(self, token: str) -> Visitor:
        secret = installation.signing_secret(self._service.catalog, self._collection.name)
        try:
            return read_token(secret, token)
        except BadToken as error:
            raise HTTPException(401, str(error)) from None
