"""Converting a search answer to the shape of Swiftype's response."""

import html
import math
import re
from typing import Any

from sitesearch.model.query import MAX_DEPTH, Hit, SearchAnswer
from sitesearch.web.swiftype.options import SwiftypeOptions, native_field_name

MAX_BODY = 5000

_STANDARD_FIELDS = (
    "url",
    "title",
    "description",
    "keywords",
    "image",
    "language",
    "dir1",
    "dir2",
    "site",
)
_DATE_FIELDS = ("published_at", "modified_at", "updated_at")
_CONTEXT_BEFORE_MATCH = 20  # characters that a shortened highlight keeps before its first match
# Swiftype's jQuery client writes the spelling suggestion into the page as it is.
_MARKUP = re.compile('[<>"&]')


def swiftype_response(answer: SearchAnswer, options: SwiftypeOptions) -> dict[str, Any]:
    """The JSON that Swiftype would send for these results, with `records` and `info`."""
    info: dict[str, Any] = {
        "query": options.text("q"),
        "current_page": answer.page,
        "num_pages": min(math.ceil(answer.total / answer.limit), MAX_DEPTH // answer.limit),
        "per_page": answer.limit,
        "total_result_count": answer.total,
        "facets": {name: answer.facets[native_field_name(name)] for name in options.facets},
    }
    if answer.corrected and options.text("spelling"):
        info["spelling_suggestion"] = {"text": _MARKUP.sub("", answer.corrected), "score": 1.0}
    return {
        "record_count": len(answer.hits),
        "records": {options.document_type: [_record(hit, options) for hit in answer.hits]},
        "info": {options.document_type: info},
        "errors": {},
    }


def _record(hit: Hit, options: SwiftypeOptions) -> dict[str, Any]:
    fields = {
        **hit.fields,
        **{
            name: getattr(hit, native_field_name(name))
            for name in (*_STANDARD_FIELDS, *_DATE_FIELDS)
        },
        "body": (hit.body or "")[:MAX_BODY].replace("\n", " "),
        "sections": [hit.section.title] if hit.section else [],
    }
    # A custom field keeps its own name, unless the standard field of that name has a value.
    fields |= {name: value for name, value in hit.fields.items() if not fields[name]}
    return {
        **{name: fields[name] for name in options.fetch_fields or fields if name in fields},
        "id": hit.id,
        "external_id": hit.id,
        "_type": options.document_type,
        "_score": hit.score,
        "highlight": _highlights(hit, fields, options),
    }


def _highlights(hit: Hit, fields: dict[str, Any], options: SwiftypeOptions) -> dict[str, str]:
    marked = {"title": hit.highlighted_title, "body": hit.snippet}
    highlights = {}
    for name, (size, fallback) in (
        options.highlight_fields or dict.fromkeys(marked, (0, False))
    ).items():
        value = fields.get(name)
        text = marked.get(name) or (html.escape(value) if isinstance(value, str) else "")
        if text and (fallback or "<mark>" in text):
            highlights[name] = _to_em_markup(text, size or len(text))
    return highlights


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
