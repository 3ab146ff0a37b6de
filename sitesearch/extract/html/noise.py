"""The rules of automatic extraction. All text is content until one of them takes it away.

Losing real text is worse than keeping noise, so each rule asks for more evidence the more it
would take. Amounts are in characters, and shares are of the text that earlier rules have left.
"""

import re
from collections import Counter
from itertools import compress

from msgspec.structs import replace

from sitesearch.extract.html.layout import Layout, Part, Tally
from sitesearch.extract.html.roles import Role
from sitesearch.extract.html.tree import Node

A_PARAGRAPH = 100
SOME_PROSE = 600  # a few paragraphs
AN_ARTICLE = 1500
A_LONG_ARTICLE = 2500
SMALL_SHARE = 0.12
MINOR_SHARE = 0.25
LARGE_SHARE = 0.4
CORE_SHARE = 0.75
LINKED_SHARE = 0.3
SHORTEST_COPY = 100

_LEADS_AWAY = re.compile(
    r"(?i)(?:(?:related|similar|recommended|popular|recent|latest|trending|more) "
    r"(?:posts?|articles?|stories|products|reading|threads|from .*|like this)"
    r"|you (?:may|might) (?:also )?(?:like|be interested|enjoy).*|(?:read|up) next|keep reading"
    r"|leave a (?:reply|comment).*|about the authors?|share this.*|customers (?:also|who) .*"
    r"|(?:subscribe|sign up) (?:to|for) .*newsletter.*|recently viewed.*|on this page)\W*"
)
_TEXT_TAGS = {"p", "pre", "ul", "ol", "dl", "table", "blockquote", "h1", "h2", "h3", "h4"}
_INSIDE_TEXT = (Role.FLOW, Role.STRUCTURE)


def remove_noise(layout: Layout) -> None:
    title = _title(layout)
    _drop_frame(layout, title)
    _narrow_to_main(layout, title)
    _drop_extras(layout, title)
    if layout.tally(layout.prose).total > SOME_PROSE:
        _drop_after_article(layout, title)
        _drop_around_core(layout, title)
    _drop_second_versions(layout)
    _drop_repeated_labels(layout)


def _title(layout: Layout) -> int:
    """The block that is the page's own heading, or -1. No rule takes it."""
    framed = layout.inside(layout.having(Role.FRAME, Role.DIALOG, Role.ASIDE))
    main = layout.inside(layout.having(Role.MAIN))
    ranks = [
        (framed[at] > 0, block.level, not main[at], layout.linked[at] > 0, at)
        for at, block in enumerate(layout.blocks)
        if block.level == 1 or (block.level == 2 and not framed[at])
    ]
    return min(ranks)[-1] if ranks else -1


def _drop_frame(layout: Layout, title: int) -> None:
    if not (suspects := layout.having(Role.FRAME, Role.HEADER, Role.DIALOG, Role.ASIDE)):
        return
    weight, prose = layout.tally(layout.weights), layout.tally(layout.prose)
    mains = layout.having(Role.MAIN)[:1]

    def is_frame(part: Part) -> bool:
        if part.holds(title):
            return False
        if any(part.start <= main.start and main.end <= part.end for main in mains):
            return False
        if part.role is Role.HEADER and (part.start > title >= 0 or _heads_content(part.node)):
            return False
        if part.role is Role.ASIDE and _is_in_flow(part.node):
            return False
        if part.role is Role.DIALOG and any(main.holds(part.start) for main in mains):
            return prose.of(part) < A_PARAGRAPH or part.node.css_matches("input")
        if weight.of(part) < LARGE_SHARE * weight.total:
            return True
        # A frame that is this large may be a tag left open, or a forum's <noscript> version.
        rest = prose.total - prose.of(part)
        return prose.of(part) < SOME_PROSE or (
            rest > SOME_PROSE / 2 and part.node.tag != "noscript"
        )

    layout.drop_parts(filter(is_frame, suspects))


def _narrow_to_main(layout: Layout, title: int) -> None:
    if not (mains := layout.having(Role.MAIN)):
        return
    weight, prose = layout.tally(layout.weights), layout.tally(layout.prose)
    start, end = min(part.start for part in mains), max(part.end for part in mains)
    main = replace(mains[0], start=start, end=end)
    holds_page = start <= title < end - 1 and prose.total - prose.of(main) < SOME_PROSE
    if holds_page or weight.of(main) > MINOR_SHARE * weight.total:
        # The heading, with a standfirst, often stands just before <main>.
        is_just_before = 0 <= start - title < 9 and title >= 0 and layout.blocks[title].level == 1
        layout.drop(0, title if is_just_before and not layout.linked[title] else start)
        layout.drop(end, len(layout.blocks))


def _drop_extras(layout: Layout, title: int) -> None:
    if not (
        suspects := layout.having(Role.MENU, Role.CONTROLS, Role.EXTRA) + _leading_away(layout)
    ):
        return
    weight, prose = layout.tally(layout.weights), layout.tally(layout.prose)
    length, linked = layout.tally(layout.lengths), layout.tally(layout.linked)

    def is_extra(part: Part) -> bool:
        if part.holds(title) or not weight.of(part):
            return False
        share, rest = weight.of(part) / weight.total, prose.total - prose.of(part)
        if part.role is Role.MENU and linked.of(part) < LINKED_SHARE * length.of(part):
            return False
        if part.role in (Role.MENU, Role.CONTROLS):
            return share < MINOR_SHARE and prose.of(part) < LINKED_SHARE * length.of(part)
        return (
            share < SMALL_SHARE
            or (share < LARGE_SHARE and (rest > SOME_PROSE or not prose.of(part)))
            or (rest > A_LONG_ARTICLE and 0 <= title < part.start)
        )

    before = layout.kept[:]
    extras = list(filter(is_extra, suspects))
    layout.drop_parts(extras)
    # Names that cover much of a page with no article are those of the things that it lists.
    is_article = layout.tally(layout.prose).total >= A_LONG_ARTICLE
    if not is_article and layout.tally(layout.weights).total < (1 - LARGE_SHARE) * weight.total:
        layout.kept = before
        small = SMALL_SHARE * weight.total
        layout.drop_parts(p for p in extras if not prose.of(p) and weight.of(p) < small)


def _leading_away(layout: Layout) -> list[Part]:
    """The parts that have one heading of their own, such as "Related posts", and links."""
    blocks = layout.blocks
    starts = {at for at, b in enumerate(blocks) if b.level > 1 and _LEADS_AWAY.fullmatch(b.text)}
    if not starts:
        return []
    length, linked = layout.tally(layout.lengths), layout.tally(layout.linked)
    headings = Tally(
        b.level > 0 and not links for b, links in zip(blocks, layout.linked, strict=True)
    )
    return [
        replace(part, role=Role.EXTRA)
        for part in layout.parts
        if part.start in starts
        and headings.of(part) <= 1
        and linked.of(part)
        and length.of(part) < MINOR_SHARE * length.total
    ]


def _drop_after_article(layout: Layout, title: int) -> None:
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
        structured = layout.inside(layout.having(Role.STRUCTURE))
        for at in range(article.end, len(structured)):
            layout.kept[at] &= structured[at] > 0


def _drop_around_core(layout: Layout, title: int) -> None:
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
    large = [part for part in large if part.end - part.start > 1 and part.role not in _INSIDE_TEXT]
    if not large:
        return 0, len(layout.blocks)
    fellows = [large[-1]]
    if kinds := {_kind(part.node) for part in large[-2:] if layout.blocks[part.start].level}:
        headed = (part for part in layout.parts if layout.blocks[part.start].level)
        fellows += [part for part in headed if _kind(part.node) in kinds - {("div",)}]
    return min(part.start for part in fellows), max(part.end for part in fellows)


def _drop_repeated_labels(layout: Layout) -> None:
    """Keep only the first "Reply" or "Add to cart"."""
    texts = [block.text for block in layout.blocks]
    counts = Counter(texts)
    if len(counts) == len(texts):
        return
    # In a table, a list or a note, a repeat is meant.
    in_text = layout.inside(layout.having(*_INSIDE_TEXT))
    seen = set()
    loose = [at for at in compress(range(len(texts)), layout.kept) if not in_text[at]]
    for at in loose:
        if counts[text := texts[at]] > 2 and not any(map(str.isdigit, text)):
            layout.kept[at] = text not in seen
            seen.add(text)


def _drop_second_versions(layout: Layout) -> None:
    """Take the copies that are made for phones and for carousels."""
    length, digest = layout.tally(layout.lengths), layout.tally(hash(b.text) for b in layout.blocks)
    first_ends: dict[float, int] = {}
    copies = [
        part
        for part in reversed(layout.parts)
        if part.end - part.start > 1
        and length.of(part) >= SHORTEST_COPY
        and first_ends.setdefault(digest.of(part), part.end) <= part.start
    ]
    if copies:
        meant = layout.inside(p for p in layout.having(Role.STRUCTURE) if _is_exact(p.node))
        layout.drop_parts(p for p in copies if not meant[p.start] and p.node.tag not in _TEXT_TAGS)


def _is_exact(node: Node) -> bool:
    return node.tag in _TEXT_TAGS or "admonition" in (node.attrs.get("class") or "")


def _heads_content(header: Node) -> bool:
    parent = header.parent
    for _ in range(6):
        if parent is None or parent.tag in ("article", "section", "main"):
            break
        parent = parent.parent
    return parent is not None and parent.tag in ("article", "section", "main")


def _is_in_flow(aside: Node) -> bool:
    """Whether it interrupts the text, as a box or a note does."""
    before, after = aside.prev, aside.next
    before = before.prev if before is not None and before.is_empty_text_node else before
    after = after.next if after is not None and after.is_empty_text_node else after
    if before is None or after is None:
        return False
    return before.tag in _TEXT_TAGS and after.tag in (*_TEXT_TAGS, "hr", "section", "div")


def _kind(node: Node) -> tuple[str | None, ...]:
    return node.tag, *(node.attrs.get("class") or "").split()[:1]
