"""A page's main content."""

from msgspec.structs import replace

from sitesearch.extract.html.outline import Outline
from sitesearch.extract.html.regions import Regions
from sitesearch.extract.html.tree import Tree
from sitesearch.model.page import Block


def read_content(tree: Tree, regions: Regions) -> list[Block]:
    if regions.exclusive:
        return [replace(block, chosen=True) for block in Outline(regions.chosen).blocks]
    outline = Outline(tree.all("main")[:1] or [tree.body])
    dropped: set[int] = set()
    for node, start, end in outline.boxes:
        if node.tag in ("nav", "footer", "aside", "noscript"):
            dropped.update(range(start, end))
    return [block for at, block in enumerate(outline.blocks) if at not in dropped]
