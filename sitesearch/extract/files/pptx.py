"""Read the text of a PPTX presentation."""

from sitesearch.extract.files.office_package import OfficePackage, plain_blocks
from sitesearch.extract.files.zip_package import Element, attribute
from sitesearch.model.page import Block


def pptx_blocks(package: OfficePackage) -> list[Block]:
    """Return the title, shapes, tables, diagrams and speaker's notes of each visible slide."""
    relations = package.relations(package.main)
    blocks = []
    for listed in package.part(package.main).iterfind("{*}sldIdLst/{*}sldId"):
        _, name = relations.get(attribute(listed, "id"), ("", ""))
        slide = package.part(name)
        if slide.get("show") in ("0", "false"):
            continue
        blocks += _shape_blocks(slide)
        for other in package.related(name, "diagramData", "chart", "notesSlide"):
            blocks += _shape_blocks(package.part(other))
    return blocks


def _shape_blocks(slide: Element) -> list[Block]:
    titles = []
    for placeholder in slide.findall(".//{*}sp/{*}nvSpPr/{*}nvPr/{*}ph"):
        shape = next(placeholder.iterancestors("{*}sp"))
        role = placeholder.get("type")
        if role in ("title", "ctrTitle"):
            titles.append(Block(" ".join(block.text for block in plain_blocks(shape)), 1))
        if role in ("title", "ctrTitle", "sldNum", "dt"):
            shape.clear()
    return titles + plain_blocks(slide)
