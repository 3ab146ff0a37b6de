"""Find a page's main content: the regions its owner includes, or the text minus boilerplate."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from msgspec.structs import replace

from sitesearch.extract.html.app_shell import is_placeholder, is_shell
from sitesearch.extract.html.boilerplate.consent import find_consent_walls
from sitesearch.extract.html.boilerplate.images import (
    Image,
    images_in_content,
    with_image_descriptions,
    without_further_views,
)
from sitesearch.extract.html.boilerplate.platforms import platform_controls
from sitesearch.extract.html.boilerplate.products import missing_description
from sitesearch.extract.html.boilerplate.rules import remove_boilerplate
from sitesearch.extract.html.boilerplate.selection import (
    ARTICLE_LENGTH,
    BlockElement,
    BlockSelection,
)
from sitesearch.extract.html.parsing.dom import DomTree, Node, remove_nodes
from sitesearch.extract.html.parsing.formulas import flatten_formulas
from sitesearch.extract.html.parsing.line_numbers import find_line_numbers
from sitesearch.extract.html.parsing.streamed_content import place_streamed_content
from sitesearch.extract.html.parsing.text_blocks import TextBlocks
from sitesearch.extract.html.regions import Regions
from sitesearch.model.page import Block


class MainContent(NamedTuple):
    """A page's own text, and the images in it."""

    blocks: list[Block]
    images: Sequence[Image] = ()
    is_shell: bool = False  # the page is empty until its scripts run


def read_main_content(tree: DomTree, regions: Regions, product: str | None) -> MainContent:
    """Find the main content.

    `product` is the description of the page's own product, or None if its markup names no product.
    """
    place_streamed_content(tree)
    flatten_formulas(tree)
    if regions.included_only:
        blocks, images = _read_included(tree, regions)
        shell = is_shell(tree, blocks, regions.no_link_text)
        described = with_image_descriptions(blocks, images)
        return MainContent([replace(block, protected=True) for block in described], images, shell)
    regions.remove_unless_included(platform_controls(tree))
    text_blocks = _read_text_blocks(tree, regions)
    selection = BlockSelection(text_blocks)
    had_walls = regions.remove_unless_included(find_consent_walls(selection, tree))
    if remove_nodes(find_line_numbers(tree, text_blocks.blocks)) or had_walls:
        text_blocks = _read_text_blocks(tree, regions)
        selection = BlockSelection(text_blocks)
    remove_boilerplate(selection, tree, product)
    if regions.included:
        _keep_included(selection, text_blocks, regions.included)
    blocks = list(compress(selection.blocks, selection.kept))
    if is_shell(tree, blocks, regions.no_link_text):
        return MainContent(blocks, is_shell=True)
    images = images_in_content(selection, text_blocks)
    if product is not None:
        images = without_further_views(images, blocks)
    described = with_image_descriptions(blocks, images)
    if product and not regions.excluded:  # else it may repeat what the owner left out
        described = described + missing_description(blocks, product)
    if all(block.level for block in blocks):
        descriptions = [block for block in described if not block.level]
        return MainContent(_fallback_blocks(tree, blocks) + descriptions, images)
    return MainContent(described, images)


def _read_included(tree: DomTree, regions: Regions) -> tuple[list[Block], list[Image]]:
    text_blocks = TextBlocks(regions.included)
    if remove_nodes(find_line_numbers(tree, text_blocks.blocks)):
        text_blocks = TextBlocks(regions.included)
    return text_blocks.blocks, text_blocks.images


def _read_text_blocks(tree: DomTree, regions: Regions) -> TextBlocks:
    """Read only <main> if it clearly holds the content, and otherwise the whole body.

    Reading only <main> saves the time that the menus around it would take.
    """
    mains = tree.find_all("main")
    if mains and not regions.included and _has_the_heading(mains[0], tree):
        text_blocks = TextBlocks(mains[:1], skip_navigation=True)
        length = sum([len(block.text) for block in text_blocks.blocks]) - sum(
            text_blocks.link_lengths
        )
        if length > ARTICLE_LENGTH and (len(mains) == 1 or _contains_all_mains(text_blocks, mains)):
            return text_blocks
    return TextBlocks([tree.body], skip_navigation=not regions.included)


def _has_the_heading(main: Node, tree: DomTree) -> bool:
    return main.css_matches("h1") or not tree.body.css_matches("h1")


def _contains_all_mains(text_blocks: TextBlocks, mains: list[Node]) -> bool:
    return {node.mem_id for node in mains} <= {
        node.mem_id for node, _, _ in text_blocks.element_ranges
    }


def _keep_included(
    selection: BlockSelection, text_blocks: TextBlocks, included: list[Node]
) -> None:
    """Keep the blocks of the regions that the owner includes, even if a rule dropped them."""
    elements = {
        node.mem_id: BlockElement(start, end, None, node)
        for node, start, end in text_blocks.element_ranges
    }
    wanted = []
    for region in included:
        # Including an inline element includes the whole block that it is in.
        node = region if region.text().strip() else None
        while node is not None and node.mem_id not in elements:
            node = node.parent
        if node is not None:
            wanted.append(elements[node.mem_id])
    for at, depth in enumerate(selection.nesting_counts(wanted)):
        if depth:
            selection.kept[at] = True
            selection.blocks[at] = replace(selection.blocks[at], protected=True)


def _fallback_blocks(tree: DomTree, headings: list[Block]) -> list[Block]:
    """Return the content of a page on which boilerplate removal left only headings, or nothing.

    On such a page, a site map for example, the text that looked like boilerplate is the content.
    """
    blocks = TextBlocks(tree.find_all("main")[:1]).blocks
    if all(block.level for block in blocks):
        blocks = headings or TextBlocks([tree.body]).blocks
    return [block for block in blocks if block.level or not is_placeholder(block.text)]
