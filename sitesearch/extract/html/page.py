"""The steps that turn the bytes of an HTML response into a Page.

Their order matters: excluded regions are erased before any step reads text for the index.
"""

from sitesearch.extract.html.boilerplate.main_content import MainContent, read_main_content
from sitesearch.extract.html.fields.reader import (
    read_fields,
    unmatched_field_selectors,
    with_product_fields,
)
from sitesearch.extract.html.links import directives
from sitesearch.extract.html.links.outlinks import read_links
from sitesearch.extract.html.links.routes import with_route_anchors
from sitesearch.extract.html.listings import listing_kind
from sitesearch.extract.html.metadata.standard import Metadata
from sitesearch.extract.html.metadata.variants import read_locale, read_translations, read_version
from sitesearch.extract.html.parsing.dom import DomTree
from sitesearch.extract.html.regions import Regions
from sitesearch.extract.html.soft_errors import soft_error_of
from sitesearch.extract.language import detect_language
from sitesearch.extract.values import typed_fields
from sitesearch.model.page import Block, Page
from sitesearch.model.site import Site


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

    selectors = site.selectors
    unmatched = [
        (key, selector)
        for key, selector in selectors
        if key != "fields" and tree.root.css_first(selector) is None
    ]
    regions = Regions(tree, site)
    links = read_links(tree, url, base, regions) if with_links else ()
    tree.erase_attributes(regions.excluded)  # else a field could read its value from one

    problems: list[str] = []
    given, custom = read_fields(tree, site)
    unmatched += unmatched_field_selectors(site, given, custom)
    metadata = Metadata(tree, url, given, problems)
    if "body" in given:
        content = MainContent([Block(text, protected=True) for text in given["body"]])
    else:
        content = read_main_content(tree, regions, metadata.product.description())
    blocks = content.blocks
    title = metadata.title
    language = metadata.language() or detect_language(title, [block.text for block in blocks])
    fields = typed_fields(custom, problems, language)
    published_at, modified_at = metadata.dates(blocks, language)
    return Page(
        url=url,
        title=title,
        title_chosen="title" in given,
        description=metadata.text("description"),
        keywords=metadata.keywords(),
        blocks=tuple(with_route_anchors(tree, url, blocks)),
        language=language,
        image=metadata.image(base, content.images),
        published_at=published_at,
        modified_at=modified_at,
        fields=with_product_fields(fields, metadata.product.fields, site),
        problems=tuple(problems),
        listing=listing_kind(tree, url, blocks, links),
        version=read_version(tree),
        locale=read_locale(tree, url, base),
        translations=read_translations(tree, base),
        links=links,
        robots=robots,
        canonical=canonical,
        refresh=refresh,
        feeds=feeds,
        shell=content.is_shell,
        soft_error=soft_error_of(tree, url, title, blocks),
        unmatched_selectors=tuple(unmatched) if selectors else None,
    )
