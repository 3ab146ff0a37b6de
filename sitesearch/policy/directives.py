"""Robots directives in meta tags and X-Robots-Tag headers, and the links in Link headers."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from sitesearch.model import address
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy.robots import PRODUCT_TOKEN

# In a header, "name:" addresses a crawler, unless the name is a directive that takes a value.
_AGENT_PREFIX = re.compile(r"\s*(?!max-|unavailable_after)([a-z][\w.-]*)\s*:(.*)")
_DIRECTIVE_WITH_VALUE = re.compile(r"max-[\w-]+\s*:\s*\S+")
_LINK = re.compile(r'<([^<>]*)>((?:"[^"]*"|[^<>,"])*+)')
_REL = re.compile(r"""(?i);\s*rel\s*=\s*(?:["']([^"']*)|([^\s;]*))""")


class Directives(Struct, frozen=True):
    """Whether a page may be indexed, and whether its links may be followed."""

    noindex: Verdict | None = None  # the verdict that keeps the page out, if it says noindex
    follow: bool = True


def read_directives(
    tags: Iterable[tuple[str, str]], headers: Iterable[str], agent: str = ""
) -> Directives:
    """Return the strictest of the directives that are addressed to us, or to every crawler.

    `tags` are the meta tags' names and contents, and `headers` the X-Robots-Tag values. `agent` is
    another crawler's name whose directives we obey too.
    """
    noindex, follow = None, True
    for text, evidence in _addressed_to_us(tags, headers, agent):
        words = set(re.findall(r"[\w-]+", _DIRECTIVE_WITH_VALUE.sub("", text.lower())))
        if words & {"noindex", "none"}:
            noindex = noindex or Verdict(Action.REMOVE, Reason.NOINDEX, evidence)
        follow = follow and not words & {"nofollow", "none"}
    return Directives(noindex, follow)


def header_canonical(url: str, links: Iterable[str]) -> str:
    """Return the canonical URL in the Link headers, or "". This is how a PDF names one."""
    targets = (target for target, rel, _ in _header_links(url, links) if "canonical" in rel)
    return next(targets, "")


def header_pages(url: str, links: Iterable[str]) -> list[str]:
    """Return the translations, and the next and previous pages, that the Link headers name."""
    return [
        target
        for target, rel, parameters in _header_links(url, links)
        if rel & {"next", "prev", "previous"} or ("alternate" in rel and "hreflang" in parameters)
    ]


def _header_links(url: str, links: Iterable[str]) -> Iterator[tuple[str, set[str], str]]:
    """Yield each link's target, and in lower case its relations and all of its parameters."""
    for reference, parameters in _LINK.findall(", ".join(links)):
        if (rel := _REL.search(parameters)) and (target := address.resolve(url, reference)):
            yield target, set((rel[1] or rel[2] or "").lower().split()), parameters.lower()


def _addressed_to_us(
    tags: Iterable[tuple[str, str]], headers: Iterable[str], agent: str
) -> Iterator[tuple[str, str]]:
    """Yield the text of each directive that applies to us, with a sentence of evidence."""
    ours = {"robots", "st:robots", PRODUCT_TOKEN.lower(), agent.lower()}
    for name, content in tags:
        if name in ours:
            yield content, f'The page has <meta name="{name}" content="{content[:200]}">.'
    for header in headers:
        addressee = "robots"
        for part in header.lower().split(","):
            if match := _AGENT_PREFIX.match(part):
                addressee, part = match.groups()
            if addressee in ours:
                yield part, f'The response has the header "X-Robots-Tag: {header[:200]}".'
