"""Find the dates that a page shows about itself, and not about a comment, a teaser or an event."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import NamedTuple

from sitesearch.extract.dates import find_days, parse_date
from sitesearch.extract.html.metadata import date_labels
from sitesearch.extract.html.metadata.date_labels import (
    MAX_LABEL,
    MAX_LINE,
    MODIFIED,
    PUBLISHED,
    label_of,
)
from sitesearch.extract.html.metadata.jsonld import JsonLd
from sitesearch.extract.html.metadata.ownership import Ownership, names_of
from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute, clean_text
from sitesearch.model.page import Block

# Elements other than <time> that may hold a date. "date" is also a part of "updated".
_CANDIDATES = (
    "[class*=date i],[itemprop*=date],[class*=publish],[class*=posted],[class*=byline],"
    "[class*=modif],[class*=last],[id*=last],.docInfo"
)
# That query is slow. It is run only if such a name stands shortly before a year in the source, or
# the page's language may write years with other digits or in another era.
_CANDIDATE_NAME = re.compile(
    rb"=(?:(?<=class=)|(?<=id=)|(?<=prop=))"
    rb"""["']?[\w -]{0,200}?(?:date|publish|posted|byline|modif|last|docinfo)"""
)
_YEAR = re.compile(rb"20[0-4]\d")
_MAX_BYTES_TO_YEAR = 600
_OTHER_YEARS = frozenset({"ar", "bn", "fa", "ja", "mr", "my", "ne", "th"})
# The ids and classes under which platforms put a page's own dates, wherever they stand. The
# elements of one name hold these dates in turn.
_PLATFORMS = {
    "footer-info-lastmod": [MODIFIED],  # MediaWiki
    "lastmod": [MODIFIED],  # its older skins
    "last-modified-bar__text": [MODIFIED],  # its mobile skin
    "docInfo": [MODIFIED],  # DokuWiki
    "td-page-meta__lastmod": [MODIFIED],  # Docsy
    "git-revision-date-localized-plugin": [MODIFIED, PUBLISHED],  # MkDocs
}
# A post's own menu in Material for MkDocs, and the "Start date" of a thread in XenForo.
_PLATFORM_TIMES = ".md-content--post .md-post__meta time,.p-description time.u-dt"
_INLINE = frozenset({"a", "b", "em", "font", "i", "small", "span", "strong", "time", "abbr"})
_MAX_CANDIDATES = 60  # a page with more is a list, and its own date is among the first
_MAX_LABEL_WORDS = 6
_END_BLOCKS = 4  # a line with no markup is looked for in this many blocks at each end of the text


class _Shown(NamedTuple):
    date: str
    key: str  # PUBLISHED, MODIFIED, or "" if nothing says which it is
    distance: int  # from the page's heading; see Ownership.distance


class ShownDates:
    """The dates of publication and of the last change that stand in a page's body."""

    def __init__(
        self,
        tree: DomTree,
        jsonld: JsonLd,
        ownership: Ownership,
        blocks: Sequence[Block],
        language: str,
    ) -> None:
        self._tree, self._jsonld, self._ownership = tree, jsonld, ownership
        self._blocks, self._language = blocks, language

    def date(self, key: str) -> str:
        """Return the date for PUBLISHED or MODIFIED, or "" if there is none or no telling which."""
        if self._of_platform or not self._found:
            return self._of_platform.get(key, "")
        fitting = [each for each in self._found if (each.key or PUBLISHED) == key]
        least = min((each.distance for each in fitting), default=0)
        nearest = [each for each in fitting if each.distance == least]
        for group in (nearest, [each for each in nearest if each.key]):
            if len({each.date[:10] for each in group}) == 1:
                return group[0].date
        return ""

    @cached_property
    def _candidates(self) -> list[Node]:
        is_likely = self._language in _OTHER_YEARS or _has_marked_year(self._tree.lowercase_source)
        return self._tree.body.css(_CANDIDATES) if is_likely else []

    @cached_property
    def _of_platform(self) -> dict[str, str]:
        names = set(" ".join(map(names_of, self._candidates[-_MAX_CANDIDATES:])).split())
        found: dict[str, str] = {}
        for name in filter(names.__contains__, _PLATFORMS):
            found |= self._in_turn(f"#{name},.{name}", _PLATFORMS[name])
        if self._tree.find_all("time"):
            found |= self._in_turn(_PLATFORM_TIMES, [PUBLISHED, MODIFIED])
        return found

    def _in_turn(self, selector: str, keys: list[str]) -> dict[str, str]:
        nodes = self._tree.body.css(selector)[:_MAX_CANDIDATES]
        days: dict[str, str] = {}
        for node in nodes:
            for _, found in self._dates_in(node):
                days.setdefault(found[:10], found)
        return dict(zip(keys, days.values(), strict=False)) if len(days) <= len(keys) else {}

    @cached_property
    def _found(self) -> list[_Shown]:
        times = self._tree.find_all("time")[:_MAX_CANDIDATES]
        others = [n for n in self._candidates[:_MAX_CANDIDATES] if not n.css_matches("time")]
        found = [each for node in (*times, *others) for each in self._read(node)]
        return found or list(self._in_plain_lines())

    def _read(self, node: Node) -> Iterator[_Shown]:
        # Most <time> elements date a comment or a teaser, which is quicker to see than their date.
        if node.tag == "time" and self._ownership.distance(node, in_frame=True) is None:
            return
        if not (dates := self._dates_in(node)):
            return
        before, after = _line_around(node)
        # A date in the site's footer is that of the whole site, unless its line speaks of the page.
        in_frame = date_labels.names_the_page(before + dates[0][0])
        if (distance := self._ownership.distance(node, in_frame=in_frame)) is None:
            return
        for own_lead, found in dates:
            lead = before + own_lead
            if (key := label_of(lead)) and date_labels.labels_something_else(lead, after):
                key = ""
            if _is_marked_as_both(node):
                yield from (_Shown(found, each, distance) for each in (PUBLISHED, MODIFIED))
            elif key := key or _label_in_markup(node):
                yield _Shown(found, key, distance)
            elif not (date_labels.dates_something_else(lead, after) or self._is_of_event(found)):
                yield _Shown(found, "", distance)

    def _is_of_event(self, found: str) -> bool:
        return any(
            text[:10] == found[:10]
            for entity in self._jsonld.entities
            for name in ("startDate", "endDate", "validThrough")
            for text in self._jsonld.texts(entity.get(name))
        )

    def _dates_in(self, node: Node) -> list[tuple[str, str]]:
        """Return the dates in an element, each after the element's text that leads to it."""
        text = " ".join(node.text(separator=" ").split(maxsplit=MAX_LINE))
        written = list(find_days(text, self._language)) if len(text) <= MAX_LINE else []
        for name in (
            "datetime",
            "content",
            "data-timestamp",
            *(["title"] if node.tag == "abbr" else []),
        ):
            # A shorter value is a year, a month, a time of day or a duration.
            if len(value := attribute(node, name)) >= len("2024-3-5"):
                with suppress(ValueError):
                    stated = parse_date(value, self._language)
                    lead, shown = written[0] if len(written) == 1 else ("", "")
                    return [(lead, on_shown_day(stated, shown))]
        return written

    def _in_plain_lines(self) -> Iterator[_Shown]:
        """Yield the dates of lines with no markup: "Last updated: 5 March 2024", or a byline."""
        blocks = self._blocks
        ends = (*blocks[:_END_BLOCKS], *blocks[_END_BLOCKS:][-_END_BLOCKS:])
        for at, block in enumerate(ends):
            if len(text := block.text) > 2 * MAX_LABEL:
                continue
            is_under_heading = 0 < at < _END_BLOCKS and blocks[at - 1].level == 1
            for lead, found in find_days(text, self._language):
                if key := label_of(lead):
                    is_short = len(lead.split()) <= _MAX_LABEL_WORDS
                    if is_short and not date_labels.labels_something_else(lead, text[-1]):
                        yield _Shown(found, key, 0)
                elif (
                    is_under_heading
                    and date_labels.is_byline(lead)
                    and not date_labels.dates_something_else(lead, text[-1])
                    and not self._is_of_event(found)
                ):
                    yield _Shown(found, "", 0)


def is_time_in_utc(stated: str) -> bool:
    """Whether a date has a time in UTC, so that the page may show it as another day."""
    return stated.endswith("Z") and not stated.endswith("T00:00:00Z")


def on_shown_day(stated: str, shown: str) -> str:
    """Return `shown` if it is the day next to `stated`, which is then in another time zone."""
    if shown and is_time_in_utc(stated):
        days = date.fromisoformat(shown[:10]) - date.fromisoformat(stated[:10])
        return shown if abs(days.days) == 1 else stated
    return stated


def _has_marked_year(source: bytes) -> bool:
    searched = 0
    for year in _YEAR.finditer(source):
        start, searched = max(searched, year.start() - _MAX_BYTES_TO_YEAR), year.start()
        if _CANDIDATE_NAME.search(source, start, searched):
            return True
    return False


def _label_in_markup(node: Node) -> str:
    for element in (node, node.parent):
        for name in names_of(element).split() if element else ():
            if key := label_of(name):
                return key
    return PUBLISHED if "pubdate" in node.attrs else ""


def _is_marked_as_both(node: Node) -> bool:
    """WordPress's themes mark the one date of a post that has never been changed in this way."""
    return {"published", "updated"} <= set(attribute(node, "class").split())


def _line_around(node: Node) -> tuple[str, str]:
    """Return the text before and after an element on its line, as far back as another <time>.

    In a description list or a table, the term or the cell before it is its label.
    """
    before = after = ""
    for _ in range(4):
        if node.tag not in _INLINE or node.parent is None:
            break
        before, after = _inline_text(node, "prev") + before, after + _inline_text(node, "next")
        node = node.parent
    if node.tag in ("dd", "td") and not before.strip():
        term = node.prev if node.prev is None or node.prev.is_element_node else node.prev.prev
        if term is not None and term.tag in ("dt", "th"):
            label = clean_text(term.text())[:MAX_LINE].rstrip(":")
            before = f"{label}: " if label else before
    return before, after


def _inline_text(node: Node, direction: str) -> str:
    texts: list[str] = []
    while (node := getattr(node, direction)) is not None and len(texts) < 10:
        if node.is_element_node and (node.tag not in _INLINE or node.css_matches("time")):
            break
        texts.append("" if node.is_comment_node else clean_text(node.text())[: 2 * MAX_LINE])
    return f" {' '.join(reversed(texts) if direction == 'prev' else texts)} "
