"""Read the marks that stand in or beside a word and are no part of it: footnotes and readings."""

import re

from sitesearch.extract.html.parsing.dom import Node

_FOOTNOTE_MARK = re.compile(
    r"\s*[\[(]?(?:(?:\w{1,6} )?\d{1,3}[a-z]?|[a-z]|[ivx]{1,4}|[*†‡]+)[\])]?\s*"
)
MAX_MARK_LENGTH = 12
_FOOTNOTE_NAME = re.compile(r"(?i)note|fn|ftn|cite|ref")
_WORD_AT_END = re.compile(r"[^\W\d_][a-zß-ÿа-я]{2}\Z")
_READING_TAGS = {"rt", "rp", "rtc"}


def is_footnote_link(link: Node) -> bool:
    """Tell whether a link is a footnote's mark, such as "1", "[a]" or "†"."""
    text = link.text_lexbor()  # the same as `text`, and quicker
    if len(text) > MAX_MARK_LENGTH or not _FOOTNOTE_MARK.fullmatch(text):
        return False
    attributes = link.attributes
    _, is_fragment, target = (attributes.get("href") or "").partition("#")
    if not is_fragment:
        return False
    if any(node is not None and node.tag == "sup" for node in (link.parent, link.first_child)):
        return True
    if "footnote-ref" in (attributes.get("class") or "") or attributes.get("role") == "doc-noteref":
        return True
    # A link to "table 2" or "step 3" stands after a space, and is part of its sentence.
    before = link.prev.text_content if link.prev is not None else None
    is_glued = bool(before) and not (before or "")[-1].isspace()
    return is_glued and bool(_FOOTNOTE_NAME.search(f"{target} {attributes.get('class')}"))


def is_footnote_letter(superscript: str, before: str) -> bool:
    """Tell whether a superscript is a footnote's letter, and no ending like that of "1st"."""
    return len(superscript) == 1 and bool(_WORD_AT_END.search(before[-3:]))


def remove_readings(ruby: Node) -> None:
    """Remove the readings from a <ruby> element, and the spaces that set them off in the source."""
    for node in list(ruby.iter(include_text=True)):
        if node.tag in _READING_TAGS:
            node.decompose(recursive=False)
        elif (text := node.text_content) and text != text.strip():
            node.replace_with(text.strip())
