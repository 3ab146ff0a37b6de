"""Rules for the text before and after an article."""

from sitesearch.extract.html.layout import (
    AN_ARTICLE,
    LARGE_SHARE,
    LINKED_SHARE,
    SMALL_SHARE,
    SOME_PROSE,
    Layout,
    Part,
    Tally,
)
from sitesearch.extract.html.roles import INSIDE_TEXT, Role
from sitesearch.extract.html.tree import Node

CORE_SHARE = 0.75  # of the prose


def drop_after_article(layout: Layout, title: int) -> None:
    """What follows a page's one article is teasers and promotion, unless it is structured."""
    if title < 0 or not (articles := layout.having(Role.ARTICLE)):
        return
    prose = layout.tally(layout.prose)
    whole = [
        part
        for part in articles
        if prose.of(part) >= max(AN_ARTICLE, LARGE_SHARE * prose.total)
        and prose.before[part.start] - prose.before[title] < SOME_PROSE
    ]
    if not whole:
        return
    article = whole[-1]
    later = [part for part in articles if part.start >= article.end and prose.of(part)]
    kinds = {_kind(part.node) for part in whole}
    if title < article.end and not any(_kind(part.node) in kinds for part in later):
        structured = layout.inside([*layout.having(Role.STRUCTURE), *_sequels(layout, article)])
        for at in range(article.end, len(structured)):
            layout.kept[at] &= structured[at] > 0


def _sequels(layout: Layout, article: Part) -> list[Part]:
    """What continues the article inside <main>, as a recipe or answers do: it leads nowhere."""
    end = max((main.end for main in layout.having(Role.MAIN)), default=0)
    prose = layout.tally(layout.prose)
    return [
        part
        for part in layout.parts
        if article.end <= part.start < end
        and not layout.has_links(part)
        and part.end - part.start > 1
        and prose.of(part)
    ]


def drop_around_core(layout: Layout, title: int) -> None:
    """Take lists of links from the margins of the smallest part that holds most of the prose."""
    prose = layout.tally(layout.prose)
    length, linked = layout.tally(layout.lengths).before, layout.tally(layout.linked).before
    start, end = _core(layout, prose)
    start = title if 0 <= title < start else start
    # A margin that is any wider is the listing which the prose introduces.
    widest = LINKED_SHARE * length[-1]
    start = start if length[start] < widest else 0
    end = end if length[-1] - length[end] < widest else len(layout.blocks)
    if not length[start] and length[end] == length[-1]:
        return
    structured = layout.inside(layout.having(Role.STRUCTURE))
    margins = [
        part
        for part in layout.parts
        if (part.end <= start or (part.start >= end and not structured[part.start]))
        and linked[part.end] - linked[part.start]
        > LINKED_SHARE * (length[part.end] - length[part.start])
        and not part.holds(title)
    ]
    layout.drop_parts(margins)
    if title > 0 and layout.blocks[title].level == 1 and length[title] < SMALL_SHARE * length[-1]:
        for at in range(title):
            layout.kept[at] &= layout.prose[at] > 0


def _core(layout: Layout, prose: Tally) -> tuple[int, int]:
    """The span of the smallest part that holds most of the prose, with its fellow sections."""
    before, needed = prose.before, CORE_SHARE * prose.total
    large = [part for part in layout.parts if before[part.end] - before[part.start] >= needed]
    large = [part for part in large if part.end - part.start > 1 and part.role not in INSIDE_TEXT]
    if not large:
        return 0, len(layout.blocks)
    core = large[-1]
    kinds = {_kind(part.node) for part in large[-2:] if layout.blocks[part.start].level}
    fellows = [core] + [
        part
        for part in (layout.parts if kinds - {("div",)} else ())
        if layout.blocks[part.start].level
        and not part.holds(core.start)
        and _kind(part.node) in kinds - {("div",)}
    ]
    return min(part.start for part in fellows), max(part.end for part in fellows)


def _kind(node: Node) -> tuple[str | None, ...]:
    return node.tag, *(node.attrs.get("class") or "").split()[:1]
