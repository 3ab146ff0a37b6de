"""A robots.txt parser and matcher (RFC 9309) that can name the line behind each decision."""

import math
import re
from collections.abc import Iterator

from msgspec import Struct

from sitesearch.model import address
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy.patterns import Wildcard, normalise_path

PRODUCT_TOKEN = "SiteSearchBot"
MAX_SIZE = 512 * 1024  # the RFC asks that at least 500 KiB be read
MAX_CRAWL_DELAY = 60.0

# The large crawlers accept these misspellings, so a site's owner has no cause to mend them.
_SPELLINGS = {
    "user-agent": "user-?\\s?agent",
    "allow": "allow",
    "disallow": "(?:diss?all?ow|diasllow|disallaw)",
    "sitemap": "site-?maps?",
    "crawl-delay": "crawl[- ]delay",
}
_DIRECTIVES = [(name, re.compile(rf"(?i){s}(?:\s*:|\s)\s*(.*)")) for name, s in _SPELLINGS.items()]


class Line(Struct, frozen=True):
    """One line of a robots.txt that is not blank or a comment."""

    number: int
    text: str  # without its comment
    directive: str  # the directive's correct name, or "" if it is not one that we obey
    value: str


def read_lines(text: str) -> Iterator[Line]:
    """Parse a robots.txt into its lines, skipping blank ones and comments."""
    for number, raw in enumerate(re.split("\r\n|\r|\n", text), 1):
        if not (line := raw.partition("#")[0].strip(" \t\ufeff\xa0")):
            continue
        found = (
            (name, match[1]) for name, pattern in _DIRECTIVES if (match := pattern.match(line))
        )
        yield Line(number, line, *next(found, ("", "")))


class Robots:
    """The rules of one robots.txt that are addressed to us.

    We obey the groups that name us; failing those, the groups that name `agent`; and failing
    those, the groups for `*`.
    """

    def __init__(self, text: str = "", agent: str = "") -> None:
        self.text = text
        self.lines = list(read_lines(text))
        self.sitemaps = [line.value for line in self.lines if line.directive == "sitemap"]
        groups = self._groups()
        names = (name.lower() for name in (PRODUCT_TOKEN, _product_token(agent), "*"))
        self.group = next((name for name in names if name and name in groups), "*")
        self.obeyed = groups.get(self.group, [])  # the lines of the groups that we obey
        rules = [
            (Wildcard(line.value), line)
            for line in self.obeyed
            if line.directive != "crawl-delay" and line.value
        ]
        # The longest pattern decides, and Allow wins a tie.
        self._rules = sorted(rules, key=lambda rule: (-rule[0].length, rule[1].directive))
        self._prefixes = tuple(pattern.parts[0] for pattern, _ in rules)
        delays = (delay_of(line) for line in self.obeyed if line.directive == "crawl-delay")
        self.crawl_delay = min(max((delay or 0 for delay in delays), default=0), MAX_CRAWL_DELAY)

    def deciding_line(self, url: str) -> Line | None:
        """Return the Allow or Disallow line that decides on the URL, or None if none matches."""
        if not self._rules:
            return None
        path = normalise_path(address.split(address.without_route(url))[1])
        if path == "/robots.txt" or not path.startswith(self._prefixes):
            return None
        return next((line for pattern, line in self._rules if pattern.matches(path)), None)

    def check(self, url: str) -> Verdict | None:
        """Return the verdict that forbids the URL, or None if it may be fetched."""
        line = self.deciding_line(url)
        if line is None or line.directive == "allow":
            return None
        evidence = f'robots.txt line {line.number}, "{line.text}", matches it'
        return Verdict(Action.REMOVE, Reason.ROBOTS_TXT, f'{evidence} (group "{self.group}").')

    def _groups(self) -> dict[str, list[Line]]:
        """Map each product token to the lines of all the groups that name it."""
        groups: dict[str, list[Line]] = {}
        agents: set[str] = set()
        group_has_rules = False
        for line in self.lines:
            if line.directive == "user-agent":
                agents = {_product_token(line.value)} | (set() if group_has_rules else agents)
                groups.setdefault(_product_token(line.value), [])
                group_has_rules = False
            elif line.directive in ("allow", "disallow", "crawl-delay"):
                # Only a rule ends a group's list of agents (RFC 9309, 2.2.4). A Crawl-delay is for
                # the agents that stand above it.
                group_has_rules = group_has_rules or line.directive != "crawl-delay"
                for name in agents:
                    groups[name].append(line)
        return groups


def delay_of(line: Line) -> float | None:
    """Return the seconds in a Crawl-delay line, or None if its value is not valid."""
    try:
        delay = float(line.value.replace(",", "."))
    except ValueError:
        return None
    return delay if math.isfinite(delay) and delay >= 0 else None


def _product_token(name: str) -> str:
    """Return the product token that a user agent starts with: "foo" for "Foo/1.0 (bar)"."""
    match = re.match(r"\*(?!\S)|[a-z0-9_-]+", name.strip().lower())
    return match[0] if match else ""
