"""Quote the words around a match as a URL's text directives, so that a browser finds just them.

A browser takes the first place that has a directive's words, whole and within one block, without
regard to case, accents and inline markup.
"""

import re
from urllib.parse import quote

from sitesearch.index.tokenizer import fold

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
    if not (runs := _growing_runs(body, at)):
        return ""
    start = min(first for first, _ in runs)
    earlier = fold(body[:start])
    unique = []
    for first, last in runs:
        if unique or fold(body[first:last]) not in earlier + fold(body[start : last - 1]):
            unique.append(body[first:last])
    distinct = next((text for text in unique if len(text) >= _DISTINCT_LENGTH), "")
    terms = [_escaped(distinct) if distinct else _with_context(body, runs[-1])]
    terms += map(_escaped, unique[:1])
    return "&".join(f"text={term}" for term in dict.fromkeys(terms))


def _growing_runs(body: str, at: int) -> list[Span]:
    """Return ever longer runs of a line's words around an offset. Later words are added first."""
    words = _words_of_line(body, at)
    own = next((number for number, (_, end) in enumerate(words) if end > at), len(words))
    runs = [(words[own][0], end) for _, end in words[own:] if end - words[own][0] <= _MAX_LENGTH]
    if not runs:
        return []
    end = runs[-1][1]
    return runs + [(start, end) for start, _ in words[:own][::-1] if end - start <= _MAX_LENGTH]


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
