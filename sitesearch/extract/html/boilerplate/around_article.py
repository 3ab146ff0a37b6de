"""Boilerplate rules for the text before and after an article, such as teasers and link lists."""

from itertools import compress

from sitesearch.extract.html.boilerplate.roles import CONTENT_ROLES, Role, tag_and_class
from sitesearch.extract.html.boilerplate.selection import (
    ARTICLE_LENGTH,
    FEW_PARAGRAPHS_LENGTH,
    HIGH_LINK_DENSITY,
    LARGE_SHARE,
    MAX_TEASER_LENGTH,
    SMALL_SHARE,
    BlockElement,
    BlockSelection,
    PrefixSums,
)
from sitesearch.model.page import Block

_MAX_DETAILS, _MAX_DETAIL_LENGTH = 12, 60
ARTICLE_PROSE_SHARE = 0.75  # the article holds at least this share of the page's prose
# Contact details, a heading that links to itself, and a forum's reply
_NO_TEASER = (
    "a[href^=mailto],a[href^=tel],a[href^='#']:not([href='#']),[class*=comment],[class*=reply]"
)


def drop_after_article(selection: BlockSelection, heading: int) -> None:
    """Drop the teasers and promotions that follow a page's only article.

    Tabs, tables, code and elements that continue the article are kept.
    """
    if heading < 0 or not (articles := selection.with_role(Role.ARTICLE)):
        return
    prose = selection.kept_sums(selection.prose)
    main_articles = [
        element
        for element in articles
        if prose.of(element) >= max(ARTICLE_LENGTH, LARGE_SHARE * prose.total)
        and prose.before[element.start] - prose.before[heading] < FEW_PARAGRAPHS_LENGTH
    ]
    if not main_articles:
        return
    article = main_articles[-1]
    later = [element for element in articles if element.start >= article.end and prose.of(element)]
    styles = {tag_and_class(element.node) for element in main_articles}
    if heading < article.end and not any(
        tag_and_class(element.node) in styles for element in later
    ):
        structured = selection.nesting_counts(
            [*selection.with_role(Role.STRUCTURED), *_continuations(selection, article)]
        )
        for at in range(article.end, len(structured)):
            selection.kept[at] &= structured[at] > 0


def _continuations(selection: BlockSelection, article: BlockElement) -> list[BlockElement]:
    """Find the elements in <main> that continue the article, as a recipe or answers do.

    Unlike teasers, they have no links.
    """
    end = max((main.end for main in selection.with_role(Role.MAIN)), default=0)
    prose = selection.kept_sums(selection.prose)
    return [
        element
        for element in selection.containers
        if article.end <= element.start < end
        and not selection.has_links(element)
        and prose.of(element)
    ]


def drop_link_lists_around_article(selection: BlockSelection, heading: int) -> None:
    """Drop the elements with a high link density that stand before or after the article."""
    prose = selection.kept_sums(selection.prose)
    length = selection.kept_sums(selection.lengths).before
    start, end = _article_range(selection, prose)
    start = heading if 0 <= heading < start else start
    # If one side of the article has more text than this, it is a listing that the prose introduces.
    widest = HIGH_LINK_DENSITY * length[-1]
    start = start if length[start] < widest else 0
    end = end if length[-1] - length[end] < widest else len(selection.blocks)
    if not length[start] and length[end] == length[-1]:
        return
    linked = selection.kept_sums(selection.link_lengths).before
    structured = selection.nesting_counts(selection.with_role(Role.STRUCTURED))
    link_lists = [
        element
        for element in selection.elements
        if (element.end <= start or (element.start >= end and not structured[element.start]))
        and linked[element.end] - linked[element.start]
        > HIGH_LINK_DENSITY * (length[element.end] - length[element.start])
        and not element.covers(heading)
    ]
    selection.drop_elements(link_lists)
    if prose.total >= ARTICLE_LENGTH and length[-1] - length[end] < HIGH_LINK_DENSITY * length[-1]:
        _drop_teasers(selection, end, structured)
    if (
        heading > 0
        and selection.blocks[heading].level == 1
        and length[heading] < SMALL_SHARE * length[-1]
    ):
        for at in range(heading):
            selection.kept[at] &= selection.prose[at] > 0


def _drop_teasers(selection: BlockSelection, end: int, structured: list[int]) -> None:
    """Drop the teasers from block `end` on: short texts with a title that links to a page."""
    if end == len(selection.blocks):
        return
    length = selection.kept_sums(selection.lengths)
    titles = PrefixSums(
        bool(linked) and at >= end and selection.is_linked_title(at)
        for at, linked in enumerate(selection.link_lengths)
    )
    for element in selection.containers:
        if (
            element.start >= end
            and length.of(element) < MAX_TEASER_LENGTH * titles.of(element)
            and not element.matches_css(_NO_TEASER)
        ):
            for at in range(element.start, element.end):
                selection.kept[at] &= structured[at] > 0


def join_post_details(selection: BlockSelection) -> None:
    """Make one line of a post's date, author and tags, where each word of them is a block."""
    articles = selection.with_role(Role.ARTICLE)
    if not 0 < len(articles) <= 2:  # an <article>, and the element for its text
        return
    blocks, kept = selection.blocks, selection.kept
    for element in selection.containers:
        start, end = element.start, element.end
        if not 2 < end - start <= _MAX_DETAILS or articles[-1].covers(start):
            continue
        parts = list(compress(range(start, end), kept[start:end]))
        is_short = all(len(blocks[at].text) < _MAX_DETAIL_LENGTH for at in parts)
        is_plain = not any(blocks[at].level or blocks[at].protected for at in parts)
        if len(parts) > 2 and is_short and is_plain and element.matches_css("time,[rel~=tag]"):
            blocks[parts[0]] = Block(" ".join(blocks[at].text for at in parts))
            selection.drop(parts[0] + 1, end)


def _article_range(selection: BlockSelection, prose: PrefixSums) -> tuple[int, int]:
    """Return the range of blocks that the article covers.

    The article is the smallest element that holds most of the prose, together with other sections
    that have the same tag and first class.
    """
    before, needed = prose.before, ARTICLE_PROSE_SHARE * prose.total
    large = [
        element
        for element in selection.containers
        if before[element.end] - before[element.start] >= needed
        and element.role not in CONTENT_ROLES
    ]
    if not large:
        return 0, len(selection.blocks)
    article = large[-1]
    headings = set(selection.headings)
    styles = {tag_and_class(element.node) for element in large[-2:] if element.start in headings}
    styles.discard(("div",))
    sections = [article] + [
        element
        for element in (selection.elements if styles else ())
        if element.start in headings
        and (element.end <= article.start or element.end > article.end)  # else it adds nothing
        and not element.covers(article.start)
        and tag_and_class(element.node) in styles
    ]
    return min(element.start for element in sections), max(element.end for element in sections)
