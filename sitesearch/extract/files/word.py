"""DOCX: the body with its tables and text boxes, then the notes, headers and footers."""

import re

from sitesearch.extract.files.package import Element, Package, attribute, paragraphs, plain_blocks
from sitesearch.model.page import Block

_BESIDE_THE_BODY = ("diagramData", "chart", "footnotes", "endnotes", "header", "footer")


def word_blocks(package: Package) -> list[Block]:
    levels = _style_levels(package.part(next(package.related(package.main, "styles"), "")))
    body = package.part(package.main)
    for mark in body.findall(".//{*}r/{*}rPr/{*}vanish"):
        if attribute(mark, "val") not in ("0", "false", "off"):
            mark.getparent().getparent().clear()
    blocks = []
    for paragraph, text in paragraphs(body):
        style = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
        blocks.append(Block(text, _outline_level(paragraph) or levels.get(style, 0)))
    beside = (
        block
        for name in package.related(package.main, *_BESIDE_THE_BODY)
        for block in plain_blocks(package.part(name))
    )
    return blocks + list(dict.fromkeys(beside))


def _style_levels(styles: Element) -> dict[str, int]:
    """Heading levels by style id. Ids are translated, but the built-in styles' names are not."""
    own, parents = {}, {}
    for style in styles.iter("{*}style"):
        key = attribute(style, "styleId")
        name = attribute(style.find("{*}name"), "val").lower()
        built_in = re.fullmatch("title|heading ([1-6])", name)
        own[key] = int(built_in[1] or 1) if built_in else _outline_level(style)
        if style.find("{*}pPr/{*}outlineLvl") is None:
            parents[key] = attribute(style.find("{*}basedOn"), "val")
    for _ in range(3):
        own = {key: level or own.get(parents.get(key, ""), 0) for key, level in own.items()}
    return own


def _outline_level(element: Element) -> int:
    value = attribute(element.find("{*}pPr/{*}outlineLvl"), "val")
    return int(value) + 1 if re.fullmatch("[0-5]", value) else 0
