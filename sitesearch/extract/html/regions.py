"""The parts of a page that its owner includes or excludes, by markup or by selector.

Excluded text is erased from the tree, so that no later step can come across it.
"""

import re
from enum import Enum, auto

from sitesearch.extract.html.conventions import REGIONS, SWITCHES, Mark, Switch
from sitesearch.extract.html.tree import Node, Tree
from sitesearch.model.site import Site

_ANY_REGION = ",".join(selector for selector, _ in REGIONS)
_ANY_SWITCH = re.compile(rf"<!--\s*(?i:{'|'.join(switch.off for switch in SWITCHES)})")


class _State(Enum):
    OPEN = auto()  # left to automatic extraction
    CHOSEN = auto()
    OUTSIDE = auto()  # not in a region, on a page that has some
    CUT_BY_SELECTOR = auto()
    CUT_BY_MARKUP = auto()


_CUT = (_State.CUT_BY_SELECTOR, _State.CUT_BY_MARKUP)


class Regions:
    """Making one erases the text that is cut. Nodes are known by their `mem_id`."""

    def __init__(self, tree: Tree, site: Site) -> None:
        self.chosen: list[Node] = []  # the outermost elements that the owner asks for
        self.unfollowed: set[int] = set()
        self.unnamed: set[int] = set()  # elements whose text may not name a link's target
        self._cut: list[Node] = []
        self._marks = _marks(tree)
        self._included = set() if Mark.ONLY in self._marks.values() else _ids(tree, site.include)
        self._excluded = _ids(tree, site.exclude)
        self.exclusive = bool(self._included) or Mark.ONLY in self._marks.values()
        if self._marks or self._included or self._excluded or _ANY_SWITCH.search(tree.source):
            self._apply(tree)

    def erase_cut_attributes(self) -> None:
        """Call it once the links are read: a field could take its value from an attribute."""
        for node in self._cut:
            for name in node.attributes.keys() - {"id", "class"}:
                del node.attrs[name]

    def _apply(self, tree: Tree) -> None:
        start = _State.OUTSIDE if self.exclusive else _State.OPEN
        # A comment may stand before <html>.
        pending = [(tree.root.parent or tree.root, start, False)]
        off: set[Switch] = set()
        body = tree.body.mem_id
        in_body = False
        while pending:
            node, state, in_chosen = pending.pop()
            in_body = in_body or node.mem_id == body
            if node.is_comment_node:
                _flip(off, node.comment_content or "")
                continue
            if node.is_element_node:
                state = self._state(node.mem_id, state)
                if state is _State.CHOSEN and not in_chosen:
                    self.chosen.append(node)
                    in_chosen = True
            if in_body:
                self._treat(node, state, off)
            children = list(node.iter(include_text=True))
            pending += [(child, state, in_chosen) for child in reversed(children)]

    def _state(self, node: int, inherited: _State) -> _State:
        if mark := self._marks.get(node):
            return _State.CUT_BY_MARKUP if mark is Mark.CUT else _State.CHOSEN
        if inherited is _State.CUT_BY_MARKUP:
            return inherited
        if node in self._excluded:
            return _State.CUT_BY_SELECTOR
        return _State.CHOSEN if node in self._included else inherited

    def _treat(self, node: Node, state: _State, off: set[Switch]) -> None:
        cut = state in _CUT or any(switch.text for switch in off)
        if node.is_text_node:
            if cut:
                node.replace_with(" ")
        elif node.is_element_node:
            if cut:
                self._cut.append(node)
            if cut or state is _State.OUTSIDE or any(switch.link_text for switch in off):
                self.unnamed.add(node.mem_id)
            if any(switch.links for switch in off):
                self.unfollowed.add(node.mem_id)


def _marks(tree: Tree) -> dict[int, Mark]:
    if not tree.root.css_matches(_ANY_REGION):
        return {}
    return {node.mem_id: mark for selector, mark in REGIONS for node in tree.root.css(selector)}


def _ids(tree: Tree, selectors: tuple[str, ...]) -> set[int]:
    return {node.mem_id for selector in selectors for node in tree.root.css(selector)}


def _flip(off: set[Switch], comment: str) -> None:
    comment = comment.strip().lower()
    for switch in SWITCHES:
        if re.fullmatch(switch.off, comment):
            off.add(switch)
        elif re.fullmatch(switch.on, comment):
            off.discard(switch)
