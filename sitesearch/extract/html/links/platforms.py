"""The conventions of platforms about their links."""

import re
from typing import NamedTuple

from sitesearch.extract.html.parsing.dom import DomTree, Node


class _Conventions(NamedTuple):
    """CSS selectors for two kinds of link."""

    tools: str  # to a page's editor, history and the like, which the platform marks noindex
    redirect: str  # to the article that this page is only another name for


_PARAMETERS = ("action", "oldid", "diff", "returnto", "printable")
# By the name in <meta name="generator">.
_PLATFORMS = {
    "MediaWiki": _Conventions(
        tools=",".join(
            [
                *(
                    f"a[href*='{mark}{name}=']:not(.external,[href*='action=view'])"
                    for name in _PARAMETERS
                    for mark in "?&"
                ),
                *(f"#t-{tool} a" for tool in ("whatlinkshere", "recentchangeslinked", "cite")),
            ]
        ),
        redirect=".redirectMsg .redirectText a[href]",
    ),
}
# Sphinx publishes the markup of each page beside it, and its themes do not all name the generator.
_PAGE_SOURCE = re.compile(r"/_sources/[^?]+\.txt$")


def is_page_source(url: str) -> bool:
    """Whether the URL is that of a page's markup, which would index the page a second time."""
    return url.endswith(".txt") and _PAGE_SOURCE.search(url) is not None


def tool_links(tree: DomTree) -> set[int]:
    """Return the `mem_id` of each link that is not worth a request. An article may have ten."""
    conventions = _conventions(tree)
    return {node.mem_id for node in tree.root.css(conventions.tools)} if conventions else set()


def redirect_link(tree: DomTree) -> Node | None:
    """Return the link to the article, if the page is a stub that only points to it."""
    conventions = _conventions(tree)
    return tree.root.css_first(conventions.redirect) if conventions else None


def _conventions(tree: DomTree) -> _Conventions | None:
    for name, content in tree.metas:
        if name == "generator" and (found := _PLATFORMS.get(content.partition(" ")[0])):
            return found
    return None
