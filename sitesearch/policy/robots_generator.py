"""A robots.txt that tells our crawler what a site's path rules do, and leaves the others alone."""

import re
from collections.abc import Iterator

from sitesearch.model import address
from sitesearch.model.site import Site
from sitesearch.policy.patterns import Wildcard
from sitesearch.policy.robots import PRODUCT_TOKEN, Robots
from sitesearch.policy.scope import Scope

HEADING = "# From the site's path rules in sitesearch"


def generate_robots(site: Site, scope: Scope, current: str) -> str:
    """`current` with a group for us at its end, in place of the one from an earlier draft."""
    kept = "" if current.lstrip().startswith("<") else current
    kept = re.sub(rf"{HEADING}(\r?\n[^\r\n]+)*", "", kept).strip()
    robots = Robots(kept, site.robots_agent)
    lines = [HEADING, f"User-agent: {PRODUCT_TOKEN}"]
    # A group of our own ends the hold of the others, so what they told us is said again.
    if robots.group != PRODUCT_TOKEN.lower():
        lines += [line.text for line in robots.obeyed if line.value]
    lines += _from_rules(site, scope, robots)
    if not any(line.lower().startswith(("allow", "disallow")) for line in lines):
        lines.append("Disallow:")
    parts = [kept, "\n".join(dict.fromkeys(lines))]
    parts += ["\n".join(f"Sitemap: {u}" for u in site.sitemaps if u not in robots.sitemaps)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _from_rules(site: Site, scope: Scope, robots: Robots) -> Iterator[str]:
    denied = [_pattern(text) for text in site.deny if not _is_expression(text)]
    yield from (f"Disallow: {pattern}" for pattern in denied)
    if any(map(_is_expression, site.allow)):
        yield "# The allow rules are left out, since one of them is a regular expression."
    elif site.allow:
        starts = [f"{address.split(url)[1]}$" for url in scope.starts]
        for pattern in (*map(_pattern, site.allow), *starts):
            if not robots.check(scope.origin + Wildcard(pattern).parts[0]):
                yield from _allowing(pattern, denied)
        yield f"Disallow: {scope.folder}"
    for text in filter(_is_expression, site.deny):
        yield f"# robots.txt has no regular expressions: deny {text!r}"
    for text in site.noindex:
        yield f"# Use a robots meta tag on the pages of: noindex {text!r}"


def _allowing(pattern: str, denied: list[str]) -> Iterator[str]:
    """Deny always wins among the rules, but in robots.txt the longer pattern does."""
    allowed, lengthened = Wildcard(pattern), []
    start = allowed.parts[0]
    exact = allowed.anchored and len(allowed.parts) == 1
    for text in denied:
        denial = Wildcard(text)
        if denial.matches(start) and (exact or not denial.anchored):
            return
        head, star, rest = text.partition("*")
        if star and not exact and denial.length <= allowed.length and start.startswith(head):
            filler = "*" * (allowed.length - len(start))
            lengthened.append(f"Disallow: {start.rstrip('/')}{filler}**{rest}")
    yield f"Allow: {pattern}"
    yield from lengthened


def _is_expression(text: str) -> bool:
    return text.strip().startswith("re:")


def _pattern(text: str) -> str:
    text = text.strip()
    wildcard = Wildcard(address.split(text)[1] if text.startswith("http") else text)
    return "*".join(wildcard.parts) + "$" * wildcard.anchored
