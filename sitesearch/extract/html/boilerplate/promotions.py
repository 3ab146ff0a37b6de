"""Boilerplate rules for calls to action: buttons, sign-up boxes and teasers."""

import re

from sitesearch.extract.html.boilerplate.sections import sections_titled
from sitesearch.extract.html.boilerplate.selection import (
    ARTICLE_LENGTH,
    LARGE_SHARE,
    MINOR_SHARE,
    SMALL_SHARE,
    BlockSelection,
    PrefixSums,
)
from sitesearch.extract.html.parsing.dom import DomTree, ancestors, clean_text

_BUTTON_LINKS = "a:is([class*=btn],[class*=utton],[role=button])"
_MAX_SIGN_UP_LENGTH = 500
# A house number, a postal code or a telephone number, unlike a discount or a number of readers
_ADDRESS = re.compile(r"(?<![$€£\d,.])\d+(?![\d%+]|[,.]\d| %)")
_MAX_FIELDS = 50
_MIN_ENTRIES = 3
_MAX_BUTTON_LENGTH = 30
_TEASERS_HEADING = re.compile(
    r"(?i)(?:(?:our |the |explore |read |see )*(?:related|latest|recent|featured|more|popular"
    r"|trending|other) (?:\w+ )?(?:news|insights|posts?|articles?|stories|blogs?)"
    r"|also read|continue reading|you (?:may|might) (?:also )?(?:like|enjoy))\W*"
)


def drop_button_links(selection: BlockSelection, tree: DomTree) -> None:
    """Drop lone links that are styled as buttons, unless they are much of the page."""
    blocks, lengths, link_lengths = selection.blocks, selection.lengths, selection.link_lengths
    candidates = (
        at
        for at in selection.linked
        if lengths[at] - 2 <= link_lengths[at] <= _MAX_BUTTON_LENGTH
        and selection.kept[at]
        and not (blocks[at].level or blocks[at].protected)
    )
    if (first := next(candidates, None)) is None:
        return
    labels = {clean_text(link.text()) for link in tree.body.css(_BUTTON_LINKS)}
    if not labels:
        return
    buttons = [at for at in (first, *candidates) if blocks[at].text in labels]
    total = selection.kept_total(selection.lengths)
    if sum(selection.lengths[at] for at in buttons) < MINOR_SHARE * total:
        for at in buttons:
            selection.kept[at] = False


def drop_teaser_sections(selection: BlockSelection, heading: int) -> None:
    """Drop a section such as "Latest news" that follows the page's own text."""
    if selection.kept_total(selection.prose) < ARTICLE_LENGTH:
        return
    if not (sections := list(sections_titled(selection, _TEASERS_HEADING, heading))):
        return
    prose = selection.kept_sums(selection.prose)
    # On a listing, such a section continues the entries, whose titles are links.
    entries = PrefixSums(
        bool(block.level and linked and kept)
        for block, linked, kept in zip(
            selection.blocks, selection.link_lengths, selection.kept, strict=True
        )
    )
    selection.drop_elements(
        section
        for section in sections
        if selection.has_links(section)
        and entries.before[section.start] < _MIN_ENTRIES
        and prose.before[section.start] > max(ARTICLE_LENGTH, LARGE_SHARE * prose.total)
    )


def drop_sign_up_boxes(selection: BlockSelection, heading: int, tree: DomTree) -> None:
    """Drop the few words around a field for an e-mail address, which invite to a newsletter."""
    if not (selection.may_have_forms and tree.source_matches(rb"""type=["']?email""")):
        return
    length = selection.kept_sums(selection.lengths)
    limit = min(_MAX_SIGN_UP_LENGTH, SMALL_SHARE * length.total)
    fields = tree.body.css("input[type=email]")[:_MAX_FIELDS]
    around = {node.mem_id for field in fields for node in ancestors(field)}
    selection.drop_elements(
        element
        for element in selection.elements
        if element.node.mem_id in around
        and 0 < length.of(element) < limit
        and not element.covers(heading)
        and not element.matches_css("textarea")  # a contact form may stand with the address
        and not any(_ADDRESS.search(b.text) for b in selection.blocks[element.start : element.end])
    )
