"""Remove from a file's text the characters that only serve to print it."""

import re
import unicodedata

from sitesearch.extract.values import normalise_space

_LIGATURE = re.compile("[\ufb00-\ufb06]")
# Terminal colour codes, control characters, soft hyphens, and the bullets of symbol fonts.
_NON_PRINTING = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\uf020-\uf0ff\ufeff\ufffe\uffff]"
)


def clean_file_text(text: str) -> str:
    """Return `text` on one line, with ligatures expanded and non-printing characters removed."""
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return normalise_space(_NON_PRINTING.sub("", text))
