"""Read the text of a DOCX document."""

import re

from sitesearch.extract.files.office_package import OfficePackage, paragraphs, plain_blocks
from sitesearch.extract.files.zip_package import Element, attribute
from sitesearch.model.page import Block

_OTHER_PARTS = ("diagramData", "chart", "footnotes", "endnotes", "header", "footer")


def docx_blocks(package: OfficePackage) -> list[Block]:
    """Return the body with its tables and text boxes, and then the notes, headers and footers."""
    levels = _style_levels(package.part(next(package.related(package.main, "styles"), "")))
    body = package.part(package.main)
    for mark in body.findall(".//{*}r/{*}rPr/{*}vanish"):
        if attribute(mark, "val") not in ("0", "false", "off"):
            mark.getparent().getparent().clear()
    blocks = []
    for paragraph, text in paragraphs(body):
        style = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
        blocks.append(Block(text, _heading_level(paragraph) or levels.get(style, 0)))
    others = (
        block
        for name in package.related(package.main, *_OTHER_PARTS)
        for block in plain_blocks(package.part(name))
    )
    return blocks + list(dict.fromkeys(others))


def _style_levels(styles: Element) -> dict[str, int]:
    """Map style ids to heading levels. Word translates ids, but not built-in styles' names."""
    own, parents = {}, {}
    for style in styles.iter("{*}style"):
        key = attribute(style, "styleId")
        name = attribute(style.find("{*}name"), "val").lower()
        built_in = re.fullmatch("title|heading ([1-6])", name)
        own[key] = int(built_in[1] or 1) if built_in else _heading_level(style)
        if style.find("{*}pPr/{*}outlineLvl") is None:
            parents[key] = attribute(style.find("{*}basedOn"), "val")
    for _ in range(3):
        own = {key: level or own.get(parents.get(key, ""), 0) for key, level in own.items()}
    return own


def _heading_level(element: Element) -> int:
    value = attribute(element.find("{*}pPr/{*}outlineLvl"), "val")
    return int(value) + 1 if re.fullmatch("[0-5]", value) else 0
