"""Find the sections of a page by their headings, whether or not an element encloses each."""

import re
from collections.abc import Iterator
from itertools import compress

from sitesearch.extract.html.boilerplate.roles import Role
from sitesearch.extract.html.boilerplate.selection import BlockElement, BlockSelection

_MAX_TITLE_LENGTH = 60
_MAX_SECTIONS = 20
_MAX_TITLE_BAR_BLOCKS = 4  # a heading may share an element with a subtitle and "See all"


def sections_titled(
    selection: BlockSelection, title: re.Pattern[str], heading: int
) -> Iterator[BlockElement]:
    """Yield the kept sections whose heading matches `title`, unless they hold the main heading."""
    starts = [
        at
        for at in selection.headings
        if selection.kept[at]
        and len(text := selection.blocks[at].text) <= _MAX_TITLE_LENGTH
        and title.fullmatch(text)
    ]
    for start in starts[:_MAX_SECTIONS]:
        if (section := _section_at(selection, start)) and not section.covers(heading):
            yield section


def _section_at(selection: BlockSelection, start: int) -> BlockElement | None:
    """Return the blocks from a heading to the next of its rank, or to the end of its element."""
    blocks, level = selection.blocks, selection.blocks[start].level
    around = [
        element for element in selection.containers if element.start <= start < element.end - 1
    ]
    if not around:
        return None
    parent = around.pop()
    while around and around[-1].start == start and _is_title_bar(selection, parent):
        parent = around.pop()
    # The linked titles of teasers may have any rank, and so may the titles of their dialogs.
    in_dialogs = selection.nesting_counts(
        box for box in selection.with_role(Role.DIALOG, Role.UNLIKELY) if box.start > start
    )
    ends = (
        at
        for at in range(start + 1, parent.end)
        if 0 < blocks[at].level <= level and not (selection.link_lengths[at] or in_dialogs[at])
    )
    return BlockElement(start, next(ends, parent.end), None, parent.node)


def _is_title_bar(selection: BlockSelection, element: BlockElement) -> bool:
    blocks = slice(element.start, element.end)
    return element.end - element.start <= _MAX_TITLE_BAR_BLOCKS and not any(
        compress(selection.prose[blocks], selection.kept[blocks])
    )
