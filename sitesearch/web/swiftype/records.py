"""Converting a search answer to the shape of Swiftype's response."""

import math
import re
from typing import Any

from sitesearch.model.query import MAX_DEPTH, Hit, SearchAnswer
from sitesearch.web.swiftype.highlights import RecordHighlighter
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
    q = answer.corrected or options.text("q")
    highlighter = RecordHighlighter(q, options, is_prefix=answer.prefix)
    records = [_record(hit, options, highlighter) for hit in answer.hits]
    return {
        "record_count": len(answer.hits),
        "records": {options.document_type: records},
        "info": {options.document_type: info},
        "errors": {},
    }


def _record(hit: Hit, options: SwiftypeOptions, highlighter: RecordHighlighter) -> dict[str, Any]:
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
        "highlight": highlighter.highlights(hit, fields),
    }
