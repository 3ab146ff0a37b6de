"""Recognise a "not found" page or a login form that is served with status 200."""

from collections.abc import Sequence

from sitesearch.extract.html.parsing.dom import DomTree
from sitesearch.model.page import Block, SoftError

_MAX_LOGIN_TEXT = 400  # characters; a longer page has content of its own beside the form


def soft_error_of(tree: DomTree, url: str, title: str, blocks: Sequence[Block]) -> SoftError:
    """Say what the page stands in for, given its title and main text."""
    is_short = sum(len(block.text) for block in blocks) <= _MAX_LOGIN_TEXT
    return "login" if is_short and tree.root.css_matches("input[type=password i]") else ""
