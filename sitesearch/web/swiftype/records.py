"""Our answer, in the shape of Swiftype's."""

import html
import math
import re
from typing import Any

from sitesearch.model.query import MAX_DEPTH, Hit, SearchAnswer
from sitesearch.web.swiftype.options import Options, our_name

MAX_BODY = 5000

_OURS = ("url", "title", "description", "keywords", "image", "language", "dir1", "dir2", "site")
_DATES = ("published_at", "modified_at", "updated_at")
_LEAD = 20  # characters that a shortened highlight keeps before its first match
# Swiftype's jQuery client writes the spelling suggestion into the page as it is.
_MARKUP = re.compile('[<>"&]')


def reshape(answer: SearchAnswer, options: Options) -> dict[str, Any]:
    info: dict[str, Any] = {
        "query": options.text("q"),
        "current_page": answer.page,
        "num_pages": min(math.ceil(answer.total / answer.limit), MAX_DEPTH // answer.limit),
        "per_page": answer.limit,
        "total_result_count": answer.total,
        "facets": {name: answer.facets[our_name(name)] for name in options.facets},
    }
    if answer.corrected and options.text("spelling"):
        info["spelling_suggestion"] = {"text": _MARKUP.sub("", answer.corrected), "score": 1.0}
    return {
        "record_count": len(answer.hits),
        "records": {options.document_type: [_record(hit, options) for hit in answer.hits]},
        "info": {options.document_type: info},
        "errors": {},
    }


def _record(hit: Hit, options: Options) -> dict[str, Any]:
    fields = {
        **hit.fields,
        **{name: getattr(hit, our_name(name)) for name in (*_OURS, *_DATES)},
        "body": (hit.body or "")[:MAX_BODY].replace("\n", " "),
        "sections": [hit.section.title] if hit.section else [],
    }
    # A page's own field goes by its own name, unless ours of that name holds something.
    fields |= {name: value for name, value in hit.fields.items() if not fields[name]}
    return {
        **{name: fields[name] for name in options.fetch_fields or fields if name in fields},
        "id": hit.id,
        "external_id": hit.id,
        "_type": options.document_type,
        "_score": hit.score,
        "highlight": _highlights(hit, fields, options),
    }


def _highlights(hit: Hit, fields: dict[str, Any], options: Options) -> dict[str, str]:
    marked = {"title": hit.highlighted_title, "body": hit.snippet}
    highlights = {}
    for name, (size, fallback) in (
        options.highlight_fields or dict.fromkeys(marked, (0, False))
    ).items():
        value = fields.get(name)
        text = marked.get(name) or (html.escape(value) if isinstance(value, str) else "")
        if text and (fallback or "<mark>" in text):
            highlights[name] = _emphasised(text, size or len(text))
    return highlights


def _emphasised(marked: str, size: int) -> str:
    """Escaped text with <em> for <mark>, cut to `size` characters that hold its first match."""
    pieces = [html.unescape(piece) for piece in re.split("</?mark>", marked)]
    if len(pieces) > 1 and len(pieces[0]) + len(pieces[1]) > size:
        lead = max(0, min(_LEAD, size - len(pieces[1])))
        pieces[0] = pieces[0][len(pieces[0]) - lead :].partition(" ")[2]
    shown = []
    for number, piece in enumerate(pieces):
        if text := html.escape(piece[: max(size, 0)]):
            shown.append(f"<em>{text}</em>" if number % 2 else text)
        size -= len(piece)
    return "".join(shown)
