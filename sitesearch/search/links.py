"""Make the link that lands a visitor on the match in a page.

An anchor leads only to a heading, and only to one that has an id. Any other match is named by a
text fragment, as in `#install:~:text=some%20words`. A browser scrolls to the first place that has
those words, or to the anchor if it finds none. https://wicg.github.io/scroll-to-text-fragment/
"""

from bisect import bisect_right
from urllib.parse import quote

from sitesearch.model.address import route_of, without_route
from sitesearch.model.document import Document, Section
from sitesearch.search.snippets import Snippet
from sitesearch.search.text_fragments import text_directives

_NEAR = 300  # characters of a first paragraph that a visitor sees without scrolling


def section_url(document: Document, section: Section) -> str:
    """Return the URL of a section that has an anchor."""
    anchor = quote(section.anchor, "%/?:@!$&'()*+,;=#")
    return f"{without_route(document.url)}#{anchor}"


def link_to_match(document: Document, snippet: Snippet) -> tuple[str, str]:
    """Return the URL that leads to the snippet's match, and the heading above it or ""."""
    section, at = snippet.section, snippet.match
    url = section_url(document, section) if section else document.url
    # A viewer of files would misread `#page=2:~:`. So would an app its route, in a browser that
    # does not know text fragments.
    takes_fragment = "html" in document.content_type and not route_of(url)
    if (
        at is None
        or not takes_fragment
        or _is_near(document, section, at)
        or not (directives := text_directives(document.body, at))
    ):
        return url, section.title if section else ""
    above = document.sections[: bisect_right(document.sections, at, key=lambda each: each.start)]
    heading = above[-1].title if above and above[-1].title not in document.title else ""
    return f"{url}{'' if section else '#'}:~:{directives}", heading


def _is_near(document: Document, section: Section | None, at: int) -> bool:
    """Tell whether the match is in the heading that the link leads to, or opens the text under it.

    Pictures and the like, of any height, may stand before a later line or any other heading.
    """
    start = section.start + len(section.title) + 1 if section else 0
    is_first_line = at - start < _NEAR and "\n" not in document.body[start:at]
    return is_first_line and not any(start <= each.start <= at for each in document.sections)
