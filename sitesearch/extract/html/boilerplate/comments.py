"""Find the comments under a post, and their form.

They are not the post's text, however short the post is. On a forum or a page of questions and
answers, the same markup holds the content.
"""

import re
from typing import NamedTuple

from sitesearch.extract.html.boilerplate.roles import TAXONOMY_CLASS, Role
from sitesearch.extract.html.boilerplate.selection import SMALL_SHARE, BlockElement, BlockSelection
from sitesearch.extract.html.boilerplate.threads import has_discussion_type, is_forum
from sitesearch.extract.html.parsing.dom import DomTree, Node, ancestors, attribute

_IN_SOURCE = rb"""omment(?:s?(?: [\w -]{0,200}+)?["'>]|s?[_-]|list|form|ar|aire)"""
_CANDIDATES = "[class*=omment],[id*=omment],[itemtype$=Comment]"
_COMMENTS = "(?:comments|kommentare|commentaires)"
# A whole class or id, for a section of comments or their form
_SECTION_NAME = re.compile(
    rf"(?i)(?:(?:wp-block|post|blog|article|entry|page|user|reader|node|gh|js)[-_]*)*(?:{_COMMENTS}"
    r"|(?:comments?|kommentar)[-_]*(?:area|list|section|wrap|wrapper|container|block|box|thread"
    r"|form|respond|template|holder))|field--type-comment"
)
_PLAIN_NAME = re.compile(rf"(?i){_COMMENTS}|field--type-comment")
_COUNT = re.compile(r"^\d+ \w|\(\d+\)$")  # as in "3 comments"
_VISITORS_MARKUP = (
    "textarea,time,[rel~=nofollow],[rel~=ugc],[class*=author],[class*=avatar],[class*=date],"
    ".comment,.comment-body,.comment-content,.comment-text,.comment-item,[id^=comment-]"
)
_ENTRIES = ":is(li,article)[class*=omment],ol[class*=omment] > li,ul[class*=omment] > li"
_DISCUSSION_NAME = re.compile(
    r"(?i)(?<![a-z])(?:forums?|(?:view|show)?(?:topic|thread)|questions?|discussions?)(?![a-z])"
)
# Where replies are ranked by votes, they are what readers come for. WordPress has votes by plugins.
_VOTES = "[class*=upvote i],[aria-label*=upvote i],[class*=votearrow],[class~=score]"
_MAX_MISSES = 200  # each searches its descendants, so nesting would multiply the cost


class Comments(NamedTuple):
    """The elements of a page that hold what visitors wrote."""

    on_post: list[BlockElement]  # boilerplate
    discussion: list[BlockElement]  # content, though they are named as comments


def find_comments(selection: BlockSelection, heading: int, tree: DomTree) -> Comments:
    """Find the elements that hold comments, and tell those on a post from a discussion's."""
    if not tree.source_matches(_IN_SOURCE):
        return Comments([], [])
    candidates = {node.mem_id for node in tree.body.css(_CANDIDATES)}
    found: list[BlockElement] = []
    articles, misses = selection.with_role(Role.ARTICLE), 0
    for node, start, end in reversed(selection.element_ranges):
        if (
            node.mem_id in candidates
            and start > heading
            and not (found and found[-1].covers(start))
        ):
            element = BlockElement(start, end, None, node)
            if _holds_comments(selection, element, len(articles) == 1 and articles[0].end <= start):
                found.append(element)
            elif (misses := misses + 1) > _MAX_MISSES:
                break
    if not found:
        return Comments([], [])
    if not _follows_a_post(selection, heading, found[-1]) or _is_discussion(
        selection, found[0], tree
    ):
        weight = selection.kept_sums(selection.weights)
        forms = [element for element in found if element.node.tag == "form"]
        return Comments(forms, [e for e in found if weight.of(e) >= SMALL_SHARE * weight.total])
    titles = [title for element in found if (title := _title_before(selection, element))]
    return Comments(found + titles, [])


def _holds_comments(
    selection: BlockSelection, element: BlockElement, is_after_article: bool
) -> bool:
    """Tell whether an element holds visitors' comments, and not a manual's section on comments."""
    node = element.node
    if attribute(node, "itemtype").endswith("/Comment"):
        return True
    classes, name = attribute(node, "class").split(), attribute(node, "id")
    is_section = any(map(_SECTION_NAME.fullmatch, classes))
    if not (is_section or "comment" in classes or _SECTION_NAME.fullmatch(name)):
        return False
    if node.tag in ("td", "th", "tr", "dt", "dd", "pre"):
        return False
    first = selection.blocks[element.start]
    if first.level and _COUNT.search(first.text):
        return True
    is_certain = is_section or (name and is_after_article)
    if is_certain and (_has_entries(node) or not any(selection.prose[element.start : element.end])):
        return True
    # In the singular, or under a title of its own, "comment" may mean an opinion or a remark.
    has_own_title = first.level and not _PLAIN_NAME.fullmatch(first.text)
    if is_section and not has_own_title and any(map(_PLAIN_NAME.search, classes)):
        return True
    return any(
        child.is_element_node and child.css_matches(_VISITORS_MARKUP) for child in node.iter()
    )


def _has_entries(section: Node) -> bool:
    """Tell whether an element is a list, or holds entries that are named as comments."""
    return section.tag in ("ol", "ul") or section.css_matches(_ENTRIES)


def _follows_a_post(selection: BlockSelection, heading: int, comments: BlockElement) -> bool:
    """Tell whether the page has a post of its own, so that the comments are not all of it."""
    if any(article.end <= comments.start for article in selection.with_role(Role.ARTICLE)):
        return True
    return any(
        selection.kept[at]
        and not selection.blocks[at].level
        and 2 * selection.link_lengths[at] < selection.lengths[at]
        for at in range(heading + 1, comments.start)
    )


def _is_discussion(selection: BlockSelection, comments: BlockElement, tree: DomTree) -> bool:
    """Tell whether the page's type, address or markup says that it is a forum's or a question's."""
    if is_forum(tree) or has_discussion_type(tree):
        return True
    if comments.node.css_matches(_VOTES) and not tree.source_contains(b"wp-content"):
        return True
    # The opening post or the question comes before the replies, or an element holds them all.
    nodes = [
        element.node
        for element in selection.elements
        if element.start < comments.start
        and selection.kept[element.start]
        and not selection.blocks[element.start].level
        and element.node.tag in ("div", "article")
        and attribute(element.node, "class") in ("question", "topic", "original-post")
    ]
    nodes += ancestors(comments.node)
    names = " ".join(f"{attribute(node, 'id')} {attribute(node, 'class')}" for node in nodes)
    return bool(_DISCUSSION_NAME.search(TAXONOMY_CLASS.sub("", names)))


def _title_before(selection: BlockSelection, comments: BlockElement) -> BlockElement | None:
    """Return the heading, such as "3 comments", that stands just outside the comments."""
    at = comments.start - 1
    if at > 0 and selection.blocks[at].level > 1:
        return BlockElement(at, at + 1, None, comments.node)
    return None
