"""What one agent may read."""

from dataclasses import dataclass

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.urls import aliases, documents
from sitesearch.model.access import Visitor
from sitesearch.model.collection import Collection
from sitesearch.model.document import Document
from sitesearch.model.page import Block
from sitesearch.search.access import VisibleIndex
from sitesearch.search.page_lookup import find_page, possible_urls
from sitesearch.search.searcher import Searcher

_MAX_REDIRECTS = 5


@dataclass(frozen=True)
class Reader:
    """A collection as one visitor sees it. An agent is always a visitor, and never the owner."""

    catalog: Catalog
    collection: Collection
    searcher: Searcher
    visitor: Visitor

    @property
    def index(self) -> VisibleIndex:
        return VisibleIndex(self.searcher.index, self.visitor)

    def page_at(self, url: str) -> Document | None:
        """Return the indexed page at this address, however that is spelled."""
        return find_page(self.index, possible_urls(self.index, url))

    def stored_blocks(self, document: Document) -> tuple[Block, ...]:
        """Return the blocks that the catalog has for a document that this visitor may read."""
        with self.catalog.read() as connection:
            page = documents.stored_page(connection, self.collection.name, document.url)
        return page.blocks if page else ()

    def page_in_place_of(self, url: str) -> Document | None:
        """Return the indexed page that this address redirects to, or that it is a copy of."""
        if self.visitor.filters:  # they can judge only what is in the index
            return None
        for _ in range(_MAX_REDIRECTS):
            urls, name = possible_urls(self.index, url), self.collection.name
            with self.catalog.read() as connection:
                url = aliases.target_of(connection, name, urls, self.visitor.groups) or ""
            if not url:
                break
            if document := self.page_at(url):
                return document
        return None
