"""The lines of a page's body, and where a passage that is made of them begins and ends."""

import re
from bisect import bisect_left, bisect_right

from msgspec import Struct

from sitesearch.model.document import Document
from sitesearch.search.page_text import end_within, json_size, spans

_MAX_LABEL_LENGTH = 80
_LINE = re.compile(r"[^\n]+")


class Span(Struct, frozen=True):
    """A part of a document's body, by its offsets in characters."""

    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class PageLines:
    """Numbers the lines of a page, and makes passages of at most `size` bytes from them.

    A long paragraph counts as several lines, so that a passage can begin inside it.
    """

    def __init__(self, document: Document, size: int) -> None:
        self._body, self._size = document.body, size
        self._section_starts = [section.start for section in document.sections]
        self._spans = [
            span
            for line in _LINE.finditer(self._body)
            for span in spans(self._body, *line.span(), size * 2 // 3)
        ]
        self.starts = [start for start, _ in self._spans]
        self.texts = [self._body[start:end] for start, end in self._spans]

    def passage_at(self, number: int) -> Span:
        """Return the passage from a line on, or from the label that stands just before the line."""
        if self._continues_section(number) and self._is_lone_label(number - 1):
            number -= 1
        start = self.starts[number]
        limit = self.section_end(start)
        # A heading alone answers nothing, so a very short section goes on into the next.
        shortest = 0 if self._continues_section(number) else self._size // 8
        while limit < min(start + shortest, len(self._body)):
            limit = self.section_end(limit)
        end = end_within(self._body, start, limit, self._size)
        last = bisect_left(self.starts, end) - 1
        if end < limit and last > number and self._is_lone_label(last):
            end = self.starts[last]  # it belongs to what follows
        return Span(start, end)

    def with_context(self, span: Span) -> Span:
        """Lengthen a passage that its section's end has cut short, by the lines before it."""
        number = bisect_left(self.starts, span.start)
        while self._continues_section(number):
            if json_size(self._body[self.starts[number - 1] : span.end]) > self._size // 2:
                break
            number -= 1
        return Span(self.starts[number], span.end)

    def is_label(self, number: int) -> bool:
        """Tell whether a line is likely to be a heading, a defined term or a table's cell."""
        start, end = self._spans[number]
        is_whole_line = not start or self._body[start - 1] == "\n"
        return (
            is_whole_line and end - start <= _MAX_LABEL_LENGTH and self._body[end - 1] not in ".。"
        )

    def _is_lone_label(self, number: int) -> bool:
        """Tell whether a line is a label for the text after it, as a defined term is."""
        has_text = number + 1 < len(self._spans) and not self.is_label(number + 1)
        is_introduced = self._body.endswith(":\n", 0, self.starts[number])  # as code is
        return has_text and self.is_label(number) and not is_introduced

    def _continues_section(self, number: int) -> bool:
        """Tell whether a line is in the same section as the line before it."""
        starts = self.starts
        return number > 0 and self.section_end(starts[number - 1]) > starts[number]

    def numbers_in(self, span: Span) -> range:
        """Return the lines that lie wholly in the span, and always its first."""
        first = bisect_left(self.starts, span.start)
        last = bisect_left(self.starts, span.end) - 1
        return range(first, max(last + (self._spans[last][1] <= span.end), first + 1))

    def section_end(self, at: int) -> int:
        """Return where the section that holds an offset ends."""
        following = bisect_right(self._section_starts, at)
        is_last = following == len(self._section_starts)
        return len(self._body) if is_last else self._section_starts[following]
