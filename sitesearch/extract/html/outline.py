"""One walk over elements, which gives their text as blocks and the span of each block element."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser

from sitesearch.extract.html.anchors import PERMALINK_SIGNS, heading_anchor, is_ornament
from sitesearch.extract.html.terms import defined_terms
from sitesearch.extract.html.tree import Node, clean
from sitesearch.model.page import Block

LONGEST_HEADING = 300
_DEEPEST_SHORTCUT = 100  # each looks through all that is below it, so nesting multiplies the cost

# What an element means to the walk. Those from _BOX on begin and end a block.
_TEXT, _UNSEEN, _INLINE, _PHRASE, _LINK, _SPACE, _BREAK, _BOX, _MENU, _PRE, _HEADING = range(11)
_TAGS = {
    _UNSEEN: "head title script style template svg iframe noframes noembed video audio canvas "
    "select datalist textarea rt rp annotation-xml wbr meta link source col colgroup",
    _INLINE: "span abbr acronym bdi bdo big cite data del font ins mark nobr q ruby rb s small "
    "strike sub sup time u samp label picture slot math",
    _PHRASE: "code tt kbd var dfn em i strong b",
    _LINK: "a",
    _SPACE: "img input",
    _BREAK: "br hr",
    _MENU: "nav footer",
    _PRE: "pre",
    _HEADING: "h1 h2 h3 h4 h5 h6",
}
# Stands between elements that touch, and before a superscript. Parsed text never holds it.
_SEAM = "\0"
_SEAM_BETWEEN_WORDS = re.compile(
    r"\0(?:(?<=[^\W_A-Z]\0)(?=[A-Z])|(?<=[^\W_]\0)(?=[\d$€£])"
    r"|(?<=[a-zA-Z][a-z]{3}\0)(?=[a-z]{3}))"
)


def _kinds_by_tag_id() -> dict[int, int]:
    parser = LexborHTMLParser("<p>text<!---->")
    text, comment = parser.css("p")[0].iter(include_text=True)
    kinds = {text.tag_id: _TEXT, comment.tag_id: _UNSEEN}
    for kind, tags in _TAGS.items():
        kinds |= {parser.create_node(tag).tag_id: kind for tag in tags.split()}
    # The id of a tag that the parser does not know is an address, and means nothing later.
    return {tag_id: kind for tag_id, kind in kinds.items() if tag_id < 1000}


_KINDS = _kinds_by_tag_id()
_SUP, *_DEFINING = (LexborHTMLParser("").create_node(tag).tag_id for tag in ("sup", "dt", "pre"))

Box = tuple[Node, int, int]  # an element, its first block, and the block after its last


class Outline:
    def __init__(self, roots: Iterable[Node], *, skips_menus: bool = False) -> None:
        self._skips_menus = skips_menus
        self.blocks: list[Block] = []
        self.linked: list[int] = []  # for each block, how many of its characters are in links
        self.boxes: list[Box] = []  # those that hold text, each after the ones inside it
        self._parts: list[str] = []
        self._link_length = 0
        self._phrases: list[Node] = []  # where the block may name a term
        self._open: list[tuple[Node, int, int]] = []  # element, kind, blocks before it
        self._level = 0
        self._anchor = ""
        for root in roots:
            self._walk(root)
            self._end_block()

    def _walk(self, root: Node) -> None:
        # The crawl's hottest loop: hence one function, with no recursion and few calls.
        parts, blocks, stack, kind_of = self._parts, self.blocks, self._open, _KINDS.get
        node: Node | None = root
        links = 0
        touching = False
        while True:
            if node is None:
                node, kind, start = stack.pop()
                if kind >= _BOX:
                    if parts:
                        self._end_block(node)
                    if len(blocks) > start:
                        self.boxes.append((node, start, len(blocks)))
                    if kind == _HEADING:
                        self._level, self._anchor = 0, ""
                else:
                    touching = True
                    links -= kind == _LINK
            elif (kind := kind_of(node.tag_id, _BOX)) == _TEXT:
                if parts or not node.is_empty_text_node:
                    text = node.text_content or ""
                    parts.append(text)
                    touching = False
                    if links:
                        self._link_length += len(text.strip())
            elif kind == _BOX:
                if parts:
                    self._end_block(stack[-1][0] if stack else None)
                if (child := node.first_child) is not None:
                    only_text = child.text_content
                    is_special = links or self._level or self._phrases or node.tag_id in _DEFINING
                    if only_text is None or is_special:
                        stack.append((node, kind, len(blocks)))
                        node = child
                        continue
                    if (after := child.next) is not None:
                        if not only_text.isspace():
                            parts.append(only_text)
                            touching = False
                        stack.append((node, kind, len(blocks)))
                        node = after
                        continue
                    if text := clean(only_text):  # the commonest block: text and nothing else
                        self.boxes.append((node, len(blocks), len(blocks) + 1))
                        blocks.append(Block(text))
                        self.linked.append(0)
            elif kind != _UNSEEN:
                child = node.first_child
                if kind >= _BREAK:
                    if kind == _BREAK and self._level:
                        parts.append(" ")
                    elif parts:
                        self._end_block(stack[-1][0] if stack else None)
                    if kind == _HEADING:
                        self._begin_heading(node)
                    elif len(stack) > _DEEPEST_SHORTCUT:
                        pass
                    elif kind == _MENU and self._skips_menus and _is_only_menu(node):
                        child = None
                    elif kind == _PRE and child and not node.css_matches("br,div,p,li,td"):
                        parts.append(node.text())
                        stack.append((node, kind, len(blocks)))
                        node = None
                        continue
                elif kind == _SPACE:
                    if parts:
                        parts.append(" ")
                elif child is None:
                    if kind == _LINK:
                        self._phrases.append(node)
                elif self._level and is_ornament(node):
                    child = None
                else:
                    only_text = child.text_content if child.next is None else None
                    if parts and (node.tag_id == _SUP or (touching and kind != _PHRASE)):
                        parts.append(" " if kind == _LINK and _follows_link(node) else _SEAM)
                    if kind == _PHRASE and not links:
                        self._phrases.append(node)
                    if only_text is None:
                        if kind == _LINK and "href" not in node.attrs:
                            kind = _INLINE
                        links += kind == _LINK
                    else:  # the commonest case, which is spared the stack
                        child, touching = None, True
                        if kind != _LINK or only_text.strip() not in PERMALINK_SIGNS:
                            parts.append(only_text)
                            if links or kind == _LINK:
                                self._link_length += len(only_text)
                if child is not None:
                    stack.append((node, kind, len(blocks)))
                    node = child
                    continue
                if kind == _HEADING:
                    self._level, self._anchor = 0, ""
            if not stack:
                return
            node = node.next

    def _begin_heading(self, heading: Node) -> None:
        self._level = int((heading.tag or "h1")[1])
        self._anchor = heading_anchor(heading, self._open, self.blocks)

    def _end_block(self, element: Node | None = None) -> None:
        text = "".join(self._parts)
        if _SEAM in text:
            text = _SEAM_BETWEEN_WORDS.sub(" ", text).replace(_SEAM, "")
        if text := clean(text):
            length, linked = len(text), self._link_length
            if self._level and length <= LONGEST_HEADING:
                block = Block(text, self._level, self._anchor)
            elif (
                element is not None
                and 2 * linked <= length
                and (self._phrases or element.tag_id in _DEFINING)
            ):
                block = Block(text, 0, "", defined_terms(element, text, self._phrases))
            else:
                block = Block(text)
            self.blocks.append(block)
            self.linked.append(linked if linked < length else length)
        self._parts.clear()
        self._phrases.clear()
        self._link_length = 0


def text_of(node: Node) -> str:
    """The text that a reader sees in `node`, on one line."""
    return " ".join(block.text for block in Outline([node]).blocks)


def _is_only_menu(menu: Node) -> bool:
    """One whose end tag is missing holds the page's content, and has nothing after it."""
    if menu.parent is not None and menu.parent.tag in ("blockquote", "figure"):
        return False
    after = menu.next
    is_closed = menu.tag == "footer" or (after is not None and not after.is_empty_text_node)
    is_closed = is_closed or (after is not None and after.next is not None)
    return not menu.css_matches("h1,main,[role=tab]" if is_closed else "h1,main,[role=tab],p")


def _follows_link(link: Node) -> bool:
    earlier = link.prev
    return earlier is not None and earlier.tag == "a" and earlier.first_child is not None
