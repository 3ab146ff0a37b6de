"""The exceptions by which a request or an item ends early."""

from scrapy.exceptions import DropItem, IgnoreRequest

from sitesearch.model.verdict import Verdict


class RequestRejected(IgnoreRequest):
    """A request ended without a usable response. `verdict` says why.

    `transient` is true where another try could succeed, as after a timeout.
    """

    def __init__(self, verdict: Verdict, *, transient: bool = False) -> None:
        super().__init__(verdict.evidence)
        self.verdict, self.transient = verdict, transient


class RequestCancelled(IgnoreRequest):
    """A request was given up because the run is stopping. That says nothing about its page."""


class PageRejected(DropItem):
    """One of sitesearch's own pipelines will not index a page. `verdict` says why."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.evidence)
        self.verdict = verdict


class InvalidItem(ValueError):
    """A user's component has left an item in a state in which it cannot be indexed."""
