"""What a page says to crawlers, in its meta tags and its headers."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from sitesearch.model import address
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy.robots import PRODUCT_TOKEN

# In a header, "name:" addresses a crawler, unless the name is a directive that takes a value.
_ADDRESSED = re.compile(r"\s*(?!max-|unavailable_after)([a-z][\w.-]*)\s*:(.*)")
_VALUED = re.compile(r"max-[\w-]+\s*:\s*\S+")
_CANONICAL = re.compile(r"""(?i)<([^<>]*)>[^<>,]*;\s*rel\s*=\s*["']?canonical\b""")


class Directives(Struct, frozen=True):
    noindex: Verdict | None = None
    follow: bool = True


def read_directives(
    tags: Iterable[tuple[str, str]], headers: Iterable[str], agent: str = ""
) -> Directives:
    """The strictest of the directives that are addressed to us, or to every crawler."""
    noindex, follow = None, True
    for text, evidence in _addressed_to_us(tags, headers, agent):
        words = set(re.findall(r"[\w-]+", _VALUED.sub("", text.lower())))
        if words & {"noindex", "none"}:
            noindex = noindex or Verdict(Action.REMOVE, Reason.NOINDEX, evidence)
        follow = follow and not words & {"nofollow", "none"}
    return Directives(noindex, follow)


def header_canonical(url: str, links: Iterable[str]) -> str:
    """The canonical address in a Link header, which is how a PDF names one."""
    match = _CANONICAL.search(", ".join(links))
    return (match and address.resolve(url, match[1])) or ""


def _addressed_to_us(
    tags: Iterable[tuple[str, str]], headers: Iterable[str], agent: str
) -> Iterator[tuple[str, str]]:
    ours = {"robots", "st:robots", PRODUCT_TOKEN.lower(), agent.lower()}
    for name, content in tags:
        if name in ours:
            yield content, f'The page has <meta name="{name}" content="{content[:200]}">.'
    for header in headers:
        addressee = "robots"
        for part in header.lower().split(","):
            if match := _ADDRESSED.match(part):
                addressee, part = match.groups()
            if addressee in ours:
                yield part, f'The response has the header "X-Robots-Tag: {header[:200]}".'
