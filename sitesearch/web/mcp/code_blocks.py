"""Write a page's code as fenced Markdown, with the layout that it has on the page.

The index holds each block of text on one line. The line breaks and the indentation of code come
from the page in the catalog. Only white space is taken from there, and every word from the index.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from msgspec import Struct

from sitesearch.model.page import Block

_SPACE = re.compile(r"\s+")
_MAX_SPACE = 200  # characters between two words, so that a single word always fits in an answer


class _CodeLine(Struct):
    """A line of the body that is code."""

    start: int
    end: int
    written: str  # the same words, with the page's white space
    opening: str  # the fence before it, or "" if it continues the code of the line above
    closing: str


class CodeBlocks:
    """The lines of a document's body that are code."""

    def __init__(self, body: str, blocks: Sequence[Block]) -> None:
        """`blocks` are the stored page's. The body has them in order, without the template's."""
        self._body = body
        self._lines: list[_CodeLine] = []
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", body))])
        remaining, start = iter(blocks), 0
        for text in body.split("\n"):
            block = next((each for each in remaining if each.text == text), None)
            if block and block.code:
                written = block.code if block.code.split() == text.split(" ") else text
                line = _CodeLine(start, start + len(text), written, f"{fence}\n", f"\n{fence}")
                # Some highlighters make an element, and so a block, of each line of code.
                if self._lines and self._lines[-1].end + 1 == start:
                    self._lines[-1].closing = line.opening = ""
                self._lines.append(line)
            start += len(text) + 1

    def markdown(self, start: int, end: int) -> str:
        """Return the body between two offsets. A later part may close a fence that it opens."""
        return "".join(self._pieces(start, end))

    def _pieces(self, start: int, end: int) -> Iterator[str]:
        first = bisect_right(self._lines, start, key=lambda line: line.end)
        for line in self._lines[first : bisect_left(self._lines, end, key=lambda line: line.start)]:
            yield _as_text(self._body[start : line.start])
            yield self._as_code(line, max(start, line.start), min(end, line.end))
            start = line.end
        yield _as_text(self._body[start:end])

    def _as_code(self, line: _CodeLine, start: int, end: int) -> str:
        words = line.written.strip()
        spaces = iter(_SPACE.findall(words)[self._body.count(" ", line.start, start) :])
        text = re.sub(" ", lambda _: next(spaces)[:_MAX_SPACE], self._body[start:end])
        if start == line.start:
            indentation = line.written.partition(words)[0].rpartition("\n")[2]
            text = line.opening + indentation[:_MAX_SPACE] + text
        return text + line.closing if end == line.end else text


def _as_text(text: str) -> str:
    """Escape the lines that would pass for a heading or a fence."""
    return re.sub(r"(?m)^(?=#+ |```)", r"\\", text)
