"""A page's blocks and the elements around them, as automatic extraction whittles them down."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, compress
from operator import mul

from msgspec import Struct

from sitesearch.extract.html.outline import Outline
from sitesearch.extract.html.roles import Role, role_of, subject_of
from sitesearch.extract.html.tree import Node

# Amounts of prose, in characters outside links. Only a block of this length or more is prose.
SHORTEST_PROSE = 60
A_PARAGRAPH = 100
SOME_PROSE = 600  # a few paragraphs
AN_ARTICLE = 1500
A_LONG_ARTICLE = 2500

# Shares of the text that earlier rules have left, in which links weigh less than other text.
LINK_DISCOUNT = 3
SMALL_SHARE = 0.12
MINOR_SHARE = 0.25
LARGE_SHARE = 0.4

LINKED_SHARE = 0.3  # a part with more of its text in links is a list of links

_MOST_SEARCHED = 200


class Part(Struct, frozen=True, gc=False):
    """An element, as the span of blocks that it holds."""

    start: int
    end: int
    role: Role | None
    node: Node

    def holds(self, block: int) -> bool:
        return self.start <= block < self.end

    def contains(self, selector: str) -> bool:
        """A part of many blocks is not searched, since nesting would multiply the cost."""
        return self.end - self.start <= _MOST_SEARCHED and self.node.css_matches(selector)


class Tally:
    """Running totals, so that the amount in any span is known at once."""

    def __init__(self, amounts: Iterable[int]) -> None:
        self.before = [0, *accumulate(amounts)]
        self.total = self.before[-1]

    def of(self, part: Part) -> int:
        return self.before[part.end] - self.before[part.start]


class Layout:
    def __init__(self, outline: Outline) -> None:
        self.blocks = blocks = outline.blocks
        self.kept = bytearray([1]) * len(blocks)
        self.lengths = [len(block.text) for block in blocks]
        self.linked = outline.linked
        plain = [length - linked for length, linked in zip(self.lengths, self.linked, strict=True)]
        self.prose = [length if length >= SHORTEST_PROSE else 0 for length in plain]
        self.weights = [a + b // LINK_DISCOUNT for a, b in zip(plain, self.linked, strict=True)]
        subject = subject_of(next((block.text for block in blocks if block.level == 1), ""))
        # Each part comes before those inside it.
        self.parts: list[Part] = []
        self._by_role: dict[Role, list[Part]] = defaultdict(list)
        # By the id of the amounts: those, what was kept when they were added up, and the sums.
        self._tallies: dict[int, tuple[list[int], bytearray, Tally]] = {}
        last_start = last_end = 0
        for node, start, end in reversed(outline.boxes):
            if role := role_of(node, blocks[start].level > 0, subject):
                self.parts.append(part := Part(start, end, role, node))
                self._by_role[role].append(part)
            elif start != last_start or end != last_end:  # else it is a wrapper that adds nothing
                self.parts.append(Part(start, end, None, node))
            last_start, last_end = start, end

    @cached_property
    def _links(self) -> Tally:
        return Tally(self.linked)

    def has_links(self, part: Part) -> bool:
        """Whether they are kept or not."""
        return self._links.of(part) > 0

    def having(self, *roles: Role) -> list[Part]:
        return [part for role in roles for part in self._by_role[role]]

    def tally(self, amounts: list[int]) -> Tally:
        """Of the blocks that are kept so far."""
        known = self._tallies.get(id(amounts))
        if known is None or known[1] != self.kept:
            known = amounts, self.kept[:], Tally(map(mul, amounts, self.kept))
            self._tallies[id(amounts)] = known
        return known[2]

    def amount(self, amounts: Iterable[int]) -> int:
        return sum(compress(amounts, self.kept))

    def inside(self, parts: Iterable[Part]) -> list[int]:
        """For each block, how many of `parts` hold it."""
        steps = [0] * (len(self.blocks) + 1)
        for part in parts:
            steps[part.start] += 1
            steps[part.end] -= 1
        return list(accumulate(steps[:-1]))

    def drop(self, start: int, end: int) -> None:
        self.kept[start:end] = bytes(end - start)

    def drop_parts(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self.drop(part.start, part.end)
