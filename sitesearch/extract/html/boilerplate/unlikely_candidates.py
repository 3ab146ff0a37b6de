"""The boilerplate rule for boxes that are named as menus, controls or extras."""

import re

from msgspec.structs import replace

from sitesearch.extract.html.boilerplate.roles import Role, words_in_names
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
from sitesearch.extract.html.boilerplate.shops import shows_prices

_RELATED_HEADING = re.compile(
    r"(?i)(?:(?:related|similar|recommended|popular|recent|latest|trending|more) "
    r"(?:posts?|articles?|stories|products|reading|threads|from .*|like this)"
    r"|you (?:may|might) (?:also )?(?:like|be interested|enjoy).*|(?:read|up) next|keep reading"
    r"|leave a (?:reply|comment).*|about the authors?|share this.*|customers (?:also|who) .*"
    r"|(?:subscribe|sign up) (?:to|for) .*newsletter.*|recently viewed.*|on this page)\W*"
)
_MIN_PRODUCTS = 3
_MAX_EXAMINED_BLOCKS = 100  # nesting would multiply the cost of more
_LOW_LINK_DENSITY = 0.1
_INTERACTIVE = "a,input,textarea,button,[class*=comment]"


def drop_unlikely_candidates(
    selection: BlockSelection, heading: int, discussion: list[BlockElement], *, is_product: bool
) -> None:
    """Drop menus, controls and boxes such as sharing buttons, comments and related posts.

    `is_product` says that the page is about one product, so that a list of others is no content.
    """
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
    mains = selection.with_role(Role.MAIN)[:1]

    def is_boilerplate(element: BlockElement) -> bool:
        if element.covers(heading) or not weight.of(element):
            return False
        share, rest = weight.of(element) / weight.total, prose.total - prose.of(element)
        if element.role is Role.MENU and linked.of(element) < HIGH_LINK_DENSITY * length.of(
            element
        ):
            return False
        if element.role in (Role.MENU, Role.CONTROLS):
            return (
                share < MINOR_SHARE
                and prose.of(element) < HIGH_LINK_DENSITY * length.of(element)
                and (is_product or not _lists_products(selection, element))
            )
        if (
            2 * prose.of(element) > length.of(element)
            and linked.of(element) < _LOW_LINK_DENSITY * length.of(element)
            and any(main.covers(element.start) for main in mains)
            and "footer" in words_in_names(element.node)
        ):
            return False  # the footer of a part of the text, with footnotes for example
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


def _lists_products(selection: BlockSelection, element: BlockElement) -> bool:
    """Tell whether an element holds linked titles with prices, unlike a filter by price."""
    end = min(element.end, element.start + _MAX_EXAMINED_BLOCKS)
    titles = sum(map(selection.is_linked_title, range(element.start, end)))
    return titles >= _MIN_PRODUCTS and shows_prices(selection.blocks[element.start : end])


def _follows_the_text(element: BlockElement, heading: int, prose: PrefixSums) -> bool:
    """Tell whether the page's own text has begun before `element`, which so cannot be that text."""
    return (
        heading >= 0 and prose.before[element.start] - prose.before[heading] > FEW_PARAGRAPHS_LENGTH
    )


def _is_content_section(selection: BlockSelection, element: BlockElement) -> bool:
    """Tell whether this is a section whose class likely names its topic, like "social-security"."""
    has_heading = selection.blocks[element.start].level > 0
    return has_heading and element.node.tag == "section" and not element.matches_css(_INTERACTIVE)


def _related_link_boxes(selection: BlockSelection) -> list[BlockElement]:
    """Find the elements that hold links under a single heading such as "Related posts"."""
    blocks = selection.blocks
    starts = {
        at
        for at in selection.headings
        if blocks[at].level > 1 and _RELATED_HEADING.fullmatch(blocks[at].text)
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
