"""Mistakes in a robots.txt and in a site's path rules, judged against its real addresses."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from sitesearch.model import address
from sitesearch.policy.patterns import Wildcard, comparable
from sitesearch.policy.robots import MAX_CRAWL_DELAY, Line, Robots, delay_of
from sitesearch.policy.rules import PathRules, Rule

_ANOTHER_DIRECTIVE = re.compile(r"(?i)(user-agent|disallow|allow|sitemap|crawl-delay)\s*:")
_FOR_OTHER_CRAWLERS = re.compile(
    r"(?i)(host|clean-param|request-rate|visit-time|content-signal|content-usage|license)\s*:"
)


def lint_robots(robots: Robots, urls: Iterable[str]) -> Iterator[str]:
    if robots.text.lstrip().startswith("<"):
        yield "It is a web page, so it holds no rules. Serve it as plain text, or answer 404."
        return
    paths = sorted((path.lower(), path) for path in map(_path, urls))
    in_group = False
    for line in robots.lines:
        in_group = in_group or line.directive == "user-agent"
        if mistake := _mistake(line, in_group) or _wrong_case(line, paths):
            yield f'Line {line.number}, "{line.text[:200]}", {mistake}'


def unused_rules(rules: PathRules, urls: Sequence[str]) -> Iterator[str]:
    for rule in (*rules.allow, *rules.deny, *rules.noindex):
        if not any(map(rule.matches, urls)):
            yield f"No address that the crawl met matches {rule}. Check its spelling and case."


def conflicting_rules(rules: PathRules, urls: Sequence[str]) -> Iterator[str]:
    """Deny wins, so another rule that it covers whole does nothing."""
    for rule in (*rules.allow, *rules.noindex):
        matched = (url for url in urls if rule.matches(url))
        winner = next((deny for deny in rules.deny if deny.text == rule.text), None)
        if winner := winner or _covering(rules.deny, matched):
            yield f"Every address that matches {rule} is kept out by {winner}, which wins."


def _covering(denials: list[Rule], urls: Iterable[str]) -> Rule | None:
    denial = None
    for url in urls:
        if (denial := next((rule for rule in denials if rule.matches(url)), None)) is None:
            return None
    return denial


def _mistake(line: Line, in_group: bool) -> str:
    if not line.directive:
        known = _FOR_OTHER_CRAWLERS.match(line.text)
        return "" if known else "is an unknown directive, and is ignored."
    if _ANOTHER_DIRECTIVE.search(line.value):
        return "runs several directives together. Give each a line of its own."
    if line.directive in ("user-agent", "sitemap"):
        return ""
    if not in_group:
        return "comes before any User-agent line, and is ignored."
    if line.directive == "crawl-delay":
        if (delay := delay_of(line)) is None:
            return "is not a number of seconds, and is ignored."
        return (
            f"is taken as {MAX_CRAWL_DELAY:g} seconds, the most." if delay > MAX_CRAWL_DELAY else ""
        )
    if line.value and not line.value.startswith(("/", "*")):
        return "matches nothing. A pattern starts with / or *."
    return ""


def _wrong_case(line: Line, paths: list[tuple[str, str]]) -> str:
    if line.directive not in ("allow", "disallow") or not line.value:
        return ""
    exact, loose = Wildcard(line.value), Wildcard(line.value)
    loose.parts = [part.lower() for part in loose.parts]
    missed = ""
    for at in range(bisect_left(paths, (loose.parts[0],)), len(paths)):
        lower, path = paths[at]
        if not lower.startswith(loose.parts[0]):
            break
        if loose.matches(lower) and not exact.matches(path):
            missed = path
            break
    return missed and f"does not match {missed}, which differs only in letter case."


def _path(url: str) -> str:
    return comparable(address.split(url)[1])
