"""The parts of a page that its owner includes or excludes, by markup or by selector.

Excluded text is erased from the tree, so that no later step can come across it.
"""

import re
from collections.abc import Iterable
from enum import Enum, auto

from sitesearch.extract.html.conventions import (
    ATTRIBUTE_TRACE,
    CLASS_TRACE,
    REGIONS,
    SWITCHES,
    Mark,
    Switch,
)
from sitesearch.extract.html.tree import Node, Tree
from sitesearch.model.site import Site

_COMMENT_TRACE = rf"<!--\s*(?:{'|'.join(switch.off for switch in SWITCHES)})".encode()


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
        self.unnamed: set[int] = set()  # nodes whose text may not name a link's target
        self.cut: list[Node] = []
        self._marks: dict[int, Mark] = {}
        self._paths: set[int] = set()  # the nodes at or above which the state may change
        if tree.mentions(ATTRIBUTE_TRACE) or tree.mentions(CLASS_TRACE):
            for selector, mark in REGIONS:
                self._marks |= dict.fromkeys(self._locate(tree.root.css(selector)), mark)
        has_regions = Mark.ONLY in self._marks.values()
        self._included = self._locate(_matches(tree, () if has_regions else site.include))
        self._excluded = self._locate(_matches(tree, site.exclude))
        self.exclusive = has_regions or bool(self._included)
        document = tree.root.parent or tree.root  # a comment may stand before <html>
        if tree.mentions(_COMMENT_TRACE):
            self._locate(node for node in document.traverse() if node.is_comment_node)
        if self._paths:
            self._apply(document, tree.body.mem_id)

    def _locate(self, nodes: Iterable[Node]) -> set[int]:
        found = set()
        for node in nodes:
            found.add(node.mem_id)
            above: Node | None = node
            while above is not None and above.mem_id not in self._paths:
                self._paths.add(above.mem_id)
                above = above.parent
        return found

    def _apply(self, document: Node, body: int) -> None:
        pending = [(document, _State.OUTSIDE if self.exclusive else _State.OPEN, False)]
        off: set[Switch] = set()
        in_body = False
        while pending:
            node, state, in_chosen = pending.pop()
            in_body = in_body or node.mem_id == body
            if node.mem_id not in self._paths:
                if in_body and (off or state in _CUT or state is _State.OUTSIDE):
                    self._treat(list(node.traverse(include_text=True)), state, off)
            elif node.is_comment_node:
                _flip(off, node.comment_content or "")
            else:
                state = self._state(node.mem_id, state)
                if state is _State.CHOSEN and not in_chosen:
                    self.chosen.append(node)
                    in_chosen = True
                if in_body:
                    self._treat([node], state, off)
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

    def _treat(self, nodes: list[Node], state: _State, off: set[Switch]) -> None:
        is_cut = state in _CUT or any(switch.text for switch in off)
        if is_cut or state is _State.OUTSIDE or any(switch.link_text for switch in off):
            self.unnamed.update([node.mem_id for node in nodes])
        if any(switch.links for switch in off):
            self.unfollowed.update([node.mem_id for node in nodes])
        for node in nodes if is_cut else ():
            if node.is_text_node:
                node.replace_with(" ")
            elif node.is_element_node:
                self.cut.append(node)


def _matches(tree: Tree, selectors: tuple[str, ...]) -> list[Node]:
    return [node for selector in selectors for node in tree.root.css(selector)]


def _flip(off: set[Switch], comment: str) -> None:
    comment = comment.strip().lower()
    for switch in SWITCHES:
        if re.fullmatch(switch.off, comment):
            off.add(switch)
        elif re.fullmatch(switch.on, comment):
            off.discard(switch)
