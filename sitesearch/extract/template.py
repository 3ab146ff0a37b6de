"""Template detection: learn the text that a site repeats on most pages, and remove it.

This compares pages with each other, whereas `html.boilerplate` judges one page by its markup.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import groupby

from sitesearch.model.page import Block, Page, Template

SAMPLE_SIZE = 60
MIN_PAGES = 10

_PARAGRAPH_LENGTH = 80  # characters; shorter text is a label, a cell or a line of code
_SENTENCE_LENGTH = 40
_NEARLY_ALL = 0.9
_MAX_RUN_WITHIN_TEXT = 12  # a longer run of repeated blocks may be a menu or a footer
_CJK = "[\u3040-\u9fff]"  # written without spaces, also around a separator
_SEPARATOR = re.compile(
    rf"( (?:[-–—·•»«›‹/~>]|::|--|//) | ?[|｜] ?|: |(?<={_CJK})[-_]|[-_](?={_CJK}))"
)


def learn_template(pages: Sequence[Page]) -> Template:
    """Learn a site's template from a sample of its pages. Their order does not matter."""
    distinct = _without_duplicates(
        [page for page in pages if page.blocks and "html" in page.content_type]
    )
    # Each language of a site has a template of its own.
    languages = {page.language for page in distinct}
    groups = [distinct, *([p for p in distinct if p.language == each] for each in languages)]
    groups = [group for group in groups if len(group) >= MIN_PAGES]
    return Template(
        blocks=_on_most_pages(groups, lambda page: map(_key, page.blocks)),
        title_parts=_on_most_pages(groups, lambda page: _title_parts(page.title)),
        titles=_on_most_pages(groups, lambda page: [page.title] if page.title else []),
    )


def split_blocks(page: Page, template: Template) -> tuple[Sequence[Block], Sequence[Block]]:
    """Split a page's blocks into its own content and those that belong to the template.

    Repeated blocks inside the page's own text stay. If only headings would be left, all blocks
    stay.
    """
    repeated = _as_set(template.blocks)
    if not repeated:
        return page.blocks, ()
    runs = [
        (is_repeated, list(run))
        for is_repeated, run in groupby(
            page.blocks, lambda b: _key(b) in repeated and not b.protected
        )
    ]
    first_content = _first_content_run(runs)
    has_text = any(not b.level for is_repeated, run in runs if not is_repeated for b in run)
    prose_after = sum(_prose_length(run) for is_repeated, run in runs if not is_repeated)
    own: list[Block] = []
    removed: list[Block] = []
    for at, (is_repeated, run) in enumerate(runs):
        if not is_repeated:
            prose_after -= _prose_length(run)
            cut = 0
        elif at < first_content:
            cut = len(run) - (
                at == first_content - 1 and _is_content_heading(run[-1], runs[at + 1][1], template)
            )
        elif not has_text:
            cut = 0
        elif at == len(runs) - 1:
            cut = len(run)
        elif _is_within_text(run, prose_after):
            cut = 0
        else:
            cut = len(run) - _is_content_heading(run[-1], runs[at + 1][1], template)
        removed += run[:cut]
        own += run[cut:]
    return (page.blocks, ()) if all(block.level for block in own) else (own, removed)


def without_site_name(title: str, template: Template) -> str:
    """Remove the parts that most titles share, such as "| Acme", from both ends of `title`."""
    if not template.title_parts:
        return title.strip() or title
    pieces = _SEPARATOR.split(title)  # parts, with their separators between them
    while len(pieces) > 1 and pieces[-1] in template.title_parts:
        del pieces[-2:]
    while len(pieces) > 1 and pieces[0] in template.title_parts:
        del pieces[:2]
    return "".join(pieces).strip() or title


def _key(block: Block) -> str:
    """Return the text by which a block is compared across pages.

    Headings get a prefix, so that a heading stays even if every page's menu has the same words.
    """
    return f"# {block.text}" if block.level else block.text


def _prose_length(blocks: Iterable[Block]) -> int:
    return sum(len(block.text) for block in blocks if len(block.text) >= _PARAGRAPH_LENGTH)


def _first_content_run(runs: list[tuple[bool, list[Block]]]) -> int:
    """Return the index of the run where the content begins, at its heading or first paragraph."""
    own = [at for at, (is_repeated, _) in enumerate(runs) if not is_repeated]
    for at in own:
        run = runs[at][1]
        if any(block.level == 1 for block in run) or (at > 0 and run[0].level == 2):
            return at
        if any(block.level for block in run) or _prose_length(run):
            break
    return own[0] if own else 0


def _is_content_heading(block: Block, following: list[Block], template: Template) -> bool:
    """Tell whether a repeated block is a heading, like "Synopsis", above the page's own text."""
    is_above = block.level > 0 and not 0 < following[0].level <= block.level
    return is_above and block.text not in (*template.title_parts, *template.titles)


def _is_within_text(run: list[Block], prose_after: int) -> bool:
    """Tell whether a repeated run is content, and not a footer followed by a date or a teaser."""
    if prose_after:
        return len(run) <= _MAX_RUN_WITHIN_TEXT or prose_after >= sum(len(b.text) for b in run)
    texts = [block.text for block in run if not block.level]
    if run[-1].level and len(texts) < 2:
        return True
    is_sentence = (text.endswith((".", "!", "。")) and text.count(" ") > 3 for text in texts)
    return sum(map(len, texts)) < _PARAGRAPH_LENGTH and not any(is_sentence)


def _without_duplicates(pages: list[Page]) -> list[Page]:
    """Keep one of each set of copies of a page, even if a counter or a date tells them apart."""
    counts = Counter(text for page in pages for text in {block.text for block in page.blocks})
    everywhere = {text for text, count in counts.items() if count > _NEARLY_ALL * len(pages)}
    copies: dict[tuple[str, ...], list[Page]] = defaultdict(list)
    for page in pages:
        copies[_duplicate_key(page, everywhere)].append(page)
    # The copy with the most blocks shows the template, which a printer-friendly copy lacks.
    return [min(group, key=lambda page: (-len(page.blocks), page.url)) for group in copies.values()]


def _duplicate_key(page: Page, everywhere: set[str]) -> tuple[str, ...]:
    """Return a key that copies of a page share. `everywhere` is the text on nearly all pages."""
    texts = [block.text for block in page.blocks]
    own = [text for text in texts if len(text) >= _SENTENCE_LENGTH and text not in everywhere]
    longest = max(own or texts, key=len)
    headings = [block.text for block in page.blocks if block.level]
    # A copy's title may add "Print" or "Page 2" to its heading.
    title = next((heading for heading in headings[:3] if heading in page.title), page.title)
    return (title, longest, *headings)


def _title_parts(title: str) -> list[str]:
    parts = _SEPARATOR.split(title)[::2]
    return [part for part in parts if part] if len(parts) > 1 else []


def _on_most_pages(
    groups: list[list[Page]], texts: Callable[[Page], Iterable[str]]
) -> tuple[str, ...]:
    """Return the texts that occur on more than half of the pages of any one group."""
    found: set[str] = set()
    for group in groups:
        counts = Counter(text for page in group for text in set(texts(page)))
        found.update(text for text, count in counts.items() if 2 * count > len(group))
    return tuple(sorted(found))


@lru_cache(maxsize=8)
def _as_set(texts: tuple[str, ...]) -> frozenset[str]:
    return frozenset(texts)
