"""Build the Document that is indexed, from a Page and its site's template."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, islice
from urllib.parse import unquote

from sitesearch.extract.site_sections import site_section
from sitesearch.extract.template import split_blocks, without_site_name
from sitesearch.extract.values import normalise_space, shorten
from sitesearch.model.address import route_as_path, split
from sitesearch.model.document import Document, Section, Variant
from sitesearch.model.page import Block, Page, Template

# Raise this whenever the same bytes would give another Page or Document: stored pages are then
# read again.
EXTRACTOR_VERSION = 5

MAX_TITLE = 300
MAX_DESCRIPTION = 1000
MAX_PHRASE = 200  # a keyword, heading, term, link text, anchor or folder name
MAX_KEYWORDS = 50
MAX_SECTIONS = 1000
MAX_TERMS = 2000
MAX_LINK_TEXTS = 50
MAX_IMAGE_URL = 2048


def main_text(page: Page, template: Template) -> tuple[str, str]:
    """Return the title and body without the template. Pages that agree in both are duplicates."""
    blocks, _ = split_blocks(page, template)
    return _title(page, template, blocks), _body(blocks)


def removed_template_text(page: Page, template: Template) -> list[str]:
    """Return the text of each block that is removed from this page as part of the template."""
    return [block.text for block in split_blocks(page, template)[1]]


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def word_hash(word: str) -> int:
    """What `Page.removed_words` keeps in the place of a word."""
    return zlib.crc32(word.encode())


def compose(
    page: Page,
    template: Template,
    *,
    site: str,
    crawled_at: str,
    link_texts: Sequence[str] = (),
    groups: tuple[str, ...] = (),
    variant: Variant | None = None,
) -> Document:
    """Remove the site's template from `page`, apply the size limits and return its Document.

    `link_texts` are the texts of the links that point to the page. `groups` says who may read it.
    """
    if link_texts and (withheld := set(page.removed_words)):
        link_texts = [t for t in link_texts if withheld.isdisjoint(map(word_hash, words_of(t)))]
    blocks, _ = split_blocks(page, template)
    sections = tuple(_sections(blocks))
    if len(sections) > MAX_SECTIONS:  # a long PDF needs only one for each page
        runs = groupby(sections, lambda section: section.anchor or section.start)
        sections = tuple(next(run) for _, run in islice(runs, MAX_SECTIONS))
    headings = [shorten(block.text, MAX_PHRASE) for block in blocks if block.level]
    folder, _, name = split(route_as_path(page.url))[1].partition("?")[0].rpartition("/")
    section, dir1, dir2 = _place(folder, page.language, variant.versions if variant else ())
    return Document(
        url=page.url,
        site=site,
        title=_title(page, template, blocks) or unquote(name or page.url)[:MAX_TITLE],
        description=shorten(normalise_space(page.description), MAX_DESCRIPTION),
        keywords=_phrases(page.keywords, MAX_KEYWORDS),
        headings=tuple(dict.fromkeys(headings[:MAX_SECTIONS])),
        body=_body(blocks),
        sections=sections,
        terms=_phrases([term for block in blocks for term in block.terms], MAX_TERMS),
        link_texts=_phrases(link_texts, MAX_LINK_TEXTS),
        language=page.language,
        site_section=section,
        dir1=dir1,
        dir2=dir2,
        content_type=page.content_type,
        image=page.image if len(page.image) <= MAX_IMAGE_URL else "",
        published_at=page.published_at or None,
        modified_at=page.modified_at or None,
        modified_by_server=page.modified_by_server,
        crawled_at=crawled_at or None,
        fields=dict(page.fields),
        groups=groups,
        listing=page.listing,
        variant=variant and replace(variant, locale=page.locale),
    )


@lru_cache(maxsize=2000)
def _place(folder: str, language: str, versions: tuple[str, ...]) -> tuple[str, str, str]:
    """Return the site section of a folder's pages, and the first two names in its path."""
    names = [unquote(segment)[:MAX_PHRASE] for segment in folder.split("/") if segment]
    dir1, dir2, *_ = [*names, "", ""]
    return site_section(names, language, versions), dir1, dir2


def _title(page: Page, template: Template, blocks: Sequence[Block]) -> str:
    title = page.title
    if not page.title_chosen:
        if not title or title in template.titles:
            headings = [block for block in blocks if block.level]
            title = min(headings, key=lambda block: block.level).text if headings else title
        title = without_site_name(title, template)
    return shorten(normalise_space(title), MAX_TITLE)


def _body(blocks: Sequence[Block]) -> str:
    return "\n".join([block.text for block in blocks])


def _sections(blocks: Sequence[Block]) -> Iterable[Section]:
    """Yield a Section for each heading or PDF page, with its offset in the body."""
    start = 0
    for block in blocks:
        if block.level:
            anchor = block.anchor if len(block.anchor) <= MAX_PHRASE else ""
            yield Section(shorten(block.text, MAX_PHRASE), anchor, start, block.level)
        elif block.anchor:  # the top of a PDF's page, where "page=2" is shown as "Page 2"
            yield Section(block.anchor.replace("=", " ").capitalize(), block.anchor, start)
        start += len(block.text) + 1


def _phrases(texts: Sequence[str], limit: int) -> tuple[str, ...]:
    """Return up to `limit` distinct, non-empty texts, each cut to MAX_PHRASE characters."""
    if not texts:
        return ()
    unique = dict.fromkeys([shorten(normalise_space(text), MAX_PHRASE) for text in texts])
    return tuple(islice(filter(None, unique), limit))
