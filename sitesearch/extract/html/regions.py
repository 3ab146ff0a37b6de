"""Find the regions of a page that its owner includes or excludes, by markup or by selector.

Excluded text is erased from the tree, so that no later step can come across it.
"""

import re
from collections.abc import Iterable
from enum import Enum, auto

from sitesearch.extract.html.parsing.dom import DomTree, Node, remove_nodes
from sitesearch.extract.html.vendor_markup import (
    ATTRIBUTE_PREFIX_PATTERN,
    CLASS_PREFIX,
    COMMENT_PAIRS,
    REGIONS,
    CommentPair,
    RegionMark,
)
from sitesearch.model.site import Site

_COMMENT_PATTERN = rf"!--\s*(?:{'|'.join(pair.off for pair in COMMENT_PAIRS)})".encode()


class _State(Enum):
    """How a node's text is treated. A node inherits the state of its parent by default."""

    AUTOMATIC = auto()  # left to automatic extraction
    INCLUDED = auto()
    OUTSIDE = auto()  # outside the included regions, on a page that is indexed by those alone
    EXCLUDED_BY_SELECTOR = auto()
    EXCLUDED_BY_MARKUP = auto()


_EXCLUDED = (_State.EXCLUDED_BY_SELECTOR, _State.EXCLUDED_BY_MARKUP)


class Regions:
    """The included and excluded regions of one page.

    Creating an instance erases the excluded text from the tree. `included_only` is true if the page
    is indexed by its included regions alone. The sets identify nodes by their `mem_id`.
    """

    def __init__(self, tree: DomTree, site: Site) -> None:
        self.included: list[Node] = []  # the outermost elements that the owner asks for
        self.nofollow: set[int] = set()  # nodes whose links may not be followed
        self.no_link_text: set[int] = set()  # nodes that may not supply link text
        self.excluded: list[Node] = []
        self._marks: dict[int, RegionMark] = {}
        self._paths: set[int] = set()  # the nodes at or above which the state may change
        if tree.source_matches(ATTRIBUTE_PREFIX_PATTERN) or tree.source_contains(CLASS_PREFIX):
            for selector, mark in REGIONS:
                self._marks |= dict.fromkeys(self._register(tree.root.css(selector)), mark)
        has_regions = RegionMark.INCLUDE_ONLY in self._marks.values()
        self._include_matches = self._register(_matches(tree, () if has_regions else site.include))
        self._exclude_matches = self._register(_matches(tree, site.exclude))
        self.included_only = has_regions or bool(self._include_matches)
        if (comments := tree.find_all("comments")) and tree.source_matches(_COMMENT_PATTERN):
            self._register(comments)
        if self._paths:
            document = tree.root.parent or tree.root  # a comment may stand before <html>
            self._apply(document, tree.body.mem_id)

    def remove_unless_included(self, nodes: list[Node]) -> bool:
        """Remove from the tree those of `nodes` that neither hold nor lie in an included region.

        Return whether there were any.
        """
        if self.included:
            inside = {node.mem_id for region in self.included for node in region.traverse()}
            nodes = [n for n in nodes if inside.isdisjoint(each.mem_id for each in n.traverse())]
        return remove_nodes(nodes)

    def _register(self, nodes: Iterable[Node]) -> set[int]:
        """Return the ids of `nodes`, and make `_apply` visit them and their ancestors."""
        found = set()
        for node in nodes:
            found.add(node.mem_id)
            above: Node | None = node
            while above is not None and above.mem_id not in self._paths:
                self._paths.add(above.mem_id)
                above = above.parent
        return found

    def _apply(self, document: Node, body: int) -> None:
        """Walk the tree in document order, and apply each node's state to it."""
        pending = [(document, _State.OUTSIDE if self.included_only else _State.AUTOMATIC, False)]
        off: set[CommentPair] = set()
        in_body = False
        while pending:
            node, state, in_included = pending.pop()
            in_body = in_body or node.mem_id == body
            if node.mem_id not in self._paths:
                if in_body and (off or state in _EXCLUDED or state is _State.OUTSIDE):
                    self._apply_state(list(node.traverse(include_text=True)), state, off)
            elif node.is_comment_node:
                _follow_comment(off, node.comment_content or "")
            else:
                state = self._state(node.mem_id, state)
                if state is _State.INCLUDED and not in_included:
                    self.included.append(node)
                    in_included = True
                if in_body:
                    self._apply_state([node], state, off)
                children = list(node.iter(include_text=True))
                pending += [(child, state, in_included) for child in reversed(children)]

    def _state(self, node: int, inherited: _State) -> _State:
        if mark := self._marks.get(node):
            return _State.EXCLUDED_BY_MARKUP if mark is RegionMark.EXCLUDE else _State.INCLUDED
        if inherited is _State.EXCLUDED_BY_MARKUP:
            return inherited
        if node in self._exclude_matches:
            return _State.EXCLUDED_BY_SELECTOR
        return _State.INCLUDED if node in self._include_matches else inherited

    def _apply_state(self, nodes: list[Node], state: _State, off: set[CommentPair]) -> None:
        """Erase the text of `nodes` if it is excluded, and note the limits on their links."""
        is_excluded = state in _EXCLUDED or any(pair.text for pair in off)
        if is_excluded or state is _State.OUTSIDE or any(pair.link_text for pair in off):
            self.no_link_text.update([node.mem_id for node in nodes])
        if any(pair.links for pair in off):
            self.nofollow.update([node.mem_id for node in nodes])
        for node in nodes if is_excluded else ():
            if node.is_text_node:
                node.replace_with(" ")
            elif node.is_element_node:
                self.excluded.append(node)


def _matches(tree: DomTree, selectors: tuple[str, ...]) -> list[Node]:
    return [node for selector in selectors for node in tree.root.css(selector)]


def _follow_comment(off: set[CommentPair], comment: str) -> None:
    """Update `off`, the comment pairs that are open, for one more comment in the page."""
    comment = comment.strip().lower()
    for pair in COMMENT_PAIRS:
        if re.fullmatch(pair.off, comment):
            off.add(pair)
        elif re.fullmatch(pair.on, comment):
            off.discard(pair)
