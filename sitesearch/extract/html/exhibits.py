"""The tables and code in a page's main text, which neither a name nor a template takes."""

from msgspec.structs import replace

from sitesearch.extract.html.layout import LARGE_SHARE, Layout, Part
from sitesearch.extract.html.roles import Role

_FEWEST_CELLS = 4


def keep_exhibits(layout: Layout, title: int) -> None:
    """Their cells may well be the same on most pages, as "Material: wool" is in a shop."""
    found = [part for part in layout.having(Role.STRUCTURE) if _is_exhibit(layout, part, title)]
    if not found:
        return
    end = _end_of_text(layout, title)
    framed = layout.inside(p for p in layout.having(Role.FRAME, Role.DIALOG) if p.start > title)
    done = 0
    for part in sorted(found, key=lambda part: part.start):
        if part.end > end or framed[part.start]:
            continue
        for at in range(max(part.start, done), part.end):
            layout.kept[at] = True
            layout.blocks[at] = replace(layout.blocks[at], chosen=True)
        done = max(done, part.end)


def _is_exhibit(layout: Layout, part: Part, title: int) -> bool:
    if not 0 <= title < part.start:
        return False
    tag = part.node.tag
    if tag not in ("table", "dl"):
        return tag == "pre"
    return not layout.has_links(part) and (tag == "dl" or part.end - part.start >= _FEWEST_CELLS)


def _end_of_text(layout: Layout, title: int) -> int:
    """Where the smallest part ends that holds the heading and much of what is kept."""
    weight = layout.tally(layout.weights)
    around = [part for part in layout.parts if part.start <= title < part.end - 1]
    large = [part for part in around if weight.of(part) >= LARGE_SHARE * weight.total]
    return large[-1].end if large else len(layout.blocks)
