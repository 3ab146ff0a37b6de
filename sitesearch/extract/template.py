"""What a site repeats around the content of its pages: learning it, and taking it out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import groupby

from sitesearch.model.page import Block, Page, Template

SAMPLE_SIZE = 60
FEWEST_PAGES = 10

_A_PARAGRAPH = 80  # characters; shorter text is a label, a cell or a line of code
_A_SENTENCE = 40
_NEARLY_ALL = 0.9
_MOST_INSERTED = 12  # a longer run of repeated blocks may be a menu or a footer
_CJK = "[\u3040-\u9fff]"  # written without spaces, also around a separator
_SEPARATOR = re.compile(
    rf"( (?:[-–—·•»«›‹/~>]|::|--|//) | ?[|｜] ?|: |(?<={_CJK})[-_]|[-_](?={_CJK}))"
)


def learn(pages: Sequence[Page]) -> Template:
    """The template of the site that `pages` are a sample of, whatever their order."""
    distinct = _distinct([page for page in pages if page.blocks and "html" in page.content_type])
    # Each language of a site has a template of its own.
    languages = {page.language for page in distinct}
    groups = [distinct, *([p for p in distinct if p.language == each] for each in languages)]
    groups = [group for group in groups if len(group) >= FEWEST_PAGES]
    return Template(
        blocks=_on_most(groups, lambda page: map(_key, page.blocks)),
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
        for is_repeated, run in groupby(page.blocks, lambda b: _key(b) in repeated and not b.chosen)
    ]
    opening = _opening(runs)
    has_text = any(not b.level for is_repeated, run in runs if not is_repeated for b in run)
    prose_after = sum(_prose(run) for is_repeated, run in runs if not is_repeated)
    own: list[Block] = []
    taken: list[Block] = []
    for at, (is_repeated, run) in enumerate(runs):
        if not is_repeated:
            prose_after -= _prose(run)
            cut = 0
        elif at < opening:
            cut = len(run) - (at == opening - 1 and _heads(run[-1], runs[at + 1][1], template))
        elif not has_text:
            cut = 0
        elif at == len(runs) - 1:
            cut = len(run)
        elif _is_within_text(run, prose_after):
            cut = 0
        else:
            cut = len(run) - _heads(run[-1], runs[at + 1][1], template)
        taken += run[:cut]
        own += run[cut:]
    return (page.blocks, ()) if all(block.level for block in own) else (own, taken)


def without_site_name(title: str, template: Template) -> str:
    pieces = _SEPARATOR.split(title)  # parts, with their separators between them
    while len(pieces) > 1 and pieces[-1] in template.title_parts:
        del pieces[-2:]
    while len(pieces) > 1 and pieces[0] in template.title_parts:
        del pieces[:2]
    return "".join(pieces).strip() or title


def _key(block: Block) -> str:
    """A page's heading is its own, even where every page's menu has the same words."""
    return f"# {block.text}" if block.level else block.text


def _prose(blocks: Iterable[Block]) -> int:
    return sum(len(block.text) for block in blocks if len(block.text) >= _A_PARAGRAPH)


def _opening(runs: list[tuple[bool, list[Block]]]) -> int:
    """The run in which the content begins: at its main heading, or its first paragraph."""
    own = [at for at, (is_repeated, _) in enumerate(runs) if not is_repeated]
    for at in own:
        run = runs[at][1]
        if any(block.level == 1 for block in run) or (at > 0 and run[0].level == 2):
            return at
        if any(block.level for block in run) or _prose(run):
            break
    return own[0] if own else 0


def _heads(block: Block, following: list[Block], template: Template) -> bool:
    """Whether it is a heading such as "Synopsis", above text of the page's own."""
    is_above = block.level > 0 and not 0 < following[0].level <= block.level
    return is_above and block.text not in (*template.title_parts, *template.titles)


def _is_within_text(run: list[Block], prose_after: int) -> bool:
    """Whether a repeated run is part of the content, and no footer before a date or a teaser."""
    if prose_after:
        return len(run) <= _MOST_INSERTED or prose_after >= sum(len(b.text) for b in run)
    texts = [block.text for block in run if not block.level]
    if run[-1].level and len(texts) < 2:
        return True
    is_sentence = (text.endswith((".", "!", "。")) and text.count(" ") > 3 for text in texts)
    return sum(map(len, texts)) < _A_PARAGRAPH and not any(is_sentence)


def _distinct(pages: list[Page]) -> list[Page]:
    """Copies of a page vote once, even if a counter or a date tells them apart."""
    counts = Counter(text for page in pages for text in {block.text for block in page.blocks})
    everywhere = {text for text, count in counts.items() if count > _NEARLY_ALL * len(pages)}
    copies: dict[tuple[str, ...], list[Page]] = defaultdict(list)
    for page in pages:
        copies[_identity(page, everywhere)].append(page)
    # The fullest one shows the template, which a printer-friendly copy lacks.
    return [min(group, key=lambda page: (-len(page.blocks), page.url)) for group in copies.values()]


def _identity(page: Page, everywhere: set[str]) -> tuple[str, ...]:
    texts = [block.text for block in page.blocks]
    own = [text for text in texts if len(text) >= _A_SENTENCE and text not in everywhere]
    longest = max(own or texts, key=len)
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
