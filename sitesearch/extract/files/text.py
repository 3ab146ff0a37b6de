"""Read a plain text file, recognising the headings of Markdown and reStructuredText."""

import re
from collections.abc import Iterator

from sitesearch.model.page import Block

_MARKDOWN_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_RULE = re.compile(r"([=~^*#_-])\1{2,}")
_LIST_ITEM = re.compile(r"([*•+-]|\d{1,3}[.)])\s")


def text_blocks(text: str) -> Iterator[Block]:
    """Yield a block for each heading, list item and paragraph, however its lines are wrapped."""
    lines: list[str] = []
    is_code = False
    for line in map(str.strip, [*text.splitlines(), ""]):
        if line.startswith("```"):
            is_code, line = not is_code, ""
        marked = None if is_code else _MARKDOWN_HEADING.fullmatch(line)
        is_rule = _RULE.fullmatch(line)
        if lines and (not line or marked or is_rule or _LIST_ITEM.match(line)):
            is_heading = is_rule and len(lines) == 1 and not is_code
            yield Block(" ".join(lines), (1 if line[0] == "=" else 2) if is_heading else 0)
            lines = []
        if marked:
            yield Block(marked[2].removesuffix(" " + marked[1]), len(marked[1]))
        elif line and not is_rule:
            lines.append(line)
