"""Cut a page's text to a size, and tell under which headings a place in it stands.

Sizes are bytes of JSON in UTF-8. A model's tokens follow those far more closely than they follow
characters, which cost several times as much in Chinese or Thai as in English.
"""

import re
from collections.abc import Iterator

import msgspec

from sitesearch.model.document import Document, Section

_MAX_CHARACTER_BYTES = 6  # the escape of a control character
# Where a text may end, the best first.
_BREAKS = tuple(map(re.compile, (r"(?s).*\n", r"(?s).*(?:[.!?]\s|[。！？।])", r"(?s).*\s")))


def json_size(value: object) -> int:
    """Return how many bytes the value takes as JSON."""
    return len(msgspec.json.encode(value))


def end_within(text: str, start: int, limit: int, size: int) -> int:
    """Return where to end the text from `start` so that it has at most `size` bytes.

    That is `limit` if all of it fits. Otherwise it is after a line, a sentence or a word, if one
    ends in the second half of what fits.
    """
    if (limit - start + 1) * _MAX_CHARACTER_BYTES <= size:
        return limit
    end = min(limit, start + size)
    while end > start + 1 and (taken := json_size(text[start:end])) > size:
        end = start + max((end - start) * size // taken, 1)
    if end == limit:
        return end
    breaks = (pattern.match(text, (start + end) // 2, end) for pattern in _BREAKS)
    return next((found.end() for found in breaks if found), end)


def shortened(text: str, size: int) -> str:
    """Return the text, or about `size` bytes of it and an ellipsis."""
    end = end_within(text, 0, len(text), size)
    return text if end == len(text) else f"{text[:end].rstrip()} …"


def spans(text: str, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """Cut the text between two offsets into spans of at most `size` bytes."""
    while start < end:
        yield start, (start := end_within(text, start, end, size))


def sections_above(document: Document, at: int) -> list[Section]:
    """Return the section that holds an offset, after the sections that it is a part of.

    A first heading that only repeats the page's title is left out.
    """
    path: list[Section] = []
    for section in document.sections:
        if section.start > at:
            break
        if not section.level:  # a PDF's page ends no section but the page before it
            path = [each for each in path if each.level]
        else:
            path = [each for each in path if each.level < section.level]
        if not (section is document.sections[0] and section.title in document.title):
            path.append(section)
    return path
