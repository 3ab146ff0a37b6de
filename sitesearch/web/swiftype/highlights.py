"""The `highlight` of a Swiftype record: each field's best match, marked with <em>."""

import html
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from sitesearch.index.doc_values import value_text
from sitesearch.index.tokenizer import stemmer_name
from sitesearch.model.query import Hit
from sitesearch.search.highlighting import Marker
from sitesearch.search.query_parser import parse
from sitesearch.search.stopwords import is_stop_word
from sitesearch.web.swiftype.options import SwiftypeOptions

_CONTEXT_BEFORE_MATCH = 20  # characters that a shortened highlight keeps before its first match
_MAX_MARKED_LENGTH = 2000  # characters of a field other than the title and the body


class RecordHighlighter:
    """Highlights the records of one answer."""

    def __init__(self, q: str, options: SwiftypeOptions, *, is_prefix: bool) -> None:
        """With `is_prefix`, the last word of `q` may be the start of a longer one."""
        self._words, self._is_prefix = parse(q).words, is_prefix
        self._marker = cache(self._new_marker)
        searched = ("sections" if name == "headings" else name for name in options.search_fields)
        self._wanted = options.highlight_fields or dict.fromkeys(
            list(searched) or ("title", "body"), (0, False)
        )

    def highlights(self, hit: Hit, fields: Mapping[str, Any]) -> dict[str, str]:
        """Return the HTML for each wanted field that has a match, or that has `fallback`."""
        marked = {"title": hit.highlighted_title, "body": hit.snippet}
        highlights = {}
        for name, (size, fallback) in self._wanted.items():
            text = marked.get(name)
            if not text and (plain := _as_text(fields.get(name))):
                text = self._marker(hit.language).mark(plain)
            if text and (fallback or "<mark>" in text):
                highlights[name] = _to_em_markup(text, size or len(text))
        return highlights

    def _new_marker(self, language: str) -> Marker:
        stemmer = stemmer_name(language)
        content = [word for word in self._words if not is_stop_word(word.typed.lower(), stemmer)]
        words = {word.text for word in content or self._words}
        prefix = self._words[-1].text if self._is_prefix and self._words else ""
        return Marker({*words, prefix} - {""}, prefix, language)


def _as_text(value: object) -> str:
    """Return a field's value as text. The items of a list are separated by commas."""
    items = value if isinstance(value, list | tuple) else [value]
    texts = (value_text(item) for item in items if isinstance(item, str | int | float))
    return ", ".join(texts)[:_MAX_MARKED_LENGTH]


def _to_em_markup(marked: str, size: int) -> str:
    """Replace <mark> with <em>, and cut the text to `size` characters around its first match."""
    pieces = [html.unescape(piece) for piece in re.split("</?mark>", marked)]
    if len(pieces) > 1 and len(pieces[0]) + len(pieces[1]) > size:
        lead = max(0, min(_CONTEXT_BEFORE_MATCH, size - len(pieces[1])))
        pieces[0] = pieces[0][len(pieces[0]) - lead :].partition(" ")[2]
    shown = []
    for number, piece in enumerate(pieces):
        if text := html.escape(piece[: max(size, 0)]):
            shown.append(f"<em>{text}</em>" if number % 2 else text)
        size -= len(piece)
    return "".join(shown)
