"""Build the Page for one row of an import file."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from sitesearch.extract.groups import read_groups
from sitesearch.extract.imports.columns import Cells
from sitesearch.extract.imports.formats import ValueFormats
from sitesearch.extract.language import language_of, primary_subtag
from sitesearch.extract.values import json_fields, normalise_space
from sitesearch.model.address import join
from sitesearch.model.page import Block, Page
from sitesearch.model.site import Site

_MARKUP = re.compile(
    r"(?i)</(p|div|span|a|b|i|em|strong|h[1-6]|li|[uod]l|td|table|pre|blockquote|body)>"
    r"|<(p|br|img)[\s/>]"
)
_BETWEEN_PHRASES = re.compile("[,;|\n]")
_WHOLE_PAGE = re.compile(r"(?i)\s*<(!doctype|html)")


def page_of(url: str, cells: Cells, formats: ValueFormats, is_csv: bool) -> Page:
    """Build a Page from a row's cells. A bad cell raises ValueError, with the cause and remedy."""
    body, column = cells.text("body"), cells.column("body")
    # An export's body is text even where it is about HTML.
    is_text = cells.is_export or "text" in column
    if "html" in column or (not is_text and "<" in body and _MARKUP.search(body)):
        whole = body if _WHOLE_PAGE.match(body) else f'<body data-swiftype-index="true">{body}'
        page = page_from_html(whole, url)
    else:
        page = Page(url=url, blocks=_blocks(body, cells))

    title = normalise_space(cells.text("title")) or page.title
    description = normalise_space(cells.text("description")) or page.description
    if not (title or description or page.blocks):
        raise ValueError('it has no title or body; give one, or set "delete" to true')
    language = primary_subtag(cells.text("language")) or page.language
    if not language and not cells.is_export:
        language = language_of("", " ".join([block.text for block in page.blocks[:50]]))
    published = formats.date(cells.column("published_at"), cells.text("published_at"), language)
    modified = formats.date(cells.column("modified_at"), cells.text("modified_at"), language)
    custom = cells.custom()
    if is_csv:
        custom = {name: formats.typed(name, cell, language) for name, cell in custom.items()}
    problems = list(page.problems)
    fields = json_fields(custom | (cells.get("fields") or {}), problems)
    image = cells.text("image")
    return replace(
        page,
        content_type=cells.text("content_type") or page.content_type,
        title=title,
        title_chosen=bool(title),
        description=description,
        keywords=_phrases(cells.get("keywords")) or page.keywords,
        language=language,
        image=(image and join(url, image)) or page.image,
        published_at=published or page.published_at,
        modified_at=modified or page.modified_at,
        modified_by_server=cells.text("modified_by_server").lower() == "true",
        groups=read_groups(cells.get("groups")),
        listing=cells.get("listing") or "",  # imported HTML is never judged a listing
        fields=page.fields | fields,
        problems=tuple(problems),
    )


def page_from_html(html: str, url: str) -> Page:
    """Read imported HTML for its content alone. Its links and robots tags do not apply."""
    from sitesearch.extract.html import read_html

    page = read_html(
        html.encode(), url, "text/html; charset=utf-8", Site(url=url), with_links=False
    )
    return replace(page, robots=(), shell=False)


def _blocks(body: str, cells: Cells) -> tuple[Block, ...]:
    """Return a block for each line of text."""
    if cells.get("sections") or cells.get("headings") or cells.get("terms"):
        return tuple(_exported_blocks(body, cells))
    lines = map(normalise_space, body.splitlines())
    return tuple([Block(text, protected=True) for text in lines if text])


def _exported_blocks(body: str, cells: Cells) -> Iterator[Block]:
    """Yield a block for each line of text, with the headings, anchors and terms of an export."""
    listed = [section for section in cells.get("sections") or () if isinstance(section, dict)]
    sections = {str(section.get("start")): section for section in listed}
    headings = set(_phrases(cells.get("headings")))
    terms = _phrases(cells.get("terms"))
    start = 0
    for line in body.splitlines():
        if text := normalise_space(line):
            section = sections.get(str(start), {})
            title = str(section.get("title") or "")
            is_heading = title and text.startswith(title) if sections else text in headings
            level = int(section["level"]) if section.get("level") in range(1, 7) else 2
            anchor = str(section.get("anchor") or "")
            yield Block(text, level if is_heading else 0, anchor, terms, True)
            terms = ()
        start += len(line) + 1


def _phrases(cell: object) -> tuple[str, ...]:
    if not cell:
        return ()
    parts = cell if isinstance(cell, list) else _BETWEEN_PHRASES.split(str(cell))
    texts = [normalise_space(str(part)) for part in parts if isinstance(part, (str, int, float))]
    return tuple(filter(None, texts))
