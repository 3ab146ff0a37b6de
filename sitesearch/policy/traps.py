"""Detecting crawler traps: growing paths, calendars and combinations of filters.

A large site with no trap also has thousands of URLs that look alike, so no rule here merely counts
them. Each rule looks for URLs that multiply without leading to anything new.
"""

import re
from collections import Counter, defaultdict

from sitesearch.model import address
from sitesearch.model.site import Site
from sitesearch.model.verdict import Action, Reason, Verdict

MAX_PARTS = 24  # folders in a path, or parameters in a query
# A chain is a series of linked pages that lead to no new URL pattern, and a page usually adds 1 to
# its length. A page that looks like a calendar or repeats another's text adds more. A hub page,
# such as a list of articles, also links to pages of other patterns, and adds less.
LIKELY_TRAP_STEP, HUB_STEP = 10, 0.1
_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|[ey]|ust|t?[eo]m?ber)?"
)
_CALENDAR = re.compile(
    r"(?i)[/?&_-](cal|calendar|kalender|agenda)\b|[?&_-](year|month|week|day|date)="
    rf"|\b(19|2\d)\d\d[/-](\d\d?|{_MONTH})/?$"
)
_VALUE_SEPARATOR = re.compile(r"(?i)[,|+]|%2C|%7C")
_NUMBERED = re.compile(rf"(?i)/(?:[\d._-]|{_MONTH})+(?=/|$)|\d+")


def _url_pattern(url: str) -> int:
    """Hash the path without numbers and months. The pages of a calendar or list share the hash."""
    return hash(_NUMBERED.sub("", address.split(url)[1].partition("?")[0]).rstrip("/"))


class Traps:
    """Detects traps from the URLs and page fingerprints that one run has found so far."""

    def __init__(self, site: Site) -> None:
        self._site = site
        # For each path: the values found in its queries, the number of queries that only combined
        # those anew, the pages that were read with a query, and the duplicates among them.
        self._query_values: defaultdict[str, set[int]] = defaultdict(set)
        self._recombinations: Counter[str] = Counter()
        self._query_pages: Counter[str] = Counter()
        self._query_duplicates: Counter[str] = Counter()
        # Hashes of what the run has found anywhere on the site.
        self._fingerprints: set[int] = set()
        self._patterns: set[int] = set()
        self._folder_fingerprints: set[int] = set()

    def check_length(self, url: str) -> Verdict | None:
        """Return the trap verdict if the URL is longer than max_url_length."""
        if len(url) <= self._site.max_url_length:
            return None
        return _trap(f"The address is longer than max_url_length, {self._site.max_url_length}.")

    def check(self, url: str, chain: float) -> Verdict | None:
        """Return the trap verdict on a link, or None if it may be followed.

        `chain` is the length that `chains` gave the link. Call this only once for each URL, because
        it counts the queries that it is shown.
        """
        path, _, query = address.split(url)[1].partition("?")
        if chain > self._site.max_chain:
            return _trap(
                "It lies far down a chain of pages that lead nowhere new, "
                "as a calendar's do (max_chain)."
            )
        return self._check_path(path) or (self._check_query(path, query) if query else None)

    def record_page(
        self, url: str, chain: float, fingerprint: str, links: list[str]
    ) -> list[tuple[str, float]]:
        """Record a page that was read, and return each of its new links with its chain length.

        `chain` is the length of the chain that led to the page itself.
        """
        rest = address.split(url)[1]
        path, _, query = rest.partition("?")
        is_duplicate = bool(fingerprint) and _seen_before(self._fingerprints, fingerprint)
        if query:
            self._query_pages[path] += 1
            self._query_duplicates[path] += is_duplicate
        if self._duplicates_ancestors(path, fingerprint):
            folder, too_long = url[: url.partition("?")[0].rfind("/") + 1], self._site.max_chain + 1
            return [(link, too_long if link.startswith(folder) else 0) for link in links]
        if not links:
            return []
        own, patterns = _url_pattern(url), {_url_pattern(link) for link in links}
        self._patterns.add(own)
        if not patterns <= self._patterns:  # the page links to a new URL pattern
            self._patterns |= patterns
            chain = 0
        elif _CALENDAR.search(rest) or (is_duplicate and patterns == {own}):
            chain += LIKELY_TRAP_STEP
        else:
            chain += 1 if patterns == {own} else HUB_STEP
        return [(link, chain) for link in links]

    def _duplicates_ancestors(self, path: str, fingerprint: str) -> bool:
        """Record the page, and tell whether two of the folders above it serve the same text.

        A server that answers any path with one page turns that page's relative links into ever new
        paths.
        """
        if not fingerprint:
            return False
        folder = path[: path.rfind("/") + 1]
        self._folder_fingerprints.add(hash((folder, fingerprint)))
        above = (folder[: at + 1] for at, mark in enumerate(folder[:-1]) if mark == "/")
        copies = (hash((ancestor, fingerprint)) in self._folder_fingerprints for ancestor in above)
        return sum(copies) >= 2

    def _check_path(self, path: str) -> Verdict | None:
        limit = self._site.max_path_repeats
        folders = path.strip("/").split("/")
        if len(folders) > max(MAX_PARTS, limit):
            return _trap(f"Its path is {len(folders)} folders deep (max_path_repeats).")
        if len(folders) - len(set(folders)) >= limit:
            name, count = Counter(folders).most_common(1)[0]
            if count > limit:
                return _trap(f'Its path holds "{name}" {count} times (max_path_repeats).')
        return None

    def _check_query(self, path: str, query: str) -> Verdict | None:
        limit = self._site.max_query_variants
        parameters = [part.partition("=") for part in query.split("&")]
        values = [
            hash((name, value))
            for name, _, joined in parameters
            for value in _VALUE_SEPARATOR.split(joined)
        ]
        if len(parameters) > MAX_PARTS:
            return _trap(f"Its query has grown to {len(parameters)} parameters.")
        if self._query_duplicates[path] > max(limit, 0.8 * self._query_pages[path]):
            return _trap(f"Queries on {path} keep giving the same page (max_query_variants).")
        seen = self._query_values[path]
        if not seen.issuperset(values):
            seen.update(values)
            return None
        # Each thread of a forum has a few pages, so the allowance grows with the values seen.
        self._recombinations[path] += 1
        if self._recombinations[path] > limit + 4 * len(seen):
            return _trap(
                f"It is one of very many combinations of filters on {path} (max_query_variants)."
            )
        return None


def _seen_before(seen: set[int], digest: str) -> bool:
    """Add `digest` to the set, and tell whether it was there already."""
    before = len(seen)
    seen.add(hash(digest))
    return len(seen) == before


def _trap(evidence: str) -> Verdict:
    return Verdict(Action.SKIP, Reason.TRAP, evidence)
