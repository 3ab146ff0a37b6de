"""Endless supplies of addresses: growing paths, calendars and combinations of filters.

A large honest site also has thousands of addresses that look alike, so no rule here merely counts
them. Each looks for addresses that breed without leading anywhere new.
"""

import re
from collections import Counter, defaultdict

from sitesearch.model import address
from sitesearch.model.site import Site
from sitesearch.model.verdict import Action, Reason, Verdict

MAX_PARTS = 24  # folders in a path, or parameters in a query
# How much a page lengthens a chain: one that looks like a calendar or repeats another's text, and
# a listing, which also leads to pages of other kinds.
SUSPECT_STEP, LISTING_STEP = 10, 0.1
_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|[ey]|ust|t?[eo]m?ber)?"
)
_CALENDAR = re.compile(
    r"(?i)[/?&_-](cal|calendar|kalender|agenda)\b|[?&_-](year|month|week|day|date)="
    rf"|\b(19|2\d)\d\d[/-](\d\d?|{_MONTH})/?$"
)
_VALUE_SEPARATOR = re.compile(r"(?i)[,|+]|%2C|%7C")
_NUMBERED = re.compile(rf"(?i)/(?:[\d._-]|{_MONTH})+(?=/|$)|\d+")


def _family(url: str) -> int:
    """What the pages of one calendar or one listing have in common."""
    return hash(_NUMBERED.sub("", address.split(url)[1].partition("?")[0]).rstrip("/"))


class Traps:
    """What one run has seen of the site's addresses."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._values: defaultdict[str, set[int]] = defaultdict(set)
        self._recombined: Counter[str] = Counter()
        self._fetched: Counter[str] = Counter()
        self._repeated: Counter[str] = Counter()
        self._texts: set[int] = set()
        self._families: set[int] = set()
        self._copies: set[int] = set()

    def check_length(self, url: str) -> Verdict | None:
        if len(url) <= self._site.max_url_length:
            return None
        return _trap(f"The address is longer than max_url_length, {self._site.max_url_length}.")

    def check(self, url: str, chain: float) -> Verdict | None:
        """Judge a link, once. `chain` counts the steps to it that led to nothing new."""
        path, _, query = address.split(url)[1].partition("?")
        if chain > self._site.max_chain:
            return _trap(
                "It lies far down a chain of pages that lead nowhere new, "
                "as a calendar's do (max_chain)."
            )
        return self._check_path(path) or (self._check_query(path, query) if query else None)

    def chains(
        self, url: str, chain: float, fingerprint: str, links: list[str]
    ) -> list[tuple[str, float]]:
        """Note a page that was read, and give each of its new links its `chain`."""
        rest = address.split(url)[1]
        path, _, query = rest.partition("?")
        repeats = bool(fingerprint) and _seen_before(self._texts, fingerprint)
        if query:
            self._fetched[path] += 1
            self._repeated[path] += repeats
        if self._mirrors_an_ancestor(path, fingerprint):
            folder, endless = url[: url.partition("?")[0].rfind("/") + 1], self._site.max_chain + 1
            return [(link, endless if link.startswith(folder) else 0) for link in links]
        if not links:
            return []
        own, families = _family(url), {_family(link) for link in links}
        self._families.add(own)
        if not families <= self._families:  # it leads somewhere new
            self._families |= families
            chain = 0
        elif _CALENDAR.search(rest) or (repeats and families == {own}):
            chain += SUSPECT_STEP
        else:
            chain += 1 if families == {own} else LISTING_STEP
        return [(link, chain) for link in links]

    def _mirrors_an_ancestor(self, path: str, fingerprint: str) -> bool:
        """A server that answers any path with one page turns its relative links into new paths."""
        if not fingerprint:
            return False
        folder = path[: path.rfind("/") + 1]
        self._copies.add(hash((folder, fingerprint)))
        above = (folder[: at + 1] for at, mark in enumerate(folder[:-1]) if mark == "/")
        return sum(hash((ancestor, fingerprint)) in self._copies for ancestor in above) >= 2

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
        if self._repeated[path] > max(limit, 0.8 * self._fetched[path]):
            return _trap(f"Queries on {path} keep giving the same page (max_query_variants).")
        seen = self._values[path]
        if not seen.issuperset(values):
            seen.update(values)
            return None
        # Each thread of a forum has a few pages, so the allowance grows with the values seen.
        self._recombined[path] += 1
        if self._recombined[path] > limit + 4 * len(seen):
            return _trap(
                f"It is one of very many combinations of filters on {path} (max_query_variants)."
            )
        return None


def _seen_before(seen: set[int], digest: str) -> bool:
    before = len(seen)
    seen.add(hash(digest))
    return len(seen) == before


def _trap(evidence: str) -> Verdict:
    return Verdict(Action.SKIP, Reason.TRAP, evidence)
