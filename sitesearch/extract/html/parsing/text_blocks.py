"""Split the text of a DOM tree into blocks: paragraphs, headings, list items and cells."""

import re
from collections.abc import Iterable
from operator import attrgetter

from sitesearch.extract.html.parsing.defined_terms import defined_terms
from sitesearch.extract.html.parsing.dom import COMMENT_ID, TEXT_ID, Node, clean_text, tag_ids
from sitesearch.extract.html.parsing.heading_anchors import (
    PERMALINK_SIGNS,
    heading_anchor,
    is_heading_decoration,
)
from sitesearch.extract.html.parsing.inline_marks import (
    MAX_MARK_LENGTH,
    is_footnote_letter,
    is_footnote_link,
    remove_readings,
)
from sitesearch.model.page import Block

MAX_HEADING_LENGTH = 300
# The shortcuts for <nav> and <pre> search all descendants, so nesting multiplies their cost.
_MAX_SHORTCUT_DEPTH = 100
_LINES_IN_PRE = frozenset(tag_ids("br div p li td"))
# A tag that the parser does not know has a memory address as its id, which cannot be reused.
_MAX_TAG_ID = 1000

# The categories of elements. Those from _INLINE to _LINK hold text within a block. An element in
# _BLOCK or a later category begins and ends a block.
_INLINE, _PHRASE, _LINK, _INVISIBLE, _SPACE, _BREAK, _BLOCK, _NAVIGATION, _PRE, _HEADING = range(10)
_TAGS = {
    _INVISIBLE: "head title script style template svg iframe noframes noembed video audio canvas "
    "select datalist textarea rt rp annotation-xml wbr meta link source col colgroup",
    _INLINE: "span abbr acronym bdi bdo big cite data del font ins mark nobr q ruby rb s small "
    "strike sub sup time u samp label picture slot math",
    _PHRASE: "code tt kbd var dfn em i strong b",
    _LINK: "a",
    _SPACE: "img input",
    _BREAK: "br hr",
    _NAVIGATION: "nav footer",
    _PRE: "pre",
    _HEADING: "h1 h2 h3 h4 h5 h6",
}
# This marker goes between adjacent inline elements, and before a superscript. It later becomes a
# space if it seems to separate two words. Parsed text never contains this character.
_BOUNDARY = "\0"
_BOUNDARY_BETWEEN_WORDS = re.compile(
    r"\0(?:(?<=[^\W_A-Z]\0)(?=[A-Z])|(?<=[^\W_]\0)(?=[\d$€£])"
    r"|(?<=[a-zA-Z][a-z]{3}\0)(?=[a-z]{3}))"
)
# What Cloudflare and Joomla show in the place of an address, until a script decodes it
_EMAIL_PLACEHOLDER = re.compile(
    r"\[email\sprotected\]|This email address is being protected from spambots\."
    r"(?: You need JavaScript enabled to view it\.)?"
)


def _categories_by_tag_id() -> list[int]:
    categories = {COMMENT_ID: _INVISIBLE}
    for category, tags in _TAGS.items():
        categories |= dict.fromkeys(tag_ids(tags), category)
    return [categories.get(tag_id, _BLOCK) for tag_id in range(_MAX_TAG_ID)]


_CATEGORIES = _categories_by_tag_id()
_SUP, _RUBY, _IMG, _CODE, _SPAN, *_DEFINITION_TAGS = tag_ids("sup ruby img code span dt pre")

ElementRange = tuple[Node, int, int]  # an element, its first block, and the block after its last


class TextBlocks:
    """The visible text of some elements, split into blocks in one walk over the tree.

    The walk also records what boilerplate removal needs: how much of each block is link text, and
    which blocks each element contains. With `skip_navigation`, it does not enter <nav> and <footer>
    elements that hold nothing but navigation.
    """

    def __init__(self, roots: Iterable[Node], *, skip_navigation: bool = False) -> None:
        self._skip_navigation = skip_navigation
        self.blocks: list[Block] = []
        self.link_lengths: list[int] = []  # for each block, how many of its characters are in links
        self.element_ranges: list[ElementRange] = []  # elements with text, descendants first
        self.images: list[tuple[Node, int]] = []  # each <img>, and how many blocks end before it
        self._pieces: list[str] = []
        self._link_length = 0
        self._phrases: list[Node] = []  # inline elements that may hold a defined term
        self._may_define = False  # plain <code> alone defines no term
        self._open: list[tuple[Node, int, int]] = []  # element, category, blocks before it
        self._level = 0
        self._anchor = ""
        self._pre_depth = 0  # how many <pre> elements are open
        for root in roots:
            self._walk(root)
            self._end_block()

    def _walk(self, root: Node) -> None:
        # This is the crawl's hottest loop, so it is one function with no recursion and few calls.
        pieces, blocks, stack = self._pieces, self.blocks, self._open
        phrases, ranges = self._phrases, self.element_ranges
        node: Node | None = root
        link_depth = 0
        after_inline = False
        while True:
            if node is None:
                node, category, start = stack.pop()
                if category >= _BLOCK:
                    if pieces:
                        self._end_block(node)
                    if (end := len(blocks)) > start:
                        ranges.append((node, start, end))
                    if category == _HEADING:
                        self._level, self._anchor = 0, ""
                    elif category == _PRE:
                        self._pre_depth -= 1
                else:
                    after_inline = True
                    if category == _LINK:
                        link_depth -= 1
            elif (tag_id := node.tag_id) == TEXT_ID:
                if pieces or not node.is_empty_text_node or self._pre_depth:
                    text = node.text_content or ""
                    pieces.append(text)
                    after_inline = False
                    if link_depth:
                        self._link_length += len(text.strip())
            elif (category := _CATEGORIES[tag_id] if tag_id < _MAX_TAG_ID else _BLOCK) <= _LINK:
                if tag_id == _RUBY:
                    remove_readings(node)
                if (child := node.first_child) is None:
                    if category == _LINK:
                        phrases.append(node)
                        self._may_define = True
                elif not (self._level and is_heading_decoration(node)):
                    is_alone = child.next is None
                    only_text = child.text_content if is_alone else None
                    if not pieces:
                        pass
                    elif category == _LINK:
                        is_short = only_text is None or len(only_text) <= MAX_MARK_LENGTH
                        if is_short and child.tag_id != _CODE and is_footnote_link(node):
                            pieces.append(_BOUNDARY)
                            node = node.next
                            continue
                        if after_inline:
                            pieces.append(" " if _follows_link(node) else _BOUNDARY)
                    elif tag_id == _SUP:
                        is_mark = is_footnote_letter(only_text or "", pieces[-1])
                        pieces.append(" " if is_mark else _BOUNDARY)
                    elif after_inline and category == _INLINE:
                        pieces.append(_BOUNDARY)
                    if category == _PHRASE and not link_depth:
                        phrases.append(node)
                        if tag_id != _CODE:
                            self._may_define = True
                    # Sphinx wraps the text of most inline elements in a further <span>.
                    if only_text is None and is_alone and category != _LINK and not self._level:
                        inner = child.first_child if child.tag_id == _SPAN else None
                        if inner is not None and inner.next is None:
                            only_text = inner.text_content
                            if only_text is not None and after_inline and pieces:
                                pieces.append(_BOUNDARY)
                    if only_text is None:
                        if category == _LINK:
                            if "href" in node.attrs:
                                link_depth += 1
                            else:
                                category = _INLINE
                        stack.append((node, category, len(blocks)))
                        node = child
                        continue
                    after_inline = True  # the commonest case, which needs no entry on the stack
                    if category != _LINK:
                        pieces.append(only_text)
                        if link_depth:
                            self._link_length += len(only_text)
                    elif only_text.strip() not in PERMALINK_SIGNS:
                        pieces.append(only_text)
                        self._link_length += len(only_text)
            elif category == _BLOCK:
                if pieces:
                    self._end_block(stack[-1][0] if stack else None)
                if (child := node.first_child) is not None:
                    only_text = child.text_content
                    is_special = link_depth or self._level or phrases or tag_id in _DEFINITION_TAGS
                    if only_text is None or is_special or self._pre_depth:
                        stack.append((node, category, len(blocks)))
                        node = child
                        continue
                    if (after := child.next) is not None:
                        if not only_text.isspace():
                            pieces.append(only_text)
                            after_inline = False
                        stack.append((node, category, len(blocks)))
                        node = after
                        continue
                    if text := clean_text(only_text):  # the commonest block: text and nothing else
                        ranges.append((node, len(blocks), len(blocks) + 1))
                        blocks.append(Block(text))
                        self.link_lengths.append(0)
            elif category >= _BREAK:
                child = node.first_child
                if category == _BREAK and self._level:
                    pieces.append(" ")
                elif pieces:
                    self._end_block(stack[-1][0] if stack else None)
                if category == _PRE and child is not None:
                    self._pre_depth += 1
                if category == _HEADING:
                    self._begin_heading(node)
                elif len(stack) > _MAX_SHORTCUT_DEPTH:
                    pass
                elif (
                    category == _NAVIGATION and self._skip_navigation and _is_only_navigation(node)
                ):
                    child = None
                elif category == _PRE and child and not _has_line_elements(node):
                    pieces.append(node.text_lexbor())
                    stack.append((node, category, len(blocks)))
                    node = None
                    continue
                if child is not None:
                    stack.append((node, category, len(blocks)))
                    node = child
                    continue
                if category == _HEADING:
                    self._level, self._anchor = 0, ""
            elif category == _SPACE:
                if pieces:
                    pieces.append(" ")
                if tag_id == _IMG:
                    self.images.append((node, len(blocks) + bool(pieces)))
            if not stack:
                return
            node = node.next

    def _begin_heading(self, heading: Node) -> None:
        self._level = int((heading.tag or "h1")[1])
        self._anchor = heading_anchor(heading, self._open, self.blocks)

    def _end_block(self, element: Node | None = None) -> None:
        """Turn the text gathered so far into a block. `element` is the one that contains it."""
        text = "".join(self._pieces)
        if _BOUNDARY in text:
            text = _BOUNDARY_BETWEEN_WORDS.sub(" ", text).replace(_BOUNDARY, "")
        if "protected" in text:
            text = _EMAIL_PLACEHOLDER.sub("", text)
        code = text if self._pre_depth else ""
        if text := clean_text(text):
            length, linked = len(text), self._link_length
            if self._level and length <= MAX_HEADING_LENGTH:
                block = Block(text, self._level, self._anchor)
            elif (
                element is not None
                and 2 * linked <= length
                and (self._may_define or element.tag_id in _DEFINITION_TAGS)
            ):
                terms = defined_terms(element, text, self._phrases)
                block = Block(text, 0, "", terms, False, code)
            else:
                block = Block(text, code=code) if code else Block(text)
            self.blocks.append(block)
            self.link_lengths.append(linked if linked < length else length)
        self._pieces.clear()
        self._phrases.clear()
        self._link_length, self._may_define = 0, False


def visible_text(node: Node) -> str:
    """Return the text that a visitor sees in `node`, on one line."""
    return " ".join(block.text for block in TextBlocks([node]).blocks)


def _is_only_navigation(element: Node) -> bool:
    """Tell whether a <nav> or <footer> can be skipped without losing content.

    One whose end tag is missing contains the page's content, and has nothing after it.
    """
    if element.parent is not None and element.parent.tag in ("blockquote", "figure"):
        return False
    after = element.next
    is_closed = element.tag == "footer" or (after is not None and not after.is_empty_text_node)
    is_closed = is_closed or (after is not None and after.next is not None)
    return not element.css_matches("h1,main,[role=tab]" if is_closed else "h1,main,[role=tab],p")


def _has_line_elements(pre: Node) -> bool:
    return not _LINES_IN_PRE.isdisjoint(map(attrgetter("tag_id"), pre.traverse()))


def _follows_link(link: Node) -> bool:
    earlier = link.prev
    return earlier is not None and earlier.tag == "a" and earlier.first_child is not None
