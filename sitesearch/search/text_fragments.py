"""Quote the words around a match as a URL's text directives, so that a browser finds just them.

A browser takes the first place that has a directive's words, whole and within one block, without
regard to case and inline markup.
"""

import re
from collections.abc import Iterable
from urllib.parse import quote

Span = tuple[int, int]

# In a script without spaces, only these marks are sure to stand between whole words.
_WORD = re.compile(r"[^\s、。，．！？；：]+[、。，．！？；：]*")
_MAX_LENGTH = 150  # of a quotation
# Fewer characters might also stand in a menu, which the index does not hold.
_DISTINCT_LENGTH = 28
_CONTEXT_WORDS = 4


def text_directives(body: str, at: int) -> str:
    """Return the directives for the word at this offset, or "" if it cannot be quoted.

    The page may differ from the indexed text, as by a footnote's mark or a line break in code. So a
    shorter directive follows the first, and a browser scrolls to the first of them that it finds.
    """
    words = _words_of_line(body, at)
    own = next((number for number, (_, end) in enumerate(words) if end > at), None)
    if own is None:
        return ""
    starts, ends = [start for start, _ in words[own::-1]], [end for _, end in words[own:]]
    earlier = body[: starts[0]].lower()

    def first_unique(spans: Iterable[Span], least: int = 0) -> str:
        for start, end in spans:
            text, nearby = body[start:end].lower(), body[starts[-1] : end - 1].lower()
            if least <= len(text) <= _MAX_LENGTH and text not in nearby and text not in earlier:
                return _escaped(body[start:end])
        return ""

    forwards = [(starts[0], end) for end in ends]
    around = forwards + [(start, ends[-1]) for start in starts[1:]]
    longest = [(start, end) for start, end in around if end - start <= _MAX_LENGTH][-1:]
    if not longest:
        return ""
    first = first_unique(around, _DISTINCT_LENGTH) or _with_context(body, longest[0])
    # The second leans the other way, so that one difference cannot spoil both.
    backwards = [(start, ends[0]) for start in starts[1:]]
    second = first_unique([*backwards, *forwards[1:], forwards[0]])
    return "&".join(f"text={term}" for term in dict.fromkeys([first, second]) if term)


def _words_of_line(body: str, at: int) -> list[Span]:
    """Return the whole words near an offset, within its line."""
    line_start, line_end = body.rfind("\n", 0, at) + 1, body.find("\n", at)
    line_end = len(body) if line_end < 0 else line_end
    start, end = max(line_start, at - _MAX_LENGTH), min(line_end, at + _MAX_LENGTH)
    words = [word.span() for word in _WORD.finditer(body, start, end)]
    return words[start > line_start : len(words) - (end < line_end)]


def _with_context(body: str, span: Span) -> str:
    """Quote a text that is short or repeated, with the words that follow or else precede it.

    Those may be in another block. They tell a heading from its entry in a table of contents.
    """
    start, end = span
    text = _escaped(body[start:end])
    if after := [word for word in _words_of_line(body, end + 1) if word[0] >= end][:_CONTEXT_WORDS]:
        return f"{text},-{_escaped(body[after[0][0] : after[-1][1]])}"
    before = [word for word in _words_of_line(body, max(start - 1, 0)) if word[1] <= start]
    if before := before[-_CONTEXT_WORDS:]:
        return f"{_escaped(body[before[0][0] : before[-1][1]])}-,{text}"
    return text


def _escaped(text: str) -> str:
    """Escape a text for a directive, in which a hyphen has a meaning too."""
    return quote(text, safe="", errors="replace").replace("-", "%2D")
