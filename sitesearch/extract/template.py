"""What a site repeats around the content of its pages: learning it, and taking it out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import groupby

from sitesearch.model.page import Block, Page, Template

SAMPLE_SIZE = 60
FEWEST_PAGES = 10

# Inside the content, repeated text that is shorter than this is a label, a cell or a line of code.
_SHORTEST_INSERT = 80
_SEPARATOR = re.compile(r"( (?:[-–—·•»«›‹/~>]|::|--|//) | ?[|｜] ?|: )")


def learn(pages: Sequence[Page]) -> Template:
    """The template of the site that `pages` are a sample of, whatever their order."""
    # Copies of a page vote once, even if a counter or a date tells them apart.
    copies: dict[tuple[str, ...], list[Page]] = defaultdict(list)
    for page in pages:
        if page.blocks and "html" in page.content_type:
            copies[_identity(page)].append(page)
    distinct = [min(group, key=lambda page: page.url) for group in copies.values()]
    # Each language of a site has a template of its own.
    languages = {page.language for page in distinct}
    groups = [distinct, *([p for p in distinct if p.language == each] for each in languages)]
    groups = [group for group in groups if len(group) >= FEWEST_PAGES]
    return Template(
        blocks=_on_most(groups, lambda page: (block.text for block in page.blocks)),
        title_parts=_on_most(groups, lambda page: _title_parts(page.title)),
        titles=_on_most(groups, lambda page: [page.title] if page.title else []),
    )


def split_blocks(page: Page, template: Template) -> tuple[Sequence[Block], Sequence[Block]]:
    """The page's own blocks, and those that belong to the template."""
    repeated = _as_set(template.blocks)
    if not repeated:
        return page.blocks, ()
    runs = [
        (is_repeated, list(run))
        for is_repeated, run in groupby(page.blocks, lambda b: b.text in repeated and not b.chosen)
    ]
    opening = _opening(runs)
    own: list[Block] = []
    taken: list[Block] = []
    for at, (is_repeated, run) in enumerate(runs):
        if not is_repeated:
            own += run
        elif at == len(runs) - 1:
            taken += run
        elif at < opening:
            # A heading such as "Synopsis" may open the content.
            heads = at == opening - 1 and run[-1].level and not runs[opening][1][0].level
            taken += run[:-1] if heads else run
            own += run[-1:] if heads else ()
        elif sum(len(block.text) for block in run if not block.level) < _SHORTEST_INSERT:
            own += run
        else:
            own += (block for block in run if block.level)
            taken += (block for block in run if not block.level)
    return (page.blocks, ()) if all(block.level for block in own) else (own, taken)


def without_site_name(title: str, template: Template) -> str:
    pieces = _SEPARATOR.split(title)  # parts, with their separators between them
    while len(pieces) > 1 and pieces[-1] in template.title_parts:
        del pieces[-2:]
    while len(pieces) > 1 and pieces[0] in template.title_parts:
        del pieces[:2]
    return "".join(pieces).strip() or title


def _opening(runs: list[tuple[bool, list[Block]]]) -> int:
    """The run in which the content begins: at its main heading, or its first paragraph."""
    own = [(at, run) for at, (is_repeated, run) in enumerate(runs) if not is_repeated]
    for at, run in own:
        if any(block.level == 1 for block in run):
            return at
        if any(block.level or len(block.text) >= _SHORTEST_INSERT for block in run):
            break
    return own[0][0] if own else 0


def _identity(page: Page) -> tuple[str, ...]:
    longest = max((block.text for block in page.blocks), key=len)
    headings = [block.text for block in page.blocks if block.level]
    # A copy's title may add "Print" or "Page 2" to its heading.
    title = next((heading for heading in headings[:3] if heading in page.title), page.title)
    return (title, longest, *headings)


def _title_parts(title: str) -> list[str]:
    parts = _SEPARATOR.split(title)[::2]
    return [part for part in parts if part] if len(parts) > 1 else []


def _on_most(groups: list[list[Page]], texts: Callable[[Page], Iterable[str]]) -> tuple[str, ...]:
    found: set[str] = set()
    for group in groups:
        counts = Counter(text for page in group for text in set(texts(page)))
        found.update(text for text, count in counts.items() if 2 * count > len(group))
    return tuple(sorted(found))


@lru_cache(maxsize=8)
def _as_set(texts: tuple[str, ...]) -> frozenset[str]:
    return frozenset(texts)
