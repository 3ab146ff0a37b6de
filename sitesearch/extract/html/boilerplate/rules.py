"""The boilerplate removal rules, and the order in which they run.

All text is content until a rule drops it. Losing real text is worse than keeping boilerplate, so
the more text a rule would drop, the more evidence it asks for. In every rule, `heading` is the
index of the block that is the page's main heading, or -1.
"""

import re
from itertools import compress

from msgspec.structs import replace

from sitesearch.extract.html.boilerplate.around_article import (
    drop_after_article,
    drop_link_lists_around_article,
    join_post_details,
)
from sitesearch.extract.html.boilerplate.comments import find_comments
from sitesearch.extract.html.boilerplate.headings import (
    drop_doubtful_headings,
    drop_table_of_contents,
)
from sitesearch.extract.html.boilerplate.products import drop_around_product
from sitesearch.extract.html.boilerplate.promotions import (
    drop_button_links,
    drop_sign_up_boxes,
    drop_teaser_sections,
)
from sitesearch.extract.html.boilerplate.repeated_text import drop_repeated_text
from sitesearch.extract.html.boilerplate.roles import TEXT_TAGS, Role, words_in_names
from sitesearch.extract.html.boilerplate.selection import (
    FEW_PARAGRAPHS_LENGTH,
    HIGH_LINK_DENSITY,
    LARGE_SHARE,
    LONG_ARTICLE_LENGTH,
    MINOR_SHARE,
    PARAGRAPH_LENGTH,
    SMALL_SHARE,
    BlockElement,
    BlockSelection,
    PrefixSums,
)
from sitesearch.extract.html.boilerplate.tables_and_code import keep_tables_and_code
from sitesearch.extract.html.parsing.dom import DomTree, Node

_RELATED_HEADING = re.compile(
    r"(?i)(?:(?:related|similar|recommended|popular|recent|latest|trending|more) "
    r"(?:posts?|articles?|stories|products|reading|threads|from .*|like this)"
    r"|you (?:may|might) (?:also )?(?:like|be interested|enjoy).*|(?:read|up) next|keep reading"
    r"|leave a (?:reply|comment).*|about the authors?|share this.*|customers (?:also|who) .*"
    r"|(?:subscribe|sign up) (?:to|for) .*newsletter.*|recently viewed.*|on this page)\W*"
)
_UTILITY_LINK = re.compile(
    r"(?i)\W*(?:print (?:this|the|page|article|version|view)(?: \w+)?|druckversion"
    r"|print(?:able|(?:er)?[- ]friendly)(?: \w+)?"
    r"|(?:(?:skip|jump) to (?:\w+ )?(?:content|navigation|search) ?)+"
    r"|(?:read|learn|see|view|show|find out) (?:more|all)|shop now|quick view"
    r"|(?:back|return) to (?:the )?(?:full |original )?(?:article|page|story|top))\W*"
)
_MAX_UTILITY_LINK_LENGTH = 40
_MAX_HEADER_LINKS = 30
_INTERACTIVE = "a,input,textarea,button,[class*=comment]"
_SITE_WIDE_ROLES = (Role.SITE_WIDE, Role.DIALOG, Role.ASIDE)


def remove_boilerplate(selection: BlockSelection, tree: DomTree, product: str | None) -> None:
    """Run every rule on `selection`, leaving only the main content marked as kept."""
    heading = _find_main_heading(selection)
    _drop_site_wide(selection, heading)
    _narrow_to_main(selection, heading)
    comments = find_comments(selection, heading, tree)
    selection.drop_elements(comments.on_post)
    _drop_unlikely_candidates(selection, heading, comments.discussion)
    if selection.kept_total(selection.prose) > FEW_PARAGRAPHS_LENGTH:
        drop_after_article(selection, heading)
        drop_link_lists_around_article(selection, heading)
    _drop_utility_links(selection)
    keep_tables_and_code(selection, heading)
    selection.drop_elements(comments.on_post)  # with the code and tables in them
    if product is not None:
        drop_around_product(selection, heading, product)
    drop_teaser_sections(selection, heading)
    drop_sign_up_boxes(selection, heading, tree)
    drop_button_links(selection, tree)
    drop_doubtful_headings(selection, heading)
    drop_table_of_contents(selection)
    drop_repeated_text(selection)
    join_post_details(selection)


def _find_main_heading(selection: BlockSelection) -> int:
    """Return the index of the page's main heading, which the rules protect, or -1."""
    first = [at for at, block in enumerate(selection.blocks) if block.level == 1]
    if len(first) == 1 and not any(
        element.covers(first[0]) for element in selection.with_role(*_SITE_WIDE_ROLES)
    ):
        return first[0]
    site_wide = selection.nesting_counts(selection.with_role(*_SITE_WIDE_ROLES))
    main = selection.nesting_counts(selection.with_role(Role.MAIN))
    ranks = [
        (site_wide[at] > 0, block.level, not main[at], selection.link_lengths[at] > 0, at)
        for at, block in enumerate(selection.blocks)
        if block.level == 1 or (block.level == 2 and not site_wide[at])
    ]
    return min(ranks)[-1] if ranks else -1


def _drop_site_wide(selection: BlockSelection, heading: int) -> None:
    """Drop navigation, the site's header and footer, sidebars and dialogs."""
    if not (candidates := selection.with_role(Role.HEADER, *_SITE_WIDE_ROLES)):
        return
    weight, prose = selection.kept_sums(selection.weights), selection.kept_sums(selection.prose)
    mains = selection.with_role(Role.MAIN)[:1]

    def is_site_wide(element: BlockElement) -> bool:
        if element.covers(heading):
            return False
        if any(element.start <= main.start and main.end <= element.end for main in mains):
            return False
        if element.role is Role.HEADER and (
            (element.start > heading >= 0 and not _is_site_menu(selection, element))
            or _is_content_header(element.node)
        ):
            return False
        if _is_attribution(element.node):
            return False
        if element.role is Role.ASIDE and _is_within_text(selection, element):
            return False
        if element.start > heading >= 0 and element.node.tag == "nav" and _is_all_tabs(element):
            return False
        if element.role is Role.DIALOG and any(main.covers(element.start) for main in mains):
            return prose.of(element) < PARAGRAPH_LENGTH or element.matches_css("input")
        if weight.of(element) < LARGE_SHARE * weight.total:
            return True
        rest = prose.total - prose.of(element)
        if element.role is Role.DIALOG and heading >= 0 and rest:
            return True
        # An element this large may be a tag left open, or a forum's <noscript> version.
        return prose.of(element) < FEW_PARAGRAPHS_LENGTH or (
            rest > FEW_PARAGRAPHS_LENGTH / 2 and element.node.tag != "noscript"
        )

    selection.drop_elements(filter(is_site_wide, candidates))


def _narrow_to_main(selection: BlockSelection, heading: int) -> None:
    """Drop the text outside <main>, unless <main> holds too little of the page."""
    mains = selection.with_role(Role.MAIN)
    if not mains or mains[0].end - mains[0].start == len(selection.blocks):
        return
    weight, prose = selection.kept_sums(selection.weights), selection.kept_sums(selection.prose)
    start, end = min(element.start for element in mains), max(element.end for element in mains)
    main = replace(mains[0], start=start, end=end)
    holds_page = start <= heading < end - 1 and prose.total - prose.of(main) < FEW_PARAGRAPHS_LENGTH
    if holds_page or weight.of(main) > MINOR_SHARE * weight.total:
        # The heading and an introductory paragraph often stand just before <main>.
        is_just_before = 0 <= start - heading < 9 and heading >= 0
        selection.drop(
            0, heading if is_just_before and not selection.link_lengths[heading] else start
        )
        selection.drop(end, len(selection.blocks))


def _drop_unlikely_candidates(
    selection: BlockSelection, heading: int, discussion: list[BlockElement]
) -> None:
    """Drop menus, controls and boxes such as sharing buttons, comments and related posts."""
    candidates = selection.with_role(Role.MENU, Role.CONTROLS, Role.UNLIKELY) + _related_link_boxes(
        selection
    )
    if discussion:
        inside = selection.nesting_counts(discussion)
        candidates = [
            element
            for element in candidates
            if not (inside[element.start] and "comments" in words_in_names(element.node))
        ]
    if not candidates:
        return
    weight, prose = selection.kept_sums(selection.weights), selection.kept_sums(selection.prose)
    length, linked = (
        selection.kept_sums(selection.lengths),
        selection.kept_sums(selection.link_lengths),
    )

    def is_boilerplate(element: BlockElement) -> bool:
        if element.covers(heading) or not weight.of(element):
            return False
        share, rest = weight.of(element) / weight.total, prose.total - prose.of(element)
        if element.role is Role.MENU and linked.of(element) < HIGH_LINK_DENSITY * length.of(
            element
        ):
            return False
        if element.role in (Role.MENU, Role.CONTROLS):
            return share < MINOR_SHARE and prose.of(element) < HIGH_LINK_DENSITY * length.of(
                element
            )
        if (
            not linked.of(element)
            and prose.of(element) >= PARAGRAPH_LENGTH
            and _is_content_section(selection, element)
        ):
            return False
        return (
            share < SMALL_SHARE
            or (share < LARGE_SHARE and (rest > FEW_PARAGRAPHS_LENGTH or not prose.of(element)))
            or (rest > LONG_ARTICLE_LENGTH and _follows_the_text(element, heading, prose))
        )

    before = selection.kept[:]
    unlikely = list(filter(is_boilerplate, candidates))
    selection.drop_elements(unlikely)
    # If this dropped much of a page that has no article, the page is a listing and the candidates
    # were its entries. Restore them, and drop only the small ones that have no prose.
    is_article = selection.kept_total(selection.prose) >= LONG_ARTICLE_LENGTH
    if (
        not is_article
        and selection.kept_total(selection.weights) < (1 - LARGE_SHARE) * weight.total
    ):
        selection.kept = before
        small = SMALL_SHARE * weight.total
        selection.drop_elements(p for p in unlikely if not prose.of(p) and weight.of(p) < small)


def _follows_the_text(element: BlockElement, heading: int, prose: PrefixSums) -> bool:
    """Tell whether the page's own text has begun before `element`, which so cannot be that text."""
    return (
        heading >= 0 and prose.before[element.start] - prose.before[heading] > FEW_PARAGRAPHS_LENGTH
    )


def _drop_utility_links(selection: BlockSelection) -> None:
    """Drop links such as "Print this page" and "Back to top".

    They may be the only difference between a page and its printer-friendly copy.
    """
    for at, linked in compress(enumerate(selection.link_lengths), selection.kept):
        if 0 < linked <= _MAX_UTILITY_LINK_LENGTH and _UTILITY_LINK.fullmatch(
            selection.blocks[at].text
        ):
            selection.kept[at] = False


def _is_content_section(selection: BlockSelection, element: BlockElement) -> bool:
    """Tell whether this is a section whose class likely names its topic, like "social-security"."""
    has_heading = selection.blocks[element.start].level > 0
    return has_heading and element.node.tag == "section" and not element.matches_css(_INTERACTIVE)


def _related_link_boxes(selection: BlockSelection) -> list[BlockElement]:
    """Find the elements that hold links under a single heading such as "Related posts"."""
    blocks = selection.blocks
    starts = {
        at for at, b in enumerate(blocks) if b.level > 1 and _RELATED_HEADING.fullmatch(b.text)
    }
    if not starts:
        return []
    length, linked = (
        selection.kept_sums(selection.lengths),
        selection.kept_sums(selection.link_lengths),
    )
    headings = PrefixSums(
        b.level > 0 and not links for b, links in zip(blocks, selection.link_lengths, strict=True)
    )
    return [
        replace(element, role=Role.UNLIKELY)
        for element in selection.elements
        if element.start in starts
        and headings.of(element) <= 1
        and linked.of(element)
        and length.of(element) < MINOR_SHARE * length.total
    ]


def _is_content_header(header: Node) -> bool:
    """Tell whether a <header> belongs to an article or section, and not to the site."""
    parent = header.parent
    for _ in range(6):
        if parent is None or parent.tag in ("article", "section", "main"):
            break
        parent = parent.parent
    return parent is not None and parent.tag in ("article", "section", "main")


def _is_site_menu(selection: BlockSelection, header: BlockElement) -> bool:
    """Tell whether a <header> has far more links than one that heads a part of the text."""
    return sum(map(bool, selection.link_lengths[header.start : header.end])) > _MAX_HEADER_LINKS


def _is_all_tabs(nav: BlockElement) -> bool:
    return nav.matches_css("[role=tab]") and not nav.matches_css("a[href]:not([href^='#'])")


def _is_attribution(node: Node) -> bool:
    """Tell whether an element, such as a <footer>, credits the source of a quote or figure."""
    return node.parent is not None and node.parent.tag in ("blockquote", "figure")


def _is_within_text(selection: BlockSelection, element: BlockElement) -> bool:
    """Tell whether an <aside> interrupts the text, as a note does, and so is no sidebar."""
    aside = element.node
    before, after = aside.prev, aside.next
    before = before.prev if before is not None and before.is_empty_text_node else before
    after = after.next if after is not None and after.is_empty_text_node else after
    if before is None:
        return False
    if after is None:  # a note may also end the text, where a sidebar would hold links
        is_inner = aside.parent is not None and aside.parent.tag not in ("main", "body")
        return before.tag in TEXT_TAGS and is_inner and not selection.has_links(element)
    return before.tag in TEXT_TAGS and after.tag in (*TEXT_TAGS, "section", "div")
