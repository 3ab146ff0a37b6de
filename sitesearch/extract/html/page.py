"""The steps from a response's bytes to a Page, in the order that keeps excluded text out."""

from sitesearch.extract.html import signals
from sitesearch.extract.html.content import read_content
from sitesearch.extract.html.fields import read_fields
from sitesearch.extract.html.links import read_links
from sitesearch.extract.html.metadata import Metadata
from sitesearch.extract.html.regions import Regions
from sitesearch.extract.html.tree import Tree
from sitesearch.extract.language import SAMPLE_LENGTH, language_of
from sitesearch.model.page import Block, Page
from sitesearch.model.site import Site

_LANGUAGE_BLOCKS = 8  # the longest blocks are prose or code, where the first ones are labels


def read_html(
    body: bytes, url: str, content_type: str, site: Site, *, with_links: bool = True
) -> Page:
    """`content_type` is the raw header. The site's selectors must have been checked."""
    tree = Tree(body, url, content_type)
    base = signals.read_base(tree, url)
    robots = signals.read_robots(tree, site.robots_agent)
    canonical = signals.read_canonical(tree, base) if with_links else ""
    refresh = signals.read_refresh(tree, url, base) if with_links else ""
    feeds = signals.read_feeds(tree, base) if with_links else ()

    regions = Regions(tree, site)
    links = read_links(tree, url, base, regions) if with_links else ()
    tree.erase_attributes(regions.cut)  # a field could take its value from one

    problems: list[str] = []
    given, fields = read_fields(tree, site, problems)
    metadata = Metadata(tree, given, problems)
    if "body" in given:
        blocks, shell = [Block(text, chosen=True) for text in given["body"]], False
    else:
        blocks, shell = read_content(tree, regions)
    return Page(
        url=url,
        title=metadata.text("title"),
        title_chosen="title" in given,
        description=metadata.text("description"),
        keywords=metadata.keywords(),
        blocks=tuple(blocks),
        language=metadata.language() or language_of("", _prose(blocks)),
        image=metadata.image(base),
        published_at=metadata.date("published_at"),
        modified_at=metadata.date("modified_at"),
        fields=fields,
        problems=tuple(problems),
        links=links,
        robots=robots,
        canonical=canonical,
        refresh=refresh,
        feeds=feeds,
        shell=shell,
    )


def _prose(blocks: list[Block]) -> str:
    longest = sorted([block.text for block in blocks], key=len)[-_LANGUAGE_BLOCKS:]
    return " ".join(text[: SAMPLE_LENGTH // len(longest)] for text in longest)
