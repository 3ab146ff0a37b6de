"""Whether a visitor with no credentials gets the main text that a member gets."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from sitesearch.extract.packing import unpack_links, unpack_page
from sitesearch.extract.template import split_blocks
from sitesearch.model.fetch import PackedContent
from sitesearch.model.page import Template
from sitesearch.policy.actions import is_logout_text

_WORD = re.compile(r"[^\W\d_]+|\d+")
_MAX_GREETING = 120  # characters
_MIN_SHARED = 0.5
_MAX_VARYING = 0.3


class Difference(Struct, frozen=True):
    """How a member's text differs from the anonymous one, in numbers of words."""

    total: int  # all of the member's
    shared: int
    missing: int  # those that only the member gets, apart from the texts of links
    added: int  # those that only the anonymous text has
    has_same_title: bool

    @property
    def is_none(self) -> bool:
        return not self.missing and self.shared >= _MIN_SHARED * self.total

    @property
    def may_be_chance(self) -> bool:
        """Whether a part that varies, such as a quote of the day, could explain it."""
        is_small = self.missing <= _MAX_VARYING * self.total and self.added > 0
        is_exchange = self.has_same_title and 2 * self.added >= self.missing
        return self.missing > 0 and (is_small or is_exchange)

    def is_explained_by(self, between_anonymous: "Difference") -> bool:
        """Whether two anonymous requests differ about as much."""
        return self.missing <= 2 * between_anonymous.missing


def compare(
    member: PackedContent,
    anonymous: PackedContent,
    template: Template,
    account_names: Sequence[str] = (),
) -> Difference:
    """Count the words that only the member gets.

    What being logged in adds to every page does not count: the site's template, a greeting, and
    links such as "Edit". Nor do the values of numbers, which clocks and counters change. None of
    that is published, because the anonymous text is the one that a public page is indexed with.
    """
    page, links = unpack_page(member.page), unpack_links(member.links)
    marks = [*account_names, *(text for _, text in links if is_logout_text(text))]
    other = unpack_page(anonymous.page)
    if page.blocks:
        own = [block.text for block in split_blocks(page, template)[0]]
        ours = _words([text for text in own if not _is_greeting(text, marks)] or own)
        theirs = _words(block.text for block in other.blocks)
    else:
        ours, theirs = (_words([each.title, each.description]) for each in (page, other))
    public_links = set(unpack_links(anonymous.links))
    link_words = _words(link[1] for link in links if link not in public_links)
    return Difference(
        total=ours.total(),
        shared=(ours & theirs).total(),
        missing=(ours - theirs - link_words).total(),
        added=(theirs - ours).total(),
        has_same_title=page.title == other.title,
    )


def _is_greeting(text: str, marks: Sequence[str]) -> bool:
    return len(text) <= _MAX_GREETING and any(
        re.search(rf"(?i)(?<!\w){re.escape(mark)}(?!\w)", text) for mark in marks
    )


def _words(texts: Iterable[str]) -> Counter[str]:
    words = _WORD.findall(" ".join(texts).casefold())
    return Counter("0" if word.isdecimal() else word for word in words)
