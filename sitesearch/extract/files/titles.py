"""Choose a title for a file, whose own title is often empty or left over from a template."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from sitesearch.model.address import split
from sitesearch.model.page import Block

_MAX_LENGTH = 120
_PLACEHOLDER_TITLE = re.compile(
    r"(?i)microsoft (office )?(word|powerpoint|excel)( - .*)?|[\W\d_]*|[a-z]:\\.*|/\S*|about:blank"
    r"|.*\.(do[ct][xm]?|pptx?|xlsx?|od[tps]|rtf|txt|pdf|indd|qx[dp]|ai|cdr|dvi|tex|e?ps|fm|html?)"
    r"|(powerpoint[ -])?(pr[eéä]senta\w+)( de| di| do)?( ?powerpoint)?\W*\d*|[\da-f-]{16,}"
    r"|\W*(untitled|no title|unknown|unbenannt|sans titre|sin título|(word )?do[ck]ument|title|none"
    r"|slide|folie|diapositiv[ae]|book|mappe|layout|scan|print|anonymous|unspecified|no slide title"
    r")(\W(document|presentation|spreadsheet))?[\W_]*\d*"
)
_MEANINGLESS_NAME = re.compile(r"(?i)(download|file|get|index|view)\w{0,8}|[\W\d_]*|[\da-f -]{16,}")


def title_of(declared: str, blocks: Sequence[Block], url: str) -> str:
    """Return the `declared` title, or else the main heading, the first line or the file's name."""
    if not _PLACEHOLDER_TITLE.fullmatch(declared[: 4 * _MAX_LENGTH]):
        return declared
    lines = [
        block
        for block in blocks[:8]
        if not _PLACEHOLDER_TITLE.fullmatch(block.text[: 4 * _MAX_LENGTH])
    ]
    if headings := [block for block in lines if block.level and len(block.text) <= 2 * _MAX_LENGTH]:
        return min(headings, key=lambda block: block.level).text
    first = lines[0].text if lines else ""
    file = unquote(split(url)[1].partition("?")[0].rstrip("/").rpartition("/")[2])
    name = " ".join(re.split(r"[\s_+-]+", re.sub(r"\.\w{1,8}$", "", file))).strip()
    if first and len(first) <= _MAX_LENGTH:
        return first
    if first and _MEANINGLESS_NAME.fullmatch(name):
        return first[:_MAX_LENGTH].rsplit(" ", 1)[0] + "…"
    return name or url
