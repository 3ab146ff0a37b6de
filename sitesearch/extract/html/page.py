"""The steps that turn the bytes of an HTML response into a Page.

Their order matters: excluded regions are erased before any step reads text for the index.
"""

from sitesearch.extract.html.boilerplate.main_content import read_main_content
from sitesearch.extract.html.fields.reader import read_fields
from sitesearch.extract.html.links import directives
from sitesearch.extract.html.links.outlinks import read_links
from sitesearch.extract.html.listings import listing_kind
from sitesearch.extract.html.metadata.standard import Metadata
from sitesearch.extract.html.metadata.variants import read_translations, read_version
from sitesearch.extract.html.parsing.dom import DomTree
from sitesearch.extract.html.regions import Regions
from sitesearch.extract.html.soft_errors import soft_error_of
from sitesearch.extract.language import SAMPLE_LENGTH, language_of
from sitesearch.model.page import Block, Page
from sitesearch.model.site import Site

# The language is detected from this many of the longest blocks. Those are prose or code, whereas
# the first blocks of a page are often labels.
_LANGUAGE_BLOCKS = 8


def read_html(
    body: bytes, url: str, content_type: str, site: Site, *, with_links: bool = True
) -> Page:
    """Extract a page's main content, metadata, fields, links and crawler directives.

    `content_type` is the raw header. The site must have passed `check_selectors`. With `with_links`
    off, the links, canonical link, meta refresh and feeds are not read.
    """
    tree = DomTree(body, url, content_type)
    base = directives.read_base(tree, url)
    robots = directives.read_robots(tree, site.robots_agent)
    canonical = directives.read_canonical(tree, base) if with_links else ""
    refresh = directives.read_refresh(tree, url, base) if with_links else ""
    feeds = directives.read_feeds(tree, base) if with_links else ()

    regions = Regions(tree, site)
    links = read_links(tree, url, base, regions) if with_links else ()
    tree.erase_attributes(regions.excluded)  # else a field could read its value from one

    problems: list[str] = []
    given, fields = read_fields(tree, site, problems)
    metadata = Metadata(tree, given, problems)
    if "body" in given:
        blocks, shell = [Block(text, protected=True) for text in given["body"]], False
    else:
        blocks, shell = read_main_content(tree, regions)
    return Page(
        url=url,
        title=metadata.text("title"),
        title_chosen="title" in given,
        description=metadata.text("description"),
        keywords=metadata.keywords(),
        blocks=tuple(blocks),
        language=metadata.language() or language_of("", _language_sample(blocks)),
        image=metadata.image(base),
        published_at=metadata.date("published_at"),
        modified_at=metadata.date("modified_at"),
        fields=fields,
        problems=tuple(problems),
        listing=listing_kind(tree, url, blocks, links),
        version=read_version(tree),
        translations=read_translations(tree, base),
        links=links,
        robots=robots,
        canonical=canonical,
        refresh=refresh,
        feeds=feeds,
        shell=shell,
        soft_error=soft_error_of(tree, url, metadata.text("title"), blocks),
    )


def _language_sample(blocks: list[Block]) -> str:
    """Return the text from which the language is detected when the page declares none."""
    longest = sorted([block.text for block in blocks], key=len)[-_LANGUAGE_BLOCKS:]
    return " ".join(text[: SAMPLE_LENGTH // len(longest)] for text in longest)
