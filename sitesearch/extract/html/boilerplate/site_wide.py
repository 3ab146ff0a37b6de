"""Boilerplate rules for what every page of a site has around its main heading and text."""

from msgspec.structs import replace

from sitesearch.extract.html.boilerplate.roles import TEXT_TAGS, Role
from sitesearch.extract.html.boilerplate.selection import (
    FEW_PARAGRAPHS_LENGTH,
    LARGE_SHARE,
    MINOR_SHARE,
    PARAGRAPH_LENGTH,
    BlockElement,
    BlockSelection,
)
from sitesearch.extract.html.parsing.dom import Node

_MAX_HEADER_LINKS = 30
_SITE_WIDE_ROLES = (Role.SITE_WIDE, Role.DIALOG, Role.ASIDE)


def find_main_heading(selection: BlockSelection) -> int:
    """Return the index of the page's main heading, which the rules protect, or -1."""
    first = [at for at in selection.headings if selection.blocks[at].level == 1]
    if len(first) == 1 and not any(
        element.covers(first[0]) for element in selection.with_role(*_SITE_WIDE_ROLES)
    ):
        return first[0]
    site_wide = selection.nesting_counts(selection.with_role(*_SITE_WIDE_ROLES))
    main = selection.nesting_counts(selection.with_role(Role.MAIN))
    ranks = [
        (site_wide[at] > 0, level, not main[at], selection.link_lengths[at] > 0, at)
        for at in selection.headings
        if (level := selection.blocks[at].level) == 1 or (level == 2 and not site_wide[at])
    ]
    return min(ranks)[-1] if ranks else -1


def drop_site_wide(selection: BlockSelection, heading: int) -> None:
    """Drop navigation, the site's header and footer, sidebars and dialogs."""
    if not (candidates := selection.with_role(Role.HEADER, *_SITE_WIDE_ROLES)):
        return
    weight = selection.kept_sums(selection.weights)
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
            is_short = selection.kept_sums(selection.prose).of(element) < PARAGRAPH_LENGTH
            return is_short or element.matches_css("input")
        if weight.of(element) < LARGE_SHARE * weight.total:
            return True
        prose = selection.kept_sums(selection.prose)
        rest = prose.total - prose.of(element)
        if element.role is Role.DIALOG and heading >= 0 and rest:
            return True
        # An element this large may be a tag left open, or a forum's <noscript> version.
        return prose.of(element) < FEW_PARAGRAPHS_LENGTH or (
            rest > FEW_PARAGRAPHS_LENGTH / 2 and element.node.tag != "noscript"
        )

    # All are judged before any is dropped, which would change the sums.
    selection.drop_elements(list(filter(is_site_wide, candidates)))


def narrow_to_main(selection: BlockSelection, heading: int) -> None:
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
