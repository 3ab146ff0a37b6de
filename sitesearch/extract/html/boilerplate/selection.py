"""The state that the boilerplate rules share, and the thresholds that they measure it by."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, compress
from operator import mul

from msgspec import Struct

from sitesearch.extract.html.boilerplate.roles import (
    JUDGED_BY_TAG,
    ROLES_BY_TAG,
    Role,
    is_only_named,
    role_of,
    topic_words,
)
from sitesearch.extract.html.parsing.dom import Node, tag_ids
from sitesearch.extract.html.parsing.text_blocks import TextBlocks

# Lengths of prose, in characters outside links. A block shorter than the first is not prose.
MIN_PROSE_LENGTH = 60
PARAGRAPH_LENGTH = 100
FEW_PARAGRAPHS_LENGTH = 600
ARTICLE_LENGTH = 1500
LONG_ARTICLE_LENGTH = 2500
MAX_TEASER_LENGTH = 500  # with its links

# Shares of the text that earlier rules have left, in which links weigh less than other text.
LINK_DISCOUNT = 3
SMALL_SHARE = 0.12
MINOR_SHARE = 0.25
LARGE_SHARE = 0.4

HIGH_LINK_DENSITY = 0.3  # an element with a larger share of link text is a list of links

_MIN_TITLE_LENGTH = 20
_MAX_WRAPPERS = 40  # elements around the very same blocks; rules search each one's descendants
_MAX_SEARCHED_BLOCKS = 200
_ROLES_BY_TAG_ID = {key: ROLES_BY_TAG[tag] for key, tag in tag_ids(" ".join(ROLES_BY_TAG)).items()}
_JUDGED_BY_TAG_ID, _BUTTON = tag_ids(" ".join(JUDGED_BY_TAG)), tag_ids("button")


class BlockElement(Struct, frozen=True, gc=False):
    """A block-level element, with its role and the range of text blocks that it contains."""

    start: int
    end: int
    role: Role | None
    node: Node

    def covers(self, block: int) -> bool:
        """Tell whether the block with this index is inside the element."""
        return self.start <= block < self.end

    def matches_css(self, selector: str) -> bool:
        """Tell whether `selector` matches the element or a descendant.

        An element with many blocks is not searched, since nesting would multiply the cost.
        """
        return self.end - self.start <= _MAX_SEARCHED_BLOCKS and self.node.css_matches(selector)


class PrefixSums:
    """Running totals of one number per block, which give any element's sum in constant time."""

    def __init__(self, amounts: Iterable[int]) -> None:
        self.before = [0, *accumulate(amounts)]
        self.total = self.before[-1]

    def of(self, element: BlockElement) -> int:
        """Return the sum over the blocks of `element`."""
        return self.before[element.end] - self.before[element.start]


class BlockSelection:
    """A page's text blocks, the elements that contain them, and which blocks are still kept.

    Each boilerplate rule clears flags in `kept`. Four lists measure each block in characters:
    `lengths` counts all its text, `link_lengths` its link text, `prose` its other text if that is
    long enough to be prose, and `weights` all its text with links discounted. `linked` and
    `headings` are the indexes of the blocks that have link text, and of those that are headings.
    """

    def __init__(self, text_blocks: TextBlocks) -> None:
        self.blocks = blocks = text_blocks.blocks
        self.kept = bytearray([1]) * len(blocks)
        self.element_ranges = text_blocks.element_ranges
        self.lengths = [len(block.text) for block in blocks]
        self.link_lengths = text_blocks.link_lengths
        self.linked = list(compress(range(len(blocks)), self.link_lengths))
        self.headings = [at for at, block in enumerate(blocks) if block.level]
        self.prose = [length if length >= MIN_PROSE_LENGTH else 0 for length in self.lengths]
        self.weights = self.lengths[:]
        for at in self.linked:
            plain = self.lengths[at] - (linked := self.link_lengths[at])
            self.prose[at] = plain if plain >= MIN_PROSE_LENGTH else 0
            self.weights[at] = plain + linked // LINK_DISCOUNT
        topic = topic_words(
            next((blocks[at].text for at in self.headings if blocks[at].level == 1), "")
        )
        # Each element comes before its descendants.
        self.elements: list[BlockElement] = []
        self._by_role: dict[Role, list[BlockElement]] = defaultdict(list)
        # The key is the id() of a list of amounts. The value is that list, a copy of `kept` from
        # when it was added up, and its sums.
        self._cached_sums: dict[int, tuple[list[int], bytearray, PrefixSums]] = {}
        # The headings whose class or id suggests boilerplate. They share the fate of their text.
        self.doubtful_headings: set[int] = set()
        elements, by_role = self.elements, self._by_role
        last_start = last_end = wrappers = 0
        for node, start, end in reversed(text_blocks.element_ranges):
            if start == last_start and end == last_end:
                if (wrappers := wrappers + 1) > _MAX_WRAPPERS:
                    continue
            else:
                last_start, last_end, wrappers = start, end, 0
            role = _ROLES_BY_TAG_ID.get(tag_id := node.tag_id)
            if tag_id not in _JUDGED_BY_TAG_ID and (
                (attributes := node.attributes) or tag_id in _BUTTON
            ):
                is_heading = blocks[start].level > 0
                role = role_of(node, is_heading, topic, attributes)
                if is_heading and role and end - start == 1 and is_only_named(node, role):
                    self.doubtful_headings.add(start)
                    role = Role.TEXT
            if role:
                elements.append(element := BlockElement(start, end, role, node))
                by_role[role].append(element)
            elif not wrappers:  # else it adds nothing
                elements.append(BlockElement(start, end, None, node))

    @cached_property
    def containers(self) -> list[BlockElement]:
        """The elements that have several blocks, each before its descendants."""
        return [element for element in self.elements if element.end - element.start > 1]

    @property
    def may_have_forms(self) -> bool:
        """Whether any element has the role of forms and buttons. A manual's text seldom has one."""
        return bool(self._by_role[Role.UNLIKELY])

    def has_links(self, element: BlockElement) -> bool:
        """Tell whether `element` contains link text, counting dropped blocks too."""
        first = bisect_left(self.linked, element.start)
        return first < len(self.linked) and self.linked[first] < element.end

    def is_linked_title(self, at: int) -> bool:
        """Tell whether a block is all a link, and a heading or as long as a title."""
        linked = self.link_lengths[at]
        is_title = linked >= _MIN_TITLE_LENGTH or (linked > 0 and self.blocks[at].level > 0)
        return is_title and linked >= self.lengths[at] - 2

    def with_role(self, *roles: Role) -> list[BlockElement]:
        found: list[BlockElement] = []
        for role in roles:
            found += self._by_role[role]
        return found

    def kept_sums(self, amounts: list[int]) -> PrefixSums:
        """Return running totals of `amounts`, in which dropped blocks count as zero."""
        known = self._cached_sums.get(id(amounts))
        if known is None or known[1] != self.kept:
            kept_amounts = map(mul, amounts, self.kept) if 0 in self.kept else amounts
            known = amounts, self.kept[:], PrefixSums(kept_amounts)
            self._cached_sums[id(amounts)] = known
        return known[2]

    def kept_total(self, amounts: Iterable[int]) -> int:
        """Add up `amounts`, one for each block, over the blocks that are still kept."""
        return sum(compress(amounts, self.kept))

    def nesting_counts(self, elements: Iterable[BlockElement]) -> list[int]:
        """Return, for each block, how many of `elements` contain it."""
        steps = [0] * (len(self.blocks) + 1)
        for element in elements:
            steps[element.start] += 1
            steps[element.end] -= 1
        return list(accumulate(steps[:-1]))

    def in_tables(self) -> list[int]:
        """Return, for each block, how many tables contain it."""
        structured = self.with_role(Role.STRUCTURED)
        return self.nesting_counts(each for each in structured if each.node.tag == "table")

    def drop(self, start: int, end: int) -> None:
        self.kept[start:end] = bytes(end - start)

    def drop_elements(self, elements: Iterable[BlockElement]) -> None:
        for element in elements:
            self.drop(element.start, element.end)
