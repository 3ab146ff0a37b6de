"""What a block defines, told by the habits of reference writing.

A term is the text of a <dt> or <dfn>, a phrase or signature that has an anchor to itself, a phrase
whose class calls it a term, or the function in a synopsis.
"""

import re

from sitesearch.extract.html.tree import Node, clean

LONGEST_TERM = 80
MOST_PHRASES = 20  # looked at in one block

_ARGUMENTS = re.compile(r"(?<=\w) ?[(\[=].*")
_SIGNATURE = re.compile(r"(?:\w++ \**+){0,3}?([\w.:]++)(?:\(| \([ )])")
_SYNOPSIS_CLASS = re.compile("synopsis|signature|prototype|syntax")
_TERM_CLASS = re.compile(r"(?i)(?:first|gloss|glossary-?|new|defined-?|\b)term\b|\bdefinition\b")
_CODE = {"code", "tt", "kbd"}
_WORDY = re.compile(r"[^\W\d_].*\w|-\w")


def defined_terms(element: Node, text: str, phrases: list[Node]) -> tuple[str, ...]:
    """`phrases` are the block's code and emphasis outside links, and its empty anchors."""
    found = _listed(element, text) if element.tag == "dt" else []
    if element.tag == "pre" and _SYNOPSIS_CLASS.search(element.attrs.get("class") or ""):
        found += _called(text)
    is_anchored = False
    for at, phrase in enumerate(phrases[:MOST_PHRASES]):
        tag = phrase.tag
        if tag == "a":
            is_anchored = _is_target(phrase)
            if is_anchored and not at:
                found += _called(text)
            elif is_anchored and _touches(phrases[at - 1], phrase):
                found.append(phrases[at - 1].text())
            continue
        if (
            tag == "dfn"
            or (is_anchored and _touches(phrases[at - 1], phrase))
            or (tag not in _CODE and _TERM_CLASS.search(phrase.attrs.get("class") or ""))
        ):
            found.append(phrase.text())
        is_anchored = False
    if not found:
        return ()
    names = (_ARGUMENTS.sub("", clean(term[: 4 * LONGEST_TERM])).rstrip(":") for term in found)
    return tuple(dict.fromkeys(n for n in names if len(n) <= LONGEST_TERM and _WORDY.search(n)))


def _listed(term: Node, text: str) -> list[str]:
    """The names in a <dt>: each option, or a function or attribute with and without its owner."""
    if text.startswith("-"):
        return [option.partition(" ")[0] for option in text.split(", ")]
    names = _called(text) or [text]
    own_name = (term.id or "").rpartition(".")[2] if "." in (term.id or "") else ""
    return [*names, own_name] if own_name in _ARGUMENTS.sub("", text) else names


def _called(text: str) -> list[str]:
    """The function of which `text` is the signature."""
    signature = _SIGNATURE.match(text)
    return [signature[1]] if signature else []


def _is_target(anchor: Node) -> bool:
    return "href" not in anchor.attrs and bool(anchor.id or "name" in anchor.attrs)


def _touches(first: Node, second: Node) -> bool:
    after = first.next
    after = after.next if after is not None and after.is_empty_text_node else after
    return after is not None and after.mem_id == second.mem_id
