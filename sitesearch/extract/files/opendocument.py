"""Read the text and metadata of an OpenDocument text, spreadsheet or presentation."""

import re
from collections.abc import Iterator

from lxml import etree

from sitesearch.extract.files.sheets import sheet_blocks
from sitesearch.extract.files.zip_package import (
    HAS_PASSWORD,
    Element,
    ZipPackage,
    attribute,
    texts_of,
)
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Block

_PARAGRAPHS = ("{*}p", "{*}h")
_SPACES = ("{*}s", "{*}tab", "{*}line-break")
# Text that a reader is not shown, marks that would stick to a word, and the data of pictures.
_LEFT_OUT = tuple(
    "{*}" + name
    for name in (
        "annotation", "tracked-changes", "hidden-text", "script", "note-citation", "ruby-text",
        "number", "page-number", "page-count", "binary-data", "title", "desc",
    )
)  # fmt: skip
_HEADERS_AND_FOOTERS = ("{*}header", "{*}footer", "{*}header-first", "{*}footer-first")


def read_opendocument(body: bytes, limit: int) -> tuple[list[Block], dict[str, str]]:
    """Return the blocks of a file, and its metadata under the names that Office files use."""
    package = ZipPackage(body, limit)
    # Old manifests leave their namespace to a DTD, so this one is not parsed.
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise Unreadable(HAS_PASSWORD)
    package.require("content.xml")
    content, styles, meta = map(package.part, ("content.xml", "styles.xml", "meta.xml"))
    # A file's own styles are in both parts, and those of `content` win.
    defined = {
        attribute(style, "name"): style
        for part in (styles, content)
        for style in part.iterfind("*/{*}style")
    }
    _remove_hidden(content, {name for name, style in defined.items() if _hides(style)})
    titles = {"Title"} | {
        name for name, style in defined.items() if attribute(style, "parent-style-name") == "Title"
    }
    blocks: list[Block] = []
    for document in content.iterfind("{*}body/{*}*"):
        kind = etree.QName(document).localname
        if kind == "spreadsheet":
            blocks += _sheet_blocks(document)
        elif kind == "presentation":
            blocks += _slide_blocks(document)
        else:
            blocks += _blocks(document, titles)
            etree.strip_elements(styles, *_LEFT_OUT, with_tail=False)
            margins = list(styles.iter(*_HEADERS_AND_FOOTERS))
            blocks += dict.fromkeys(block for margin in margins for block in _blocks(margin))
    names = {"created": "creation-date", "modified": "date", "keywords": "keyword"}
    names |= {name: name for name in ("title", "description", "subject")}
    return blocks, {ours: ", ".join(texts_of(meta, theirs)) for ours, theirs in names.items()}


def _hides(style: Element) -> bool:
    """Tell whether a style hides the text, the sheet or the slide that has it."""
    return (
        attribute(style.find("{*}text-properties"), "display") == "none"
        or attribute(style.find("{*}table-properties"), "display") == "false"
        or attribute(style.find("{*}drawing-page-properties"), "visibility") == "hidden"
    )


def _remove_hidden(content: Element, hiding_styles: set[str]) -> None:
    etree.strip_elements(content, *_LEFT_OUT, with_tail=False)
    for element in list(content.iter("{*}span", "{*}table", "{*}page", "{*}section", *_PARAGRAPHS)):
        is_hidden = attribute(element, "display") == "none"
        if is_hidden or attribute(element, "style-name") in hiding_styles:
            element.clear(keep_tail=True)


def _blocks(root: Element, title_styles: set[str] | None = None) -> list[Block]:
    """Return a block for each paragraph. A note or a text box follows its own paragraph."""
    for space in root.iter(*_SPACES):
        space.text = " "
    blocks = []
    # Going backwards, a paragraph's inner paragraphs have been emptied before it is read.
    for paragraph in reversed(list(root.iter(*_PARAGRAPHS))):
        if paragraph.tag.endswith("}h"):
            stated = attribute(paragraph, "outline-level")
            level = min(int(stated), 6) if re.fullmatch("[1-9]0?", stated) else 1
        else:
            level = int(attribute(paragraph, "style-name") in (title_styles or ()))
        blocks.append(Block("".join(paragraph.itertext()), level))
        paragraph.clear(keep_tail=True)
    return blocks[::-1]


def _text(element: Element) -> str:
    return " ".join(block.text for block in _blocks(element))


def _sheet_blocks(spreadsheet: Element) -> Iterator[Block]:
    """Yield the cells as they are shown. One that is stored with a repeat count is read once."""
    for sheet in spreadsheet.iterfind("{*}table"):
        rows = (
            map(_text, row.findall("{*}table-cell")) for row in sheet.findall(".//{*}table-row")
        )
        yield from sheet_blocks(attribute(sheet, "name"), rows)


def _slide_blocks(presentation: Element) -> Iterator[Block]:
    for slide in presentation.iterfind("{*}page"):
        for frame in slide.findall("{*}frame"):
            if attribute(frame, "class") == "title":
                yield Block(_text(frame), 1)
        yield from _blocks(slide)
