"""Find an indexed page by its address, however that is spelled, and the section that it names."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import IndexQuery, MatchAll, TermSet
from sitesearch.index.interface import IndexReader
from sitesearch.model import address
from sitesearch.model.document import Document, Section, page_id

_INDEX_FILES = ("index.html", "index.htm", "index.php")
_TEXT_DIRECTIVE = ":~:"  # starts the part of a fragment that has a browser look for a text
_WRAPPING = " \t\r\n<>\"'`"


def find_page(index: IndexReader, given: str) -> Document | None:
    """Return the page at this address, or else at the most similar spelling of it.

    The address may lack its scheme, or be a path on one of the collection's sites.
    """
    given = given.strip(_WRAPPING).partition(_TEXT_DIRECTIVE)[0]
    if given.startswith("/") and not given.startswith("//"):
        urls = [address.split(site)[0] + given for site in site_urls(index)]
    else:
        has_scheme = re.match(r"[A-Za-z]+://", given)
        urls = [given if has_scheme else f"https://{given.removeprefix('//')}"]
    ids = tuple(dict.fromkeys(page_id(each) for url in urls for each in _spellings(url)))
    if not ids:
        return None
    hits = index.search(IndexQuery(clause=TermSet(Field.ID, ids), limit=min(len(ids), 20))).hits
    return min((d for _, d in hits), key=lambda d: ids.index(page_id(d.url)), default=None)


def named_section(document: Document, given: str) -> Section | None:
    """Return the section that the fragment of this address leads to, if it has one."""
    fragment = given.strip(_WRAPPING).partition("#")[2].partition(_TEXT_DIRECTIVE)[0]
    anchored = [section for section in document.sections if section.anchor]
    for spell in (unquote, lambda text: unquote(text).casefold()):
        for section in anchored:
            if spell(section.anchor) == spell(fragment):
                return section
    return None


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
