"""Find the terms that a block of text defines, by the conventions of reference manuals.

A term is the text of a <dt> or <dfn>, a phrase or signature that has an anchor of its own, a phrase
whose class calls it a term, or the function in a synopsis.
"""

import re
from functools import lru_cache

from sitesearch.extract.html.parsing.dom import Node, clean_text

MAX_TERM_LENGTH = 80
MAX_PHRASES = 20  # only this many are examined in one block

_ARGUMENTS = re.compile(r"(?<=\w) ?[(\[=].*")
_SIGNATURE = re.compile(r"(?:\w++ \**+){0,3}?([\w.:]++)(?:\(| \([ )])")
_SYNOPSIS_CLASS = re.compile("synopsis|signature|prototype|syntax")
_TERM_CLASS = re.compile(r"(?i)(?:first|gloss|glossary-?|new|defined-?|\b)term\b|\bdefinition\b")
_CODE = {"code", "tt", "kbd"}
_HAS_WORD = re.compile(r"[^\W\d_].*\w|-\w")


def defined_terms(element: Node, text: str, phrases: list[Node]) -> tuple[str, ...]:
    """Return the terms that are defined by the block with this `element` and `text`.

    `phrases` are the block's code and emphasis elements outside links, and its empty anchors.
    """
    tag = element.tag
    found = _names_in_dt(element, text) if tag == "dt" else []
    if tag == "pre" and _SYNOPSIS_CLASS.search(element.attributes.get("class") or ""):
        found += _function_name(text)
    is_anchored = False
    for at, phrase in enumerate(phrases[:MAX_PHRASES]):
        tag = phrase.tag
        if tag == "a":
            is_anchored = _is_link_target(phrase)
            if is_anchored and not at:
                found += _function_name(text)
            elif is_anchored and _is_adjacent(phrases[at - 1], phrase):
                found.append(phrases[at - 1].text_lexbor())
            continue
        if (
            tag == "dfn"
            or (is_anchored and _is_adjacent(phrases[at - 1], phrase))
            or (tag not in _CODE and _names_a_term(phrase.attributes.get("class") or ""))
        ):
            found.append(phrase.text_lexbor())
        is_anchored = False
    if not found:
        return ()
    terms: dict[str, None] = {}
    for term in dict.fromkeys(found):
        name = clean_text(term[: 4 * MAX_TERM_LENGTH])
        name = name if name.isidentifier() else _ARGUMENTS.sub("", name).rstrip(":")
        if len(name) <= MAX_TERM_LENGTH and _HAS_WORD.search(name):
            terms[name] = None
    return tuple(terms)


@lru_cache(maxsize=256)
def _names_a_term(classes: str) -> bool:
    return bool(_TERM_CLASS.search(classes))


def _names_in_dt(term: Node, text: str) -> list[str]:
    """Return a <dt>'s names: each option, or a function or attribute, qualified and bare."""
    if text.startswith("-"):
        return [option.partition(" ")[0] for option in text.split(", ")]
    names = _function_name(text) or [text]
    _, is_qualified, own_name = (term.id or "").rpartition(".")
    return [*names, own_name] if is_qualified and own_name in _ARGUMENTS.sub("", text) else names


def _function_name(text: str) -> list[str]:
    """Return the function's name in a list if `text` is a signature, or else an empty list."""
    signature = _SIGNATURE.match(text)
    return [signature[1]] if signature else []


def _is_link_target(anchor: Node) -> bool:
    attributes = anchor.attributes
    return "href" not in attributes and bool(attributes.get("id") or "name" in attributes)


def _is_adjacent(first: Node, second: Node) -> bool:
    after = first.next
    after = after.next if after is not None and after.is_empty_text_node else after
    return after is not None and after.mem_id == second.mem_id
