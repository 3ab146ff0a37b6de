"""Choose the passage of a page that best shows why it matched, and highlight the query in it."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sitesearch.model.document import Document, Section
from sitesearch.search.highlighting import Marker
from sitesearch.search.match_finder import CONTEXT_BEFORE, SNIPPET_LENGTH, MatchFinder

PASSAGE_SNIPPET_LENGTH = 320  # longer, since no word shows where in the passage the match is
_UNPUNCTUATED_LINE_END = re.compile(r"\n(?<![.!?:;,。！？]\n)")
_SENTENCE_END = re.compile(r"\n|[.!?:]\s|[。！？]")


class Snippet(NamedTuple):
    """A passage of a page, and where in the page a visitor should land."""

    html: str
    section: Section | None = None  # the last one before the match that has an anchor
    match: int | None = None  # its offset in the body, or None if the page as a whole matches


class Highlighter:
    """Makes snippets and highlights text, for one query and the pages of one language."""

    def __init__(
        self,
        idfs: Mapping[str, float],
        prefix: str,
        language: str,
        wordings: Sequence[Sequence[str]] = (),
    ) -> None:
        """`idfs` maps each folded query word, in the query's order, to its IDF.

        Words that start with `prefix` are highlighted too, unless it is empty. If `idfs` holds
        synonyms as well, `wordings` lists the sets of words that each make up the whole query,
        with the typed ones first.
        """
        self._marker = Marker(idfs, prefix, language)
        self._finder = MatchFinder(self._marker, idfs, wordings or [list(idfs)])

    def mark(self, text: str) -> str:
        """Return `text` as escaped HTML, with the matching words in `<mark>` elements."""
        return self._marker.mark(text)

    def snippet_for(self, document: Document) -> Snippet:
        """Return the passage that shows best why the page matches."""
        body = document.body
        text_start = _text_start(document)
        # Someone who searches for a page's title wants the whole page, not one of its sections.
        title_matches = self._finder.is_in_text(document.title)
        at = self._finder.best_offset(document, text_start, title_matches)
        match = None if title_matches else at
        section = None if match is None else _section_at(document, match)
        if section is None and self._finder.is_in_text(document.description):
            return Snippet(self._excerpt(document.description, 0), None, match)
        if at is None:
            return self.passage_snippet(document, None)
        floor = max(at - CONTEXT_BEFORE, section.start if section else text_start)
        ends = [end.end() for end in _SENTENCE_END.finditer(body, max(floor - 1, 0), at)]
        if ends or floor == 0:
            html = self._excerpt(body, ends[-1] if ends else 0)
        else:
            html = "… " + self._excerpt(body, body.find(" ", floor, at) + 1 or floor)
        return Snippet(html, section, match)

    def has_all_words(self, document: Document) -> bool:
        """Tell whether the page's own text has every query word, so that they can be shown."""
        return self._finder.is_in_page(document)

    def passage_snippet(self, document: Document, start: int | None) -> Snippet:
        """Return the snippet for the passage at this offset in the body.

        An offset of None stands for the page as a whole.
        """
        body, text_start = document.body, _text_start(document)
        if start is None:
            return Snippet(self._excerpt(document.description or body[text_start:] or body, 0))
        section = _section_at(document, start)
        if section and section.start == start and body.startswith(f"{section.title}\n", start):
            start += len(section.title) + 1  # the link shows the heading already
        start = max(start, text_start)
        return Snippet(self._excerpt(body, start, PASSAGE_SNIPPET_LENGTH), section, start)

    def _excerpt(self, text: str, start: int, length: int = SNIPPET_LENGTH) -> str:
        end, more = start + length, ""
        if end < len(text):
            space = max(text.rfind(" ", end - 30, end), text.rfind("\n", end - 30, end))
            end, more = space if space > 0 else end, " …"
        return self.mark(_UNPUNCTUATED_LINE_END.sub(" · ", text[start:end].strip())) + more


def _text_start(document: Document) -> int:
    """Return the offset in the body after a first line that only repeats the title, or 0."""
    first, line_end, _ = document.body[: len(document.title) + 1].partition("\n")
    return len(first) + 1 if line_end and first in document.title else 0


def _section_at(document: Document, at: int) -> Section | None:
    """Return the last section before `at` that has an anchor, unless it is the page's title."""
    passed = bisect_right(document.sections, at, key=lambda section: section.start)
    linked = next((s for s in reversed(document.sections[:passed]) if s.anchor), None)
    is_title = linked and (
        linked.title == document.title
        or (linked is document.sections[0] and linked.title in document.title)
    )
    return None if is_title else linked
