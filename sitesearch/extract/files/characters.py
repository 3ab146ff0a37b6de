"""Remove from a file's text the characters that only serve to print it."""

import re
import unicodedata

from sitesearch.extract.values import normalise_space

# Ligatures, and the forms that Arabic and Hebrew letters take in print.
_PRESENTATION_FORM = re.compile("[\ufb00-\ufdfb\ufe70-\ufefc]")
# Terminal colour codes, control characters, soft hyphens, direction marks, and the bullets of
# symbol fonts.
_NON_PRINTING = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\uf020-\uf0ff\ufeff\ufffe\uffff]"
    r"|[\u200e\u200f\u202a-\u202e\u2066-\u2069]"
)


def clean_file_text(text: str) -> str:
    """Return `text` on one line, in plain letters and without non-printing characters."""
    text = _PRESENTATION_FORM.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return normalise_space(without_non_printing(text))


def without_non_printing(text: str) -> str:
    """Return `text` with only its visible characters, spaces and line breaks."""
    return _NON_PRINTING.sub("", text)
