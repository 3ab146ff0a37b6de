"""Read the HTML that a file holds: a chapter of an EPUB book, or rendered Markdown."""

from sitesearch.extract.html.parsing.dom import DomTree
from sitesearch.extract.html.parsing.text_blocks import TextBlocks
from sitesearch.model.page import Block


def html_blocks(body: bytes, content_type: str) -> list[Block]:
    """Return all of the visible text. It has no anchors, since no link can lead into the file."""
    blocks = TextBlocks([DomTree(body, "", content_type).body]).blocks
    return [Block(block.text, block.level, code=block.code) for block in blocks]
