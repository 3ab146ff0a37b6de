"""Which pages fold into others, by their canonical links and as duplicates.

The result depends only on the set of pages, never on the order in which they were fetched.
"""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from sitesearch.model.verdict import INDEXED, Action, Reason, Verdict
from sitesearch.policy.scope import Scope

# How many pages with different text may name one page before their template is taken to be wrong.
# Variants of the page's own path, such as ?colour=red, are likelier to mean it.
MANY_PATHS, MANY_VARIANTS = 3, 5


class DedupCandidate(Struct, frozen=True, gc=False):
    """As much of a catalog row as folding needs."""

    url: str
    reason: Reason
    target: str
    eligible: bool
    imported: bool
    fingerprint: str
    canonical: str
    canonical_fault: str


class Deduplication:
    def __init__(self, pages: Iterable[DedupCandidate], scope: Scope) -> None:
        self.pages = {page.url: page for page in pages}
        self.faults: dict[str, str] = {}  # why a page's canonical link is ignored
        self._scope = scope
        self._canonicals = self._follow(self._believable(self._hints()))
        self._originals = self._choose_originals()

    def verdict(self, url: str) -> Verdict:
        """The verdict on an eligible page."""
        if canonical := self._canonicals.get(url):
            evidence = f"Its canonical link names {self.pages[url].canonical}"
            result = self.result_for(canonical)
            if result != self.pages[url].canonical:
                evidence += f", which is indexed as {result}"
            return Verdict(Action.REMOVE, Reason.CANONICAL, f"{evidence}.", result)
        if original := self._originals.get(url):
            evidence = f"It has the same title and text as {original}."
            return Verdict(Action.REMOVE, Reason.DUPLICATE, evidence, original)
        return INDEXED

    def result_for(self, url: str) -> str:
        """The page that stands for this address in search results."""
        url = self._after_redirects(url)
        url = self._canonicals.get(url, url)
        return self._originals.get(url, url)

    def _after_redirects(self, url: str) -> str:
        passed = set()
        while (page := self.pages.get(url)) and page.reason is Reason.REDIRECT and page.target:
            if url in passed:
                break
            passed.add(url)
            url = page.target
        return url

    def _hints(self) -> dict[str, str]:
        """The canonical links that lead to another eligible page."""
        hints = {}
        for page in self.pages.values():
            if not page.eligible or not page.canonical:
                continue
            url = self._after_redirects(page.canonical)
            target = self.pages.get(url)
            if url == page.url:
                continue
            if not self._scope.contains(url):
                self.faults[page.url] = "is off the site"
            elif target is None:
                self.faults[page.url] = "has not been crawled"
            elif not target.eligible:
                self.faults[page.url] = f"is not indexed ({target.reason})"
            else:
                hints[page.url] = url
        return hints

    def _believable(self, hints: dict[str, str]) -> dict[str, str]:
        """Without the hints that come from a template which names one page everywhere."""
        differing: defaultdict[str, list[DedupCandidate]] = defaultdict(list)
        for url, target in hints.items():
            if self.pages[url].fingerprint != self.pages[target].fingerprint:
                differing[target].append(self.pages[url])
        homes = {self._after_redirects(url) for url in (self._scope.root, *self._scope.starts)}
        for target, pages in differing.items():
            path = target.partition("?")[0]
            texts = {page.fingerprint for page in pages}
            elsewhere = {page.fingerprint for page in pages if page.url.partition("?")[0] != path}
            if target in homes or self._scope.is_home(target):
                fault = "is the home page, which has other text"
            elif len(elsewhere) >= MANY_PATHS or len(texts) >= MANY_VARIANTS:
                fault = "is named by many pages with different text"
            else:
                continue
            self.faults |= dict.fromkeys((page.url for page in pages), fault)
        return {url: target for url, target in hints.items() if url not in self.faults}

    def _follow(self, hints: dict[str, str]) -> dict[str, str]:
        """Where each page's chain of hints ends. Pages on a loop stay as they are."""
        ends: dict[str, str] = {}
        for url in hints:
            walked: dict[str, None] = {}
            while url in hints and url not in ends and url not in walked:
                walked[url] = None
                url = hints[url]
            path = list(walked)
            if url in walked:
                for member in path[path.index(url) :]:
                    ends[member] = member
                    self.faults[member] = "leads back to this page in a loop"
            for member in path:
                ends.setdefault(member, ends.get(url, url))
        return {url: end for url, end in ends.items() if url != end}

    def _choose_originals(self) -> dict[str, str]:
        first: dict[str, str] = {}
        originals = {}
        pages = (p for p in self.pages.values() if p.eligible and p.url not in self._canonicals)
        for page in sorted((page for page in pages if not page.imported), key=_precedence):
            if (original := first.setdefault(page.fingerprint, page.url)) != page.url:
                originals[page.url] = original
        return originals


def _precedence(page: DedupCandidate) -> tuple[int, bool, str]:
    """The shortest address comes first, and https before its http twin."""
    return len(page.url.partition(":")[2]), page.url.startswith("http:"), page.url
