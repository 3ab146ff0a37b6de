"""Find an indexed page by its address, however that is spelled, and the place that it links to."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import IndexQuery, MatchAll, TermSet
from sitesearch.index.interface import IndexReader
from sitesearch.model import address
from sitesearch.model.document import Document, Section, page_id

_INDEX_FILES = ("index.html", "index.htm", "index.php")
_TEXT_DIRECTIVE = ":~:"  # starts the part of a fragment that has a browser look for a text
_QUOTED_TEXT = re.compile(r"text=(?:[^,&]*-,)?([^,&]+)")  # after any words that must precede it
_MAX_LINE_BEFORE = 1000
_WRAPPING = " \t\r\n<>\"'`"


def possible_urls(index: IndexReader, given: str) -> list[str]:
    """List the addresses that this one may stand for, the most similar spelling first.

    It may lack its scheme, or be a path on one of the collection's sites.
    """
    given = given.strip(_WRAPPING).partition(_TEXT_DIRECTIVE)[0]
    if given.startswith("/") and not given.startswith("//"):
        urls = [address.split(site)[0] + given for site in site_urls(index)]
    else:
        has_scheme = re.match(r"[A-Za-z]+://", given)
        urls = [given if has_scheme else f"https://{given.removeprefix('//')}"]
    return list(dict.fromkeys(each for url in urls for each in _spellings(url)))


def find_page(index: IndexReader, urls: Sequence[str]) -> Document | None:
    """Return the page at the first of these addresses that has one."""
    ids = tuple(map(page_id, urls))
    if not ids:
        return None
    hits = index.search(IndexQuery(clause=TermSet(Field.ID, ids), limit=min(len(ids), 20))).hits
    return min((d for _, d in hits), key=lambda d: ids.index(page_id(d.url)), default=None)


def linked_offset(document: Document, given: str) -> int | None:
    """Return where in the body the fragment of this address leads, if it leads anywhere.

    That is the line with the words of a text fragment, or else the section with that anchor.
    """
    anchor, _, directives = given.strip(_WRAPPING).partition("#")[2].partition(_TEXT_DIRECTIVE)
    section = _section_with(document, unquote(anchor))
    start = section.start if section else 0
    quoted = _QUOTED_TEXT.match(directives)
    if quoted and (at := document.body.find(unquote(quoted[1]), start)) >= 0:
        return document.body.rfind("\n", max(at - _MAX_LINE_BEFORE, 0), at) + 1 or at
    return section.start if section else None


def site_urls(index: IndexReader) -> list[str]:
    """Return the sites that have pages in the index, the largest first. Of many, only some."""
    results = index.search(IndexQuery(clause=MatchAll(), limit=0, facets=("site",)))
    return list(results.facets.get("site", ()))


def _spellings(url: str) -> Iterator[str]:
    """Yield the address in its normal form, and then the others that mostly mean the same page."""
    if not (normal := address.normalise(url)):
        return
    origin, rest = address.split(normal)
    scheme, _, host = origin.partition("://")
    path, mark, query = rest.partition("?")
    folder, _, name = path.rpartition("/")
    bare = folder if name in ("", *_INDEX_FILES) else path
    paths = [path, f"{bare}/", bare or "/", *(f"{bare}/{file}" for file in _INDEX_FILES)]
    hosts = [host, host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"]
    # An app may name a section in its route's query. A plain anchor may also look like a route.
    route = address.route_of(url)
    for each_route in dict.fromkeys([route, route.partition("?")[0], ""]):
        for each_path in paths:
            for each_host in hosts:
                for each_scheme in (scheme, "http" if scheme == "https" else "https"):
                    yield f"{each_scheme}://{each_host}{each_path}{mark}{query}{each_route}"


def _section_with(document: Document, anchor: str) -> Section | None:
    alike = [s for s in document.sections if unquote(s.anchor).casefold() == anchor.casefold()]
    exact = [s for s in alike if unquote(s.anchor) == anchor]
    return next(iter(exact or alike), None) if anchor else None
