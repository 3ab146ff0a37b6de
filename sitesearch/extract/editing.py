"""A page as plain values that a user's code can edit, and the page that edited values stand for."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from datetime import date
from typing import Any

from msgspec.structs import replace

from sitesearch.extract.compose import main_text, word_hash, words_of
from sitesearch.extract.groups import read_groups
from sitesearch.extract.language import primary_subtag
from sitesearch.extract.values import json_fields, normalise_space, parse_or_report
from sitesearch.model.address import join
from sitesearch.model.page import Block, Link, Page, Template

_SURROGATES = re.compile("[\ud800-\udfff]")


def editable_values(page: Page) -> dict[str, Any]:
    """The text still has the site's template in it, since that is known only after a crawl."""
    title, body = main_text(page, Template())
    return {
        "url": page.url,
        "title": title,
        "description": page.description,
        "keywords": list(page.keywords),
        "body": body,
        "language": page.language,
        "image": page.image,
        "published_at": page.published_at or None,
        "modified_at": page.modified_at or None,
        "fields": deepcopy(page.fields),
        "groups": list(page.groups),
    }


def with_edits(page: Page, values: Mapping[str, Any]) -> Page:
    """`page` with the values that differ from its own, or `page` itself if none does.

    A value that is missing or None is cleared. A date or a custom field that cannot be used is
    left out, and listed among the page's problems. Any other wrong type raises TypeError.
    """
    before = editable_values(page)
    edits = {
        name: values.get(name)
        for name, value in before.items()
        if name != "url" and values.get(name) != value
    }
    if not edits:
        return page
    problems, changes = list(page.problems), dict[str, Any]()
    for name, value in edits.items():
        match name:
            case "title":
                changes |= {"title": normalise_space(_text(name, value)), "title_chosen": True}
            case "description":
                changes[name] = normalise_space(_text(name, value))
            case "language":
                changes[name] = primary_subtag(_text(name, value))
            case "image":
                changes[name] = (value and join(page.url, _text(name, value))) or ""
            case "keywords":
                given = value.split(",") if isinstance(value, str) else value or ()
                changes[name] = tuple(
                    filter(None, (normalise_space(_text(name, each)) for each in given))
                )
            case "published_at" | "modified_at":
                text = value.isoformat() if isinstance(value, date) else _text(name, value)
                changes[name] = parse_or_report(name, text, "date", problems) or ""
            case "fields":
                changes[name] = _edited_fields(value, problems)
            case "groups":
                changes[name] = _edited_groups(value)
            case "body":
                changes |= _edited_body(page, before["body"], _text(name, value))
    return replace(page, **changes, problems=tuple(problems))


def without_removed_text(links: Iterable[Link], old: Page, new: Page) -> list[Link]:
    """A page's links, without the texts that an edit took out of its body.

    A link's text is indexed with the page that it leads to, where it could still be found.
    """
    if new.blocks is old.blocks:
        return list(links)
    before, after = (main_text(page, Template())[1] for page in (old, new))
    removed = words_of(before) - words_of(after)
    kept_lines = set(after.split("\n"))
    changed = "\n".join(line for line in before.split("\n") if line not in kept_lines)
    return [
        Link(link.url)
        if words_of(link.text) & removed or (link.text in changed and link.text not in after)
        else link
        for link in links
    ]


def _text(name: str, value: object) -> str:
    if not isinstance(value, str | None):
        raise TypeError(f"{name} holds a value of the type {type(value).__name__}. Give it text")
    return _SURROGATES.sub("\ufffd", value or "")


def _edited_groups(value: object) -> tuple[str, ...]:
    try:
        return read_groups(value)
    except ValueError as error:
        raise TypeError(error) from None


def _edited_fields(new: object, problems: list[str]) -> dict[str, Any]:
    if not isinstance(new, Mapping | None):
        raise TypeError(f"fields holds a value of the type {type(new).__name__}. Give it a dict")
    return json_fields({str(name): value for name, value in (new or {}).items()}, problems)


def _edited_body(page: Page, before: str, after: str) -> dict[str, Any]:
    removed = words_of(before) - words_of(after)
    lines = [line for line in after.split("\n") if line.strip()]
    return {
        "blocks": tuple(_edited_blocks(page.blocks, lines)),
        "removed_words": tuple(sorted({*page.removed_words, *map(word_hash, removed)})),
    }


def _edited_blocks(old: Sequence[Block], lines: list[str]) -> Iterator[Block]:
    """A block for each line. A line that was only changed keeps its block's heading level.

    Lines that stayed the same are matched first, in order. Between two of those, the changed
    lines are paired with the old blocks, each with the next one that it shares a word with.
    """
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for at, block in enumerate(old):
        places[block.text].append(at)
    start, changed = 0, list[str]()
    for line in lines:
        same = places.get(line) or deque()
        while same and same[0] < start:
            same.popleft()
        if same:
            yield from _pair(old[start : same[0]], changed)
            yield old[same[0]]
            start, changed = same[0] + 1, []
        else:
            changed.append(line)
    yield from _pair(old[start:], changed)


def _pair(old: Sequence[Block], lines: list[str]) -> Iterator[Block]:
    start = 0
    for number, line in enumerate(lines):
        words = words_of(line)
        # Where as many lines came out as went in, each stands in its own block's place.
        near = [number] if len(old) == len(lines) else range(start, min(start + 20, len(old)))
        at = max(near, key=lambda at: len(words & words_of(old[at].text)), default=None)
        if at is None or not (len(old) == len(lines) or words & words_of(old[at].text)):
            yield Block(
                normalise_space(line), protected=True
            )  # the site's template must not take what was added
            continue
        block, start = old[at], at + 1
        removed = words_of(block.text) - words
        is_revealing = any(word in block.anchor.casefold() for word in removed)
        yield replace(
            block,
            text=normalise_space(line),
            code="",  # which would keep what the edit took out
            anchor="" if is_revealing and block.level else block.anchor,
            terms=tuple(term for term in block.terms if term.casefold() in line.casefold()),
        )
