"""Deduplication: which page stands for others in the index, by canonical links and equal text.

The result depends only on the set of pages, never on the order in which they were fetched.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from sitesearch.model.access import Audience, covers
from sitesearch.model.verdict import INDEXED, Action, Reason, Verdict
from sitesearch.policy.access import AccessRules
from sitesearch.policy.scope import Scope
from sitesearch.policy.versions import path_versions

# When this many pages with different text name one canonical page, the link is taken to be an error
# in the site's template. Variants of that page's own path, such as ?colour=red, are likelier to
# mean it, so it takes more of them.
TEMPLATE_ERROR_PATHS, TEMPLATE_ERROR_VARIANTS = 3, 5


class DedupCandidate(Struct, frozen=True, gc=False):
    """The fields of a page record that deduplication needs."""

    url: str
    reason: Reason
    target: str
    eligible: bool
    imported: bool
    fingerprint: str
    canonical: str
    canonical_fault: str
    title: str = ""
    language: str = ""
    version: str = ""
    translation_key: str = ""
    groups: str = ""
    private_reason: str = ""


class Deduplication:
    """Works out which of a site's eligible pages are indexed, and which are duplicates.

    Canonical links are followed first. Of the remaining pages, those with the same fingerprint are
    duplicates, and the one with the shortest URL is their original. Pages of different languages or
    versions are never folded, and no page gives way to one that some of its readers may not
    read.
    """

    def __init__(self, pages: Iterable[DedupCandidate], rules: AccessRules) -> None:
        self.pages = {page.url: page for page in pages}
        self.faults: dict[str, str] = {}  # for each URL whose canonical link is ignored, the cause
        self._scope = Scope(rules.site.url)
        audiences = ((url, rules.of(page).audience) for url, page in self.pages.items())
        self._audiences = {url: audience for url, audience in audiences if audience}
        self.versions = path_versions(
            {url: page for url, page in self.pages.items() if page.eligible and not page.imported}
        )
        links = self._without_template_errors(self._valid_links())
        # A translation that names its original as canonical is still wanted by its own readers.
        self.translated_from = {
            url: target for url, target in links.items() if self._differ_in_language(url, target)
        }
        self._canonicals = self._resolve_chains(
            {url: target for url, target in links.items() if url not in self.translated_from}
        )
        self._originals = self._choose_originals()

    def verdict(self, url: str) -> Verdict:
        """Return the verdict on an eligible page: indexed, canonical or duplicate."""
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
        """Return the URL of the page that stands for `url` in search results."""
        url = self._after_redirects(url)
        url = self._canonicals.get(url, url)
        return self._originals.get(url, url)

    def indexed_pages(self) -> Iterator[DedupCandidate]:
        """Yield the eligible pages for which no other stands."""
        for url, page in self.pages.items():
            if page.eligible and url not in self._canonicals and url not in self._originals:
                yield page

    def audience(self, url: str) -> Audience:
        return self._audiences.get(url, "")

    def version_names(self, page: DedupCandidate) -> tuple[str, ...]:
        """Return the name of the page's version in its path, and then those that it declares."""
        in_path = version.name if (version := self.versions.get(page.url)) else ""
        names = map(str.strip, (in_path, *page.version.split(",")))
        return tuple(dict.fromkeys(filter(None, names)))

    def _differ_in_language(self, *urls: str) -> bool:
        return len({self.pages[url].language for url in urls} - {""}) > 1

    def _are_versions(self, url: str, other: str) -> bool:
        first, second = self.versions.get(url), self.versions.get(other)
        return bool(first and second and first.key == second.key)

    def _after_redirects(self, url: str) -> str:
        visited = set()
        while (page := self.pages.get(url)) and page.reason is Reason.REDIRECT and page.target:
            if url in visited:
                break
            visited.add(url)
            url = page.target
        return url

    def _valid_links(self) -> dict[str, str]:
        """Map each page to its canonical link's target, if that is another eligible page."""
        links = {}
        for page in self.pages.values():
            if not page.eligible or not page.canonical:
                continue
            url = self._after_redirects(page.canonical)
            target = self.pages.get(url)
            # Many manuals name the current version as canonical in all the others.
            if url == page.url or self._are_versions(page.url, url):
                continue
            if not self._scope.contains(url):
                self.faults[page.url] = "is off the site"
            elif target is None:
                self.faults[page.url] = "has not been crawled"
            elif not target.eligible:
                self.faults[page.url] = f"is not indexed ({target.reason})"
            elif not covers(self.audience(url), self.audience(page.url)):
                self.faults[page.url] = "is private, and this page has other readers"
            else:
                links[page.url] = url
        return links

    def _without_template_errors(self, links: dict[str, str]) -> dict[str, str]:
        """Drop the canonical links that come from a template which names one page everywhere."""
        differing: defaultdict[str, list[DedupCandidate]] = defaultdict(list)
        for url, target in links.items():
            if self.pages[url].fingerprint != self.pages[target].fingerprint:
                differing[target].append(self.pages[url])
        homes = {self._after_redirects(url) for url in (self._scope.root, *self._scope.starts)}
        for target, pages in differing.items():
            path = target.partition("?")[0]
            texts = {page.fingerprint for page in pages}
            elsewhere = {page.fingerprint for page in pages if page.url.partition("?")[0] != path}
            if target in homes or self._scope.is_home(target):
                fault = "is the home page, which has other text"
            elif len(elsewhere) >= TEMPLATE_ERROR_PATHS or len(texts) >= TEMPLATE_ERROR_VARIANTS:
                fault = "is named by many pages with different text"
            else:
                continue
            self.faults |= dict.fromkeys((page.url for page in pages), fault)
        return {url: target for url, target in links.items() if url not in self.faults}

    def _resolve_chains(self, links: dict[str, str]) -> dict[str, str]:
        """Map each page to the end of its chain of canonical links, unless it is on a loop."""
        ends: dict[str, str] = {}
        for url in links:
            walked: dict[str, None] = {}
            while url in links and url not in ends and url not in walked:
                walked[url] = None
                url = links[url]
            path = list(walked)
            if url in walked:
                for member in path[path.index(url) :]:
                    ends[member] = member
                    self.faults[member] = "leads back to this page in a loop"
            for member in path:
                ends.setdefault(member, ends.get(url, url))
        return {url: end for url, end in ends.items() if url != end}

    def _choose_originals(self) -> dict[str, str]:
        """Map each duplicate to the page with the same fingerprint that is indexed in its place."""
        first: dict[tuple[object, ...], str] = {}
        originals = {}
        copies = Counter(page.fingerprint for page in self.pages.values())
        pages = (p for p in self.pages.values() if copies[p.fingerprint] > 1 and p.eligible)
        crawled = [page for page in pages if not page.imported and page.url not in self._canonicals]
        crawled.sort(key=_precedence)
        for page in sorted(crawled, key=lambda page: page.url in self._audiences):  # public first
            version = self.versions.get(page.url)
            same = page.fingerprint, page.language, page.version, version.name if version else ""
            own = *same, self.audience(page.url)
            if (original := first.get((*same, "")) or first.setdefault(own, page.url)) != page.url:
                originals[page.url] = original
        return originals


def _precedence(page: DedupCandidate) -> tuple[int, bool, str]:
    """The sort key that puts the shortest URL first, and https before its http twin."""
    return len(page.url.partition(":")[2]), page.url.startswith("http:"), page.url
