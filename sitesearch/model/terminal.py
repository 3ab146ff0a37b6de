"""Text from a page or a visitor, made safe to show on a terminal or in a log."""

import re

# Control characters other than tab and line feed, and those that reorder a line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace the characters that could control a terminal with U+FFFD."""
    return _CONTROLS.sub("\ufffd", text)
