"""The robots generator, which writes a site's path rules as a robots.txt group.

The group addresses only our crawler, so other crawlers are not affected.
"""

import re
from collections.abc import Iterator

from sitesearch.model import address
from sitesearch.model.site import Site
from sitesearch.policy.patterns import Wildcard
from sitesearch.policy.robots import PRODUCT_TOKEN, Robots
from sitesearch.policy.scope import Scope

HEADING = "# From the site's path rules in sitesearch"  # marks the generated group


def generate_robots(site: Site, scope: Scope, current: str) -> str:
    """Return the robots.txt `current` with a group for our crawler at its end.

    A group that was generated earlier is replaced.
    """
    kept = "" if current.lstrip().startswith("<") else current
    kept = re.sub(rf"{HEADING}(\r?\n[^\r\n]+)*", "", kept).strip()
    robots = Robots(kept, site.robots_agent)
    lines = [HEADING, f"User-agent: {PRODUCT_TOKEN}"]
    # A crawler that has a group of its own ignores the other groups, so the lines that we obeyed
    # until now are repeated in ours.
    if robots.group != PRODUCT_TOKEN.lower():
        lines += [line.text for line in robots.obeyed if line.value]
    lines += _lines_for_rules(site, scope, robots)
    if not any(line.lower().startswith(("allow", "disallow")) for line in lines):
        lines.append("Disallow:")
    parts = [kept, "\n".join(dict.fromkeys(lines))]
    parts += ["\n".join(f"Sitemap: {u}" for u in site.sitemaps if u not in robots.sitemaps)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _lines_for_rules(site: Site, scope: Scope, robots: Robots) -> Iterator[str]:
    """Yield robots.txt lines for the path rules. A rule that has no equivalent gives a comment."""
    denied = [_robots_pattern(text) for text in site.deny if not _is_regex(text)]
    yield from (f"Disallow: {pattern}" for pattern in denied)
    if any(map(_is_regex, site.allow)):
        yield "# The allow rules are left out, since one of them is a regular expression."
    elif site.allow:
        starts = [f"{address.split(url)[1]}$" for url in scope.starts]
        for pattern in (*map(_robots_pattern, site.allow), *starts):
            if not robots.check(scope.origin + Wildcard(pattern).parts[0]):
                yield from _allow_lines(pattern, denied)
        yield f"Disallow: {scope.folder}"
    for text in filter(_is_regex, site.deny):
        yield f"# robots.txt has no regular expressions: deny {text!r}"
    for text in site.noindex:
        yield f"# Use a robots meta tag on the pages of: noindex {text!r}"


def _allow_lines(pattern: str, denied: list[str]) -> Iterator[str]:
    """Yield the Allow line for a pattern, unless a deny rule covers the whole pattern.

    Among path rules deny always wins, but in robots.txt the longer pattern does. So a shorter deny
    pattern that overlaps this one is repeated, padded with `*` until it is the longer.
    """
    allowed, lengthened = Wildcard(pattern), []
    start = allowed.parts[0]
    exact = allowed.anchored and len(allowed.parts) == 1
    for text in denied:
        deny_pattern = Wildcard(text)
        if deny_pattern.matches(start) and (exact or not deny_pattern.anchored):
            return
        head, star, rest = text.partition("*")
        if star and not exact and deny_pattern.length <= allowed.length and start.startswith(head):
            padding = "*" * (allowed.length - len(start))
            lengthened.append(f"Disallow: {start.rstrip('/')}{padding}**{rest}")
    yield f"Allow: {pattern}"
    yield from lengthened


def _is_regex(text: str) -> bool:
    return text.strip().startswith("re:")


def _robots_pattern(text: str) -> str:
    text = text.strip()
    wildcard = Wildcard(address.split(text)[1] if text.startswith("http") else text)
    return "*".join(wildcard.parts) + "$" * wildcard.anchored
