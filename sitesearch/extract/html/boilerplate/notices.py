"""The boilerplate rule for a site's announcements, and for its requests to agree to its terms."""

import re
from itertools import compress

from sitesearch.extract.html.boilerplate.selection import SMALL_SHARE, BlockSelection
from sitesearch.extract.html.parsing.dom import Node, attribute

_ANNOUNCEMENT_NAME = re.compile(r"(?i)notice|promo|top-?bar|message-?bar")
_CONSENT = re.compile(
    r"By \w+ing .{0,80}\b(?:you|I) (?:\w+ )?(?:agree|consent|accept|acknowledge)"
    r".{0,200}(?i:privacy|e-?mails|marketing)"
    r"|(?:We use|(?:\S++ ){1,3}uses) cookies .{0,200}\b(?:agree|consent|accept)"
)
_POLICY_TITLE = re.compile(r"(?i)cookie|privacy|terms|polic|legal|conditions|agreement")
_MAX_CONSENT_LENGTH = 500


def drop_notices(selection: BlockSelection, heading: int) -> None:
    """Drop the announcements above the main heading, and the small print of forms and banners."""
    if not selection.may_have_forms:
        return
    length = selection.kept_sums(selection.lengths)
    limit = SMALL_SHARE * length.total
    for node, start, end in selection.element_ranges:
        if end > heading:
            break
        if 0 < length.before[end] - length.before[start] < limit and _is_announcement(node):
            selection.drop(start, end)
    if heading >= 0 and _POLICY_TITLE.search(selection.blocks[heading].text):
        return
    for at, block in compress(enumerate(selection.blocks), selection.kept[:]):
        if _CONSENT.match(block.text) and len(block.text) < min(_MAX_CONSENT_LENGTH, 2 * limit):
            selection.kept[at] = False


def _is_announcement(node: Node) -> bool:
    is_message = attribute(node, "role") in ("alert", "status")
    return is_message or bool(_ANNOUNCEMENT_NAME.search(attribute(node, "class")))
