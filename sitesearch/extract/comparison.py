"""Whether a visitor with no credentials gets the main text that a member gets."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from sitesearch.extract import greetings
from sitesearch.extract.packing import unpack_links, unpack_page
from sitesearch.extract.template import split_blocks
from sitesearch.model.fetch import PackedContent
from sitesearch.model.page import Block, Page, Template
from sitesearch.policy.actions import is_logout_text, links_that_act

# A block's words in lower case, with one placeholder for any number or id.
Words = tuple[str, ...]

_ID = re.compile(
    r"(?<![a-z0-9])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z]*+\d[a-z0-9]*+|[a-f]{8,}+\b)"
)
_WORD = re.compile(r"[^\W\d_]+|\d+")
_MIN_SHARED = 0.5
_MAX_LINK_WORDS = 2
_SPARE_WORDS = 10  # by which a varying text may be longer than twice those that were seen


class _Extra(NamedTuple):
    """A block with words that only the member gets."""

    words: Words
    missing: Words
    is_short: bool


class Difference:
    """The blocks that only a member gets, of which some can be excused by further evidence.

    What being logged in adds to any page is excused at once: the site's template, a greeting, the
    labels of a form, and links such as "Edit". So are the values of numbers and ids. None of that
    is published, because a public page is indexed with its anonymous text.
    """

    def __init__(
        self,
        member: PackedContent,
        anonymous: PackedContent,
        template: Template,
        account_names: Sequence[str] = (),
    ) -> None:
        page = unpack_page(member.page)
        blocks = _blocks(page)
        own = set(split_blocks(page, template)[0] or blocks)
        self._ours = [_words(block.text) for block in blocks]
        self._theirs = _block_words(anonymous)
        self._others: list[list[Words]] = []  # the blocks of further anonymous answers
        links = set(unpack_links(member.links)) - set(unpack_links(anonymous.links))
        logouts = {text for _, text in links if is_logout_text(text)}
        acting = set(links_that_act(links))
        controls = {text for url, text in links if url in acting or greetings.is_control(text)}
        control_words = set(chain.from_iterable(map(_words, controls)))

        unmatched = Counter(self._theirs)
        unmatched.subtract(self._ours)
        # Their words may be the same as ours, in blocks that are divided otherwise.
        spare = Counter(chain.from_iterable(unmatched.elements()))
        public = set(self._theirs)
        self._extras: list[_Extra] = []
        self._shared = self._excused = 0  # numbers of words
        for block, words in zip(blocks, self._ours, strict=True):
            if block not in own:
                continue
            is_short = len(block.text) <= greetings.MAX_LENGTH
            if words not in public and is_short:
                has_logout = any(text in block.text for text in logouts)
                if has_logout or greetings.is_for_any_member(block.text, account_names):
                    continue
            missing = () if words in public else _take(words, spare)
            self._shared += len(words) - len(missing)
            if control_words.issuperset(missing):
                self._excused += len(missing)
            else:
                self._extras.append(_Extra(words, missing, is_short))
        self._excuse_toolbar(_words(text) for _, text in links)

    @property
    def is_none(self) -> bool:
        is_mostly_shared = self._shared >= _MIN_SHARED * (self._shared + self._excused)
        has_text = self._shared > 0 or self._ours == self._theirs
        return not self._extras and is_mostly_shared and has_text

    @property
    def short_blocks(self) -> set[Words]:
        return {extra.words for extra in self._extras if extra.is_short}

    @property
    def may_be_chance(self) -> bool:
        """Whether another anonymous answer could excuse a block, as with a quote of the day."""
        ours = set(self._ours)
        if self._others and all(other == self._theirs for other in self._others):
            return False
        stable = ours.intersection(self._theirs, *self._others)
        places = _by_place(self._theirs, stable)
        return any(place in places for place in self._extras_by_place(stable))

    @property
    def may_recur(self) -> bool:
        """Whether all that is left is short, and so could be what members get on every page."""
        return bool(self._extras) and all(extra.is_short for extra in self._extras)

    def excuse_recurring(self, recurring: Collection[Words]) -> None:
        """Excuse the blocks that members get on several other pages too."""
        self._excused += sum(len(e.missing) for e in self._extras if e.words in recurring)
        self._extras = [extra for extra in self._extras if extra.words not in recurring]

    def excuse_varying(self, again: PackedContent) -> None:
        """Excuse the blocks in whose place another anonymous answer differs from the first."""
        self._others.append(_block_words(again))
        constant = set(self._theirs).intersection(*self._others)
        stable = constant.intersection(self._ours)
        versions = [_by_place(blocks, stable) for blocks in (self._theirs, *self._others)]
        public = set(chain.from_iterable(self._others))
        left: list[_Extra] = []
        for place, extras in self._extras_by_place(stable).items():
            new = [extra for extra in extras if extra.words not in public]
            varied = [[b for b in each.get(place, ()) if b not in constant] for each in versions]
            most_words = 2 * max(sum(map(len, blocks)) for blocks in varied) + _SPARE_WORDS
            fits = sum(len(extra.missing) for extra in new) <= most_words
            if fits and len(new) <= max(map(len, varied)):
                self._shared += sum(len(extra.missing) for extra in extras)
            else:
                left += new
        self._extras = left

    def _excuse_toolbar(self, link_texts: Iterable[Words]) -> None:
        """One block of short links is taken for controls, in any language. Several are a list."""
        in_links = {word for words in link_texts if len(words) <= _MAX_LINK_WORDS for word in words}
        found = [extra for extra in self._extras if in_links.issuperset(extra.missing)]
        if len(found) == 1 and found[0].is_short:
            self._extras.remove(found[0])
            self._excused += len(found[0].missing)

    def _extras_by_place(self, stable: set[Words]) -> dict[Words, list[_Extra]]:
        extras = {extra.words: extra for extra in self._extras}
        return {
            place: found
            for place, blocks in _by_place(self._ours, stable).items()
            if (found := [extras[words] for words in blocks if words in extras])
        }


def _by_place(blocks: Iterable[Words], stable: set[Words]) -> dict[Words, list[Words]]:
    """Group the blocks that are not stable by the stable one that they follow."""
    places: dict[Words, list[Words]] = defaultdict(list)
    place: Words = ()
    for words in blocks:
        if words in stable:
            place = words
        else:
            places[place].append(words)
    return places


def _take(words: Words, spare: Counter[str]) -> Words:
    """Take the words out of `spare`, and return those that it lacks."""
    missing = []
    for word in words:
        spare[word] -= 1
        if spare[word] < 0:
            missing.append(word)
    return tuple(missing)


def _blocks(page: Page) -> Sequence[Block]:
    return page.blocks or (Block(page.title), Block(page.description))


def _block_words(content: PackedContent) -> list[Words]:
    return [_words(block.text) for block in _blocks(unpack_page(content.page))]


def _words(text: str) -> Words:
    words = _WORD.findall(_ID.sub(" 0 ", text.casefold()))
    return tuple("0" if word.isdecimal() else word for word in words)
