"""A title for a file, whose metadata is so often empty or left over from its template."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from sitesearch.model.address import split
from sitesearch.model.page import Block

_LONGEST = 120
_JUNK = re.compile(
    r"(?i)microsoft (office )?(word|powerpoint|excel)( - .*)?|[\W\d_]*|[a-z]:\\.*|/\S*|about:blank"
    r"|.*\.(do[ct][xm]?|pptx?|xlsx?|od[tps]|rtf|txt|pdf|indd|qx[dp]|ai|cdr|dvi|tex|e?ps|fm|html?)"
    r"|(powerpoint[ -])?(pr[eéä]senta\w+)( de| di| do)?( ?powerpoint)?\W*\d*|[\da-f-]{16,}"
    r"|\W*(untitled|no title|unknown|unbenannt|sans titre|sin título|(word )?do[ck]ument|title|none"
    r"|slide|folie|diapositiv[ae]|book|mappe|layout|scan|print|anonymous|unspecified|no slide title"
    r")(\W(document|presentation|spreadsheet))?[\W_]*\d*"
)
_SCRIPT = re.compile(r"(?i)(download|file|get|index|view)\w{0,8}|[\W\d_]*|[\da-f -]{16,}")


def title_of(stated: str, opening: Sequence[Block], url: str) -> str:
    """The stated title, else the chief heading or the first line of `opening`, else the name."""
    if not _JUNK.fullmatch(stated[: 4 * _LONGEST]):
        return stated
    lines = [block for block in opening[:8] if not _JUNK.fullmatch(block.text[: 4 * _LONGEST])]
    if headings := [block for block in lines if block.level and len(block.text) <= 2 * _LONGEST]:
        return min(headings, key=lambda block: block.level).text
    first = lines[0].text if lines else ""
    file = unquote(split(url)[1].partition("?")[0].rstrip("/").rpartition("/")[2])
    name = " ".join(re.split(r"[\s_+-]+", re.sub(r"\.\w{1,8}$", "", file))).strip()
    if first and len(first) <= _LONGEST:
        return first
    if first and _SCRIPT.fullmatch(name):
        return first[:_LONGEST].rsplit(" ", 1)[0] + "…"
    return name or url
