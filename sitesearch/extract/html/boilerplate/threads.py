"""Boilerplate rules for a forum's thread, in which every post comes with controls and a user card.

The posts stay. A quote goes only if the text that it quotes is on the page.
"""

import re
from functools import cache
from itertools import compress

from sitesearch.extract.html.boilerplate.selection import MINOR_SHARE, BlockSelection
from sitesearch.extract.html.parsing.dom import DomTree, attribute

_DISCUSSION_TYPES = (b"discussionforumposting", b"qapage")
_DISCUSSION_URL = re.compile(
    r"(?i)/(?:/(?:community|discuss\w*|boards?|answers|ask)\.|/[^/]*forum"
    r"|(?:forums?|threads?|questions|discussions?|issues|viewtopic|showthread|comments)[/.])"
)
_SITE_METAS = ("generator", "og:site_name", "application-name")
_FORUM_NAME = re.compile(r"forum|discourse|vbulletin|phpbb|mybb|xenforo|vanilla|lemmy")
# The id or class that XenForo, phpBB and Invision give to <html> or <body>
_PLATFORM_NAME = re.compile(r"\b(?:XF|XenForo|phpbb|ipsApp)\b")
# Parts of a class name, for signatures, user cards, controls and the forum's notices
_AROUND_POSTS = re.compile(
    r"(?i)signature|\bsig(?:\b|_text)|avatar\b|\bpairs-*justified|post-?(?:count|group)"
    r"|user-?(?:title|banner|rank|stats|location)|author_?(?:pane_?)?(?:stats|info)"
    r"|post-buttons|topicoverview|\bcrumbs?\b|pagelinks?\b|\bpagination\b|share-?(?:menu|link)"
    r"|\bnotices\b|\bblockmessage\b|\balert-dismissible"
)
_COUNT = r"[\d.,]++k? (?:likes?|posts?|posters|repl(?:y|ies)|views|reputation|watching|comments?)"
_LABEL = re.compile(
    rf"(?i)#\d+(?: \| link)?|(?:{_COUNT}\W*+)+|(?:posts|messages|reputation): [\d.,]+k?"
    r"|(?:joined|join date|registered):.*\d.*|(?:last edited|edited by)\b.*\d.*"
    r"|click to expand\W*|code: select all|(?:\w )?o(?:ff|n)line|top|quote|reply(?: with quote)?"
    r"|share|follow|improve this (?:question|answer)|link to (?:post|comment)|share on .{1,15}"
    r"|(?:new |senior |junior |active |well-known )?members?|registered user|guest"
    r"|sorted by:.*|you are not logged in\.|this topic has been deleted\. only users .*"
)
_MAX_LABEL_LENGTH = 100
_MIN_QUOTE_LENGTH = 40


def is_forum(tree: DomTree) -> bool:
    """Tell whether the page's address or platform says that it is a forum's or a question's."""
    urls = [tree.url, *(attribute(link, "href") for link in tree.links_by_rel.get("canonical", ()))]
    outermost = tree.root.attributes, tree.body.attributes
    names = [name for each in outermost for key in ("id", "class") if (name := each.get(key))]
    return (
        any(map(_DISCUSSION_URL.search, urls))
        or any(
            _FORUM_NAME.search(content.lower())
            for name, content in tree.metas
            if name in _SITE_METAS
        )
        or any(map(_PLATFORM_NAME.search, names))
    )


def has_discussion_type(tree: DomTree) -> bool:
    """Tell whether the page has the schema.org type of a thread, or of a question with answers."""
    return any(map(tree.source_contains, _DISCUSSION_TYPES))


def drop_around_posts(selection: BlockSelection, heading: int) -> None:
    """Drop the signatures, user cards and controls of a thread, and its quotes of itself."""
    length = selection.kept_sums(selection.lengths)
    is_around_posts = cache(_AROUND_POSTS.search)  # every post has the same classes
    for node, start, end in selection.element_ranges:
        if (
            not start <= heading < end
            and 0 < length.before[end] - length.before[start] < MINOR_SHARE * length.total
            and is_around_posts(attribute(node, "class"))
        ):
            selection.drop(start, end)
    seen: set[str] = set()
    for at, block in compress(enumerate(selection.blocks), selection.kept[:]):
        text = block.text
        is_label = len(text) < _MAX_LABEL_LENGTH and _LABEL.fullmatch(text)
        may_be_quote = len(text) > _MIN_QUOTE_LENGTH or text.startswith("Re: ")
        is_repeat = may_be_quote and text.removeprefix("Re: ") in seen
        if (is_label or is_repeat) and at != heading and not block.protected:
            selection.kept[at] = False
        seen.add(text)
