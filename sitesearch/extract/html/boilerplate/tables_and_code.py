"""Find the tables and code blocks that boilerplate removal must keep."""

from msgspec.structs import force_setattr

from sitesearch.extract.html.boilerplate.roles import Role
from sitesearch.extract.html.boilerplate.selection import LARGE_SHARE, BlockElement, BlockSelection

_MIN_CELLS = 4


def keep_tables_and_code(selection: BlockSelection, heading: int) -> None:
    """Keep the tables and code in the main text, whatever their class names suggest.

    Their blocks are also marked as `protected`, which template removal respects. A cell may
    well be the same on most pages, as "Material: wool" is in a shop.
    """
    found = [
        element
        for element in selection.with_role(Role.STRUCTURED)
        if _is_table_or_code(selection, element, heading)
    ]
    if not found:
        return
    end = _end_of_text(selection, heading)
    site_wide = selection.nesting_counts(
        p for p in selection.with_role(Role.SITE_WIDE, Role.DIALOG) if p.start > heading
    )
    done = 0
    for element in sorted(found, key=lambda element: element.start):
        if element.end > end or site_wide[element.start]:
            continue
        for at in range(max(element.start, done), element.end):
            selection.kept[at] = True
            # The block is not shared with anything else yet, and a copy would take longer.
            force_setattr(selection.blocks[at], "protected", True)
        done = max(done, element.end)


def _is_table_or_code(selection: BlockSelection, element: BlockElement, heading: int) -> bool:
    if not 0 <= heading < element.start:
        return False
    tag = element.node.tag
    if tag not in ("table", "dl"):
        return tag == "pre"
    return not selection.has_links(element) and (
        tag == "dl" or element.end - element.start >= _MIN_CELLS
    )


def _end_of_text(selection: BlockSelection, heading: int) -> int:
    """Return the end of the smallest element that holds the heading and much of the kept text."""
    weight = selection.kept_sums(selection.weights)
    around = [
        element for element in selection.containers if element.start <= heading < element.end - 1
    ]
    large = [element for element in around if weight.of(element) >= LARGE_SHARE * weight.total]
    return large[-1].end if large else len(selection.blocks)
