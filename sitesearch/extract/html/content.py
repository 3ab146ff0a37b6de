"""A page's main content: what its owner chose, or else what is left without the noise."""

from itertools import compress

from msgspec.structs import replace

from sitesearch.extract.html.layout import AN_ARTICLE, Layout, Part
from sitesearch.extract.html.noise import remove_noise
from sitesearch.extract.html.outline import Outline
from sitesearch.extract.html.regions import Regions
from sitesearch.extract.html.shell import is_placeholder, is_shell
from sitesearch.extract.html.tree import Node, Tree
from sitesearch.model.page import Block


def read_content(tree: Tree, regions: Regions) -> tuple[list[Block], bool]:
    """The blocks, and whether the page is a shell that scripts would fill."""
    if regions.exclusive:
        blocks = [replace(block, chosen=True) for block in Outline(regions.chosen).blocks]
        return blocks, is_shell(tree, blocks, regions.unnamed)
    outline = _outline(tree, regions)
    layout = Layout(outline)
    remove_noise(layout)
    if regions.chosen:
        _readmit(layout, outline, regions.chosen)
    blocks = list(compress(layout.blocks, layout.kept))
    if is_shell(tree, blocks, regions.unnamed):
        return blocks, True
    return blocks if any(not block.level for block in blocks) else _last_resort(tree, blocks), False


def _outline(tree: Tree, regions: Regions) -> Outline:
    """Of the whole body, unless <main> is plainly the page: the menus around it take long."""
    mains = tree.all("main")
    if mains and not regions.chosen and _holds_the_heading(mains[0], tree):
        outline = Outline(mains[:1], skips_menus=True)
        length = sum(len(block.text) for block in outline.blocks) - sum(outline.linked)
        if length > AN_ARTICLE and (len(mains) == 1 or _holds_the_others(outline, mains)):
            return outline
    return Outline([tree.body], skips_menus=not regions.chosen)


def _holds_the_heading(main: Node, tree: Tree) -> bool:
    return main.css_matches("h1") or not tree.body.css_matches("h1")


def _holds_the_others(outline: Outline, mains: list[Node]) -> bool:
    return {node.mem_id for node in mains} <= {node.mem_id for node, _, _ in outline.boxes}


def _readmit(layout: Layout, outline: Outline, chosen: list[Node]) -> None:
    parts = {node.mem_id: Part(start, end, None, node) for node, start, end in outline.boxes}
    wanted = []
    for element in chosen:
        # An inline element brings its whole block.
        node = element if element.text().strip() else None
        while node is not None and node.mem_id not in parts:
            node = node.parent
        if node is not None:
            wanted.append(parts[node.mem_id])
    for at, depth in enumerate(layout.inside(wanted)):
        if depth:
            layout.kept[at] = True
            layout.blocks[at] = replace(layout.blocks[at], chosen=True)


def _last_resort(tree: Tree, headings: list[Block]) -> list[Block]:
    """When the rules leave no text, what they took is the page, as on a site map."""
    blocks = Outline(tree.all("main")[:1]).blocks
    if all(block.level for block in blocks):
        blocks = headings or Outline([tree.body]).blocks
    return [block for block in blocks if block.level or not is_placeholder(block.text)]
