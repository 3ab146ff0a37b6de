"""Boilerplate rules for headings, and for the table of contents that repeats them."""

import re

from sitesearch.extract.html.boilerplate.selection import BlockSelection

_NUMBERING = re.compile(r"[\d.]+ ")
_CONTENTS_TITLE = re.compile(
    r"(?i)(?:(?:table of |page )?contents|(?:on|in) this (?:page|article|guide)|jump to\b.{0,12}"
    r"|inhalt(?:sverzeichnis)?|sommaire|table des matières|índice|indice|inhoud|目次|目录)\W*"
)


def drop_doubtful_headings(selection: BlockSelection, heading: int) -> None:
    """Drop each heading that is named like boilerplate, if the text under it was dropped."""
    kept = selection.kept
    for at in sorted(selection.doubtful_headings - {heading}, reverse=True):
        if kept[at]:
            kept[at] = _heads_kept_text(selection, at)


def _heads_kept_text(selection: BlockSelection, heading: int) -> bool:
    level = selection.blocks[heading].level
    for at in range(heading + 1, len(selection.blocks)):
        if 0 < selection.blocks[at].level <= level:
            return at == heading + 1 and bool(selection.kept[at])
        if selection.kept[at]:
            return True
    return heading == len(selection.blocks) - 1


def drop_table_of_contents(selection: BlockSelection) -> None:
    """Drop the links within the page that repeat its headings, and the title above them."""
    blocks, kept = selection.blocks, selection.kept
    if not selection.linked:
        return
    headings = {_unnumbered(blocks[at].text) for at in selection.headings if kept[at]}
    lengths, link_lengths = selection.lengths, selection.link_lengths
    entries = [
        at
        for at in selection.linked
        if 2 * link_lengths[at] > lengths[at]
        and ((text := blocks[at].text) in headings or text[0].isdecimal())
        and kept[at]
        and not blocks[at].level
        and _unnumbered(text) in headings
    ]
    if not entries:
        return
    in_tables = selection.in_tables()
    for at in entries:
        if not in_tables[at]:
            kept[at] = False
            if at and _CONTENTS_TITLE.fullmatch(blocks[at - 1].text):
                kept[at - 1] = False


def _unnumbered(text: str) -> str:
    numbering = text[0].isdecimal() and _NUMBERING.match(text)
    return text[numbering.end() :] if numbering else text
