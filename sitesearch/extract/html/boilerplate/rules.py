"""The boilerplate removal rules, and the order in which they run.

All text is content until a rule drops it. Losing real text is worse than keeping boilerplate, so
the more text a rule would drop, the more evidence it asks for. In every rule, `heading` is the
index of the block that is the page's main heading, or -1.
"""

import re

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
from sitesearch.extract.html.boilerplate.notices import drop_notices
from sitesearch.extract.html.boilerplate.products import drop_around_product, sells_one_product
from sitesearch.extract.html.boilerplate.promotions import (
    drop_button_links,
    drop_sign_up_boxes,
    drop_teaser_sections,
)
from sitesearch.extract.html.boilerplate.repeated_text import drop_repeated_text
from sitesearch.extract.html.boilerplate.selection import (
    FEW_PARAGRAPHS_LENGTH,
    BlockSelection,
)
from sitesearch.extract.html.boilerplate.shops import drop_shop_controls, shows_prices
from sitesearch.extract.html.boilerplate.site_wide import (
    drop_site_wide,
    find_main_heading,
    narrow_to_main,
)
from sitesearch.extract.html.boilerplate.tables_and_code import keep_tables_and_code
from sitesearch.extract.html.boilerplate.threads import (
    drop_around_posts,
    has_discussion_type,
    is_forum,
)
from sitesearch.extract.html.boilerplate.unlikely_candidates import drop_unlikely_candidates
from sitesearch.extract.html.parsing.dom import DomTree, remove_nodes

# The lookahead has the first letters of the alternatives, and rules out most links at once.
_UTILITY_LINK = re.compile(
    r"(?i)\W*+(?=[pdsjrlvfqb])(?:print (?:this|the|page|article|version|view)(?: \w+)?|druckversion"
    r"|print(?:able|(?:er)?[- ]friendly)(?: \w+)?"
    r"|(?:(?:skip|jump) to (?:\w+ )?(?:content|navigation|search) ?)+"
    r"|(?:read|learn|see|view|show|find out) (?:more|all)|shop now|quick view"
    r"|(?:back|return) to (?:the )?(?:full |original )?(?:article|page|story|top))\W*"
)
_MAX_UTILITY_LINK_LENGTH = 40


def remove_boilerplate(selection: BlockSelection, tree: DomTree, product: str | None) -> None:
    """Run every rule on `selection`, leaving only the main content marked as kept.

    `product` is the description of the page's own product, or None if its markup names no product.
    """
    heading = find_main_heading(selection)
    drop_site_wide(selection, heading)
    narrow_to_main(selection, heading)
    comments = find_comments(selection, heading, tree)
    selection.drop_elements(comments.on_post)
    is_product = product is not None or sells_one_product(tree, selection)
    drop_unlikely_candidates(selection, heading, comments.discussion, is_product=is_product)
    if selection.kept_total(selection.prose) > FEW_PARAGRAPHS_LENGTH:
        drop_after_article(selection, heading)
        drop_link_lists_around_article(selection, heading)
    _drop_utility_links(selection)
    keep_tables_and_code(selection, heading)
    selection.drop_elements(comments.on_post)  # with the code and tables in them
    if is_product:
        drop_around_product(selection, heading, product)
    if is_product or (selection.may_have_forms and shows_prices(selection.blocks)):
        drop_shop_controls(selection)
    drop_notices(selection, heading)
    drop_teaser_sections(selection, heading)
    drop_sign_up_boxes(selection, heading, tree)
    drop_button_links(selection, tree)
    drop_doubtful_headings(selection, heading)
    drop_table_of_contents(selection)
    drop_repeated_text(selection)
    if is_forum(tree) or (selection.may_have_forms and has_discussion_type(tree)):
        drop_around_posts(selection, heading)
    join_post_details(selection)
    # A page with no text left is read again, and its comments must not stand in for that text.
    remove_nodes([element.node for element in comments.on_post])


def _drop_utility_links(selection: BlockSelection) -> None:
    """Drop links such as "Print this page" and "Back to top".

    They may be the only difference between a page and its printer-friendly copy.
    """
    blocks, link_lengths = selection.blocks, selection.link_lengths
    for at in selection.linked:
        if link_lengths[at] <= _MAX_UTILITY_LINK_LENGTH and _UTILITY_LINK.fullmatch(
            blocks[at].text
        ):
            selection.kept[at] = False
