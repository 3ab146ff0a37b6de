"""The rules of automatic extraction. All text is content until one of them takes it away.

Losing real text is worse than keeping noise, so each rule asks for more evidence the more it
would take.
"""

import re
from itertools import compress

from msgspec.structs import replace

from sitesearch.extract.html.exhibits import keep_exhibits
from sitesearch.extract.html.layout import (
    A_LONG_ARTICLE,
    A_PARAGRAPH,
    LARGE_SHARE,
    LINKED_SHARE,
    MINOR_SHARE,
    SMALL_SHARE,
    SOME_PROSE,
    Layout,
    Part,
    Tally,
)
from sitesearch.extract.html.margins import drop_after_article, drop_around_core
from sitesearch.extract.html.repeats import drop_repeats
from sitesearch.extract.html.roles import TEXT_TAGS, Role
from sitesearch.extract.html.tree import Node

_LEADS_AWAY = re.compile(
    r"(?i)(?:(?:related|similar|recommended|popular|recent|latest|trending|more) "
    r"(?:posts?|articles?|stories|products|reading|threads|from .*|like this)"
    r"|you (?:may|might) (?:also )?(?:like|be interested|enjoy).*|(?:read|up) next|keep reading"
    r"|leave a (?:reply|comment).*|about the authors?|share this.*|customers (?:also|who) .*"
    r"|(?:subscribe|sign up) (?:to|for) .*newsletter.*|recently viewed.*|on this page)\W*"
)
_SIGNPOST = re.compile(
    r"(?i)\W*(?:print (?:this|the|page|article|version|view)(?: \w+)?|druckversion"
    r"|print(?:able|(?:er)?[- ]friendly)(?: \w+)?|skip to (?:\w+ )?content"
    r"|(?:back|return) to (?:the )?(?:full |original )?(?:article|page|story|top))\W*"
)
_LONGEST_SIGNPOST = 36
_CONTROLS = "a,input,textarea,button,[class*=comment]"
_FRAMES = (Role.FRAME, Role.DIALOG, Role.ASIDE)


def remove_noise(layout: Layout) -> None:
    title = _title(layout)
    _drop_frame(layout, title)
    _narrow_to_main(layout, title)
    _drop_extras(layout, title)
    if layout.amount(layout.prose) > SOME_PROSE:
        drop_after_article(layout, title)
        drop_around_core(layout, title)
    _drop_signposts(layout)
    keep_exhibits(layout, title)
    drop_repeats(layout)


def _title(layout: Layout) -> int:
    """The block that is the page's own heading, or -1. No rule takes it."""
    first = [at for at, block in enumerate(layout.blocks) if block.level == 1]
    if len(first) == 1 and not any(part.holds(first[0]) for part in layout.having(*_FRAMES)):
        return first[0]
    framed = layout.inside(layout.having(*_FRAMES))
    main = layout.inside(layout.having(Role.MAIN))
    ranks = [
        (framed[at] > 0, block.level, not main[at], layout.linked[at] > 0, at)
        for at, block in enumerate(layout.blocks)
        if block.level == 1 or (block.level == 2 and not framed[at])
    ]
    return min(ranks)[-1] if ranks else -1


def _drop_frame(layout: Layout, title: int) -> None:
    if not (suspects := layout.having(Role.HEADER, *_FRAMES)):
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
        if _is_attribution(part.node):
            return False
        if part.role is Role.ASIDE and _is_in_flow(layout, part):
            return False
        if part.start > title >= 0 and part.node.tag == "nav" and _is_all_tabs(part):
            return False
        if part.role is Role.DIALOG and any(main.holds(part.start) for main in mains):
            return prose.of(part) < A_PARAGRAPH or part.contains("input")
        if weight.of(part) < LARGE_SHARE * weight.total:
            return True
        # A frame that is this large may be a tag left open, or a forum's <noscript> version.
        rest = prose.total - prose.of(part)
        return prose.of(part) < SOME_PROSE or (
            rest > SOME_PROSE / 2 and part.node.tag != "noscript"
        )

    layout.drop_parts(filter(is_frame, suspects))


def _narrow_to_main(layout: Layout, title: int) -> None:
    mains = layout.having(Role.MAIN)
    if not mains or mains[0].end - mains[0].start == len(layout.blocks):
        return
    weight, prose = layout.tally(layout.weights), layout.tally(layout.prose)
    start, end = min(part.start for part in mains), max(part.end for part in mains)
    main = replace(mains[0], start=start, end=end)
    holds_page = start <= title < end - 1 and prose.total - prose.of(main) < SOME_PROSE
    if holds_page or weight.of(main) > MINOR_SHARE * weight.total:
        # The heading, with a standfirst, often stands just before <main>.
        is_just_before = 0 <= start - title < 9 and title >= 0
        layout.drop(0, title if is_just_before and not layout.linked[title] else start)
        layout.drop(end, len(layout.blocks))


def _drop_extras(layout: Layout, title: int) -> None:
    suspects = layout.having(Role.MENU, Role.CONTROLS, Role.EXTRA) + _leading_away(layout)
    if not suspects:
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
        if not linked.of(part) and prose.of(part) >= A_PARAGRAPH and _is_section(layout, part):
            return False
        return (
            share < SMALL_SHARE
            or (share < LARGE_SHARE and (rest > SOME_PROSE or not prose.of(part)))
            or (rest > A_LONG_ARTICLE and 0 <= title < part.start)
        )

    before = layout.kept[:]
    extras = list(filter(is_extra, suspects))
    layout.drop_parts(extras)
    # Names that cover much of a page with no article are those of the things that it lists.
    is_article = layout.amount(layout.prose) >= A_LONG_ARTICLE
    if not is_article and layout.amount(layout.weights) < (1 - LARGE_SHARE) * weight.total:
        layout.kept = before
        small = SMALL_SHARE * weight.total
        layout.drop_parts(p for p in extras if not prose.of(p) and weight.of(p) < small)


def _drop_signposts(layout: Layout) -> None:
    """Links such as "Print this page", which alone tell a page from its printer-friendly copy."""
    for at, linked in compress(enumerate(layout.linked), layout.kept):
        if 0 < linked <= _LONGEST_SIGNPOST and _SIGNPOST.fullmatch(layout.blocks[at].text):
            layout.kept[at] = False


def _is_section(layout: Layout, part: Part) -> bool:
    """Whether its name is likelier to tell its subject, as "social-security" does."""
    has_heading = layout.blocks[part.start].level > 0
    return has_heading and part.node.tag == "section" and not part.contains(_CONTROLS)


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


def _heads_content(header: Node) -> bool:
    parent = header.parent
    for _ in range(6):
        if parent is None or parent.tag in ("article", "section", "main"):
            break
        parent = parent.parent
    return parent is not None and parent.tag in ("article", "section", "main")


def _is_all_tabs(nav: Part) -> bool:
    return nav.contains("[role=tab]") and not nav.contains("a[href]:not([href^='#'])")


def _is_attribution(node: Node) -> bool:
    return node.parent is not None and node.parent.tag in ("blockquote", "figure")


def _is_in_flow(layout: Layout, part: Part) -> bool:
    """Whether it interrupts the text, as a box or a note does."""
    aside = part.node
    before, after = aside.prev, aside.next
    before = before.prev if before is not None and before.is_empty_text_node else before
    after = after.next if after is not None and after.is_empty_text_node else after
    if before is None:
        return False
    if after is None:  # a note may also end the text, where a sidebar would hold links
        is_inner = aside.parent is not None and aside.parent.tag not in ("main", "body")
        return before.tag in TEXT_TAGS and is_inner and not layout.has_links(part)
    return before.tag in TEXT_TAGS and after.tag in (*TEXT_TAGS, "section", "div")
