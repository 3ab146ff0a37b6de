"""Text from a file, without the characters that only serve to print it."""

import re
import unicodedata

from sitesearch.extract.values import fold

_LIGATURE = re.compile("[\ufb00-\ufb06]")
# A terminal's colours, controls, soft hyphens, and the codes that symbol fonts use for bullets.
_UNPRINTED = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\uf020-\uf0ff\ufeff\ufffe\uffff]"
)


def readable(text: str) -> str:
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return fold(_UNPRINTED.sub("", text))
