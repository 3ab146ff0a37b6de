"""Find the line numbers that syntax highlighters put before code, or in a column beside it."""

import re

from sitesearch.extract.html.parsing.dom import DomTree, Node
from sitesearch.model.page import Block

# Each selector is run only on a page whose source matches its pattern.
_LINE_NUMBERS = {
    # Pygments, Rouge, Doxygen, CodeRay, CodeMirror, Prism, Torchlight, VuePress, GitHub, Javadoc
    rb"line[-_]?n[ou]": "[class*=lineno i],[class*=linenum i],[class*=line-n],[class*=line_n]",
    # Hexo, SyntaxHighlighter, Expressive Code
    rb"gutter": ".gutter,[class$=-gutter],.cm-gutters",
    # Chroma, GeSHi, highlight.js
    rb"""ln(?:t?["'>\s]|-num)""": ".ln,.lnt,.hljs-ln-numbers",
    # Chroma with inline styles, as Hugo has it by default
    rb"user-select": "pre [style*=user-select]",
    rb"crayon-num": ".crayon-nums",
}
_MAX_DEPTH = 6
_NUMBERED = re.compile(r"\d++(?!\.\d)")  # unlike a section's number
_AFTER_DIGITS = ":"  # text that begins with a digit sorts before this
_NUMBERS = re.compile(r"[\d\s]*+[:.|]?\s*")


def find_line_numbers(tree: DomTree, blocks: list[Block]) -> list[Node]:
    """Find the elements that are named as line numbers and hold only numbers.

    The name is not enough, because some highlighters give it to the code that they number. `blocks`
    is the text of `tree`, which spares the search on most pages.
    """
    candidates = [block.text for block in blocks if block.text < _AFTER_DIGITS]
    if not any(map(_NUMBERED.match, candidates)):
        return []
    return [
        node
        for pattern, selector in _LINE_NUMBERS.items()
        if tree.source_matches(pattern)
        for node in tree.body.css(selector)
        if node.mem_id != tree.body.mem_id and _holds_only_numbers(node)
    ]


def _holds_only_numbers(element: Node, depth: int = 0) -> bool:
    return depth < _MAX_DEPTH and all(
        _NUMBERS.fullmatch(text)
        if (text := node.text_content) is not None
        else node.tag != "code" and _holds_only_numbers(node, depth + 1)
        for node in element.iter(include_text=True)
    )
