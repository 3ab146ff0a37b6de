"""What one agent may read."""

from dataclasses import dataclass

from sitesearch.model.access import Visitor
from sitesearch.model.collection import Tuning
from sitesearch.search.access import VisibleIndex
from sitesearch.search.searcher import Searcher


@dataclass(frozen=True)
class Reader:
    """A collection as one visitor sees it. An agent is always a visitor, and never the owner."""

    searcher: Searcher
    tuning: Tuning
    visitor: Visitor

    @property
    def index(self) -> VisibleIndex:
        return VisibleIndex(self.searcher.index, self.visitor)
