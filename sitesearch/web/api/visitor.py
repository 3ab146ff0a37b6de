"""One visitor's request: what it asks of a collection, and what analytics learn from it."""

import re

from starlette.requests import Request

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Selection, Term
from sitesearch.model.query import BadRequest, CloudAnswer, SearchAnswer, SearchRequest
from sitesearch.web.server.rate_limit import client_of
from sitesearch.web.service import service_of

_PAGE_ID = re.compile("[0-9a-f]{40}")


class Visitor:
    """Its methods block, so routes call them through `Service.admit`."""

    def __init__(self, request: Request, key: str) -> None:
        self._service = service_of(request)
        self._collection = self._service.collection(key)
        self._searcher = self._service.searcher(self._collection.name)
        self._mark = hash((client_of(request), request.headers.get("user-agent")))

    def search(self, asked: SearchRequest, *, suggest: bool, track: bool = True) -> SearchAnswer:
        find = self._searcher.suggest if suggest else self._searcher.search
        answer = find(asked, self._collection.tuning)
        if track and asked.page == 1:
            self._service.analytics.searched(
                self._collection.name,
                self._mark,
                asked.q,
                found=answer.total > 0,
                submitted=not suggest,
            )
        return answer

    def cloud(self, asked: SearchRequest) -> CloudAnswer:
        return self._searcher.cloud(asked, self._collection.tuning)

    def click(self, q: str, page_id: str, *, suggested: bool) -> None:
        """The URL comes from the index, so that nobody can plant one in the owner's console."""
        if not _PAGE_ID.fullmatch(page_id):
            raise BadRequest("The click names no result. Send the id that the result came with.")
        selection = Selection(clause=Term(Field.ID, page_id), limit=1)
        for _, document in self._searcher.index.select(selection).hits:
            self._service.analytics.clicked(
                self._collection.name, self._mark, q, document.url, suggested=suggested
            )
