"""Find the dates that a page shows about itself, and not about a comment, a teaser or an event."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import NamedTuple

from sitesearch.extract.calendars import plain
from sitesearch.extract.dates import find_days, parse_date
from sitesearch.extract.html.metadata.ownership import Ownership, names_of
from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute, clean_text
from sitesearch.model.page import Block

PUBLISHED, MODIFIED = "published_at", "modified_at"

# Elements other than <time> that may hold a date. "date" is also a part of "updated".
_CANDIDATES = (
    "[class*=date i],[itemprop*=date],[class*=publish],[class*=posted],[class*=byline],"
    "[class*=modif],[class*=last],[id*=last],.docInfo"
)
# That query is slow. It is run only if such a name stands shortly before a year in the source, or
# the page's language may write years with other digits or in another era.
_CANDIDATE_NAME = re.compile(
    rb"""=["']?[\w -]{0,200}?(?:date|publish|posted|byline|modif|last|docinfo)"""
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
_BLOG_DATES = ".md-content--post .md-post__meta time"  # in Material for MkDocs, a post's own menu
# A date in the site's footer is that of the whole site, unless its line speaks of the page.
_THIS_PAGE = re.compile(
    r"(?i)\b(?:page|seite|p[aá]gina|sidan?|siden?|stron[ay])\b|страниц|ページ|[页頁]"
)
# Parts of the words that say which date follows, in a class name or in the text before it.
_LABELS = {
    MODIFIED: "updat modif lastmod edited revis changed aktualis geändert bearbeitet stand: "
    "mis.{1,2}à.jour actualiz atualiz aggiorna bijgewerkt gewijzigd uppdater opdater oppdater "
    "päivit aktualiz güncel обновл измен оновл 更新 修改 수정 업데이트",
    PUBLISHED: "publi pubdate posted created veröffentlicht erstellt pubblica geplaatst "
    "julkaist udgivet yayın опублик 公開 投稿 掲載 发布 發布 发表 작성 등록 게시",
}
_LABEL_PATTERNS = {
    key: re.compile("|".join(plain(words).split())) for key, words in _LABELS.items()
}
_INLINE = frozenset({"a", "b", "em", "font", "i", "small", "span", "strong", "time", "abbr"})
_MAX_CANDIDATES = 60  # a page with more is a list, and its own date is among the first
_MAX_LINE = 200  # characters
_MAX_LABEL = 40  # characters before a date
_MAX_LABEL_WORDS = 6
_MIN_SENTENCE = 4  # words beside a date
_END_BLOCKS = 4  # a line with no markup is looked for in this many blocks at each end of the text


class _Shown(NamedTuple):
    date: str
    key: str  # PUBLISHED, MODIFIED, or "" if nothing says which it is
    distance: int  # from the page's heading; see Ownership.distance


class ShownDates:
    """The dates of publication and of the last change that stand in a page's body."""

    def __init__(
        self, tree: DomTree, ownership: Ownership, blocks: Sequence[Block], language: str
    ) -> None:
        self._tree, self._ownership = tree, ownership
        self._blocks, self._language = blocks, language

    def date(self, key: str) -> str:
        """Return the date for PUBLISHED or MODIFIED, or "" if there is none or no telling which."""
        if found := self._of_platform.get(key):
            return found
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
        names = {n for node in self._candidates[-_MAX_CANDIDATES:] for n in names_of(node).split()}
        found: dict[str, str] = {}
        for name in filter(names.__contains__, _PLATFORMS):
            found |= self._in_turn(f"#{name},.{name}", _PLATFORMS[name])
        if self._tree.find_all("time"):
            found |= self._in_turn(_BLOG_DATES, [PUBLISHED, MODIFIED])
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
        if self._of_platform:
            return []
        times = self._tree.find_all("time")[:_MAX_CANDIDATES]
        others = [n for n in self._candidates[:_MAX_CANDIDATES] if not n.css_matches("time")]
        found = [each for node in (*times, *others) for each in self._read(node)]
        return found or list(self._in_plain_lines())

    def _read(self, node: Node) -> Iterator[_Shown]:
        if not (dates := self._dates_in(node)):
            return
        before, after = _line_around(node)
        names_the_page = bool(_THIS_PAGE.search((before + dates[0][0])[-_MAX_LABEL:]))
        if (distance := self._ownership.distance(node, in_frame=names_the_page)) is None:
            return
        for lead, found in dates:
            if _is_marked_as_both(node):
                yield from (_Shown(found, key, distance) for key in (PUBLISHED, MODIFIED))
            elif key := _label(before + lead) or _label_in_markup(node):
                yield _Shown(found, key, distance)
            elif not _is_prose(f"{before} {lead}", after):
                yield _Shown(found, "", distance)

    def _dates_in(self, node: Node) -> list[tuple[str, str]]:
        """Return the dates in an element, each after the element's text that leads to it."""
        text = " ".join(node.text(separator=" ").split(maxsplit=_MAX_LINE))
        written = list(find_days(text, self._language)) if len(text) <= _MAX_LINE else []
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
        """Yield the dates of lines such as "Last updated: 5 March 2024" that have no markup."""
        blocks = self._blocks
        for block in (*blocks[:_END_BLOCKS], *blocks[_END_BLOCKS:][-_END_BLOCKS:]):
            if len(block.text) <= 2 * _MAX_LABEL:
                for lead, found in find_days(block.text, self._language):
                    if (key := _label(lead)) and len(lead.split()) <= _MAX_LABEL_WORDS:
                        yield _Shown(found, key, 0)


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


def _label(text: str) -> str:
    """Return the key of the last label in the text that leads to a date, or ""."""
    text = plain(text[-_MAX_LABEL:])
    found = [(m.start(), key) for key, rule in _LABEL_PATTERNS.items() for m in rule.finditer(text)]
    return max(found)[1] if found else ""


def _is_prose(before: str, after: str) -> bool:
    """Whether a date between these texts is part of a sentence, and so is about something else."""
    ends_sentence = after.rstrip().endswith((".", "。", "!", "?"))
    is_long = len(before + after) > _MAX_LINE
    return is_long or (ends_sentence and len(f"{before} {after}".split()) >= _MIN_SENTENCE)


def _label_in_markup(node: Node) -> str:
    for element in (node, node.parent):
        for name in names_of(element).split() if element else ():
            if key := _label(name):
                return key
    return PUBLISHED if "pubdate" in node.attrs else ""


def _is_marked_as_both(node: Node) -> bool:
    """WordPress's themes mark the one date of a post that has never been changed in this way."""
    return {"published", "updated"} <= set(attribute(node, "class").split())


def _line_around(node: Node) -> tuple[str, str]:
    """Return the text before and after an element on its line, as far back as another <time>."""
    before = after = ""
    for _ in range(4):
        if node.tag not in _INLINE or node.parent is None:
            break
        before, after = _inline_text(node, "prev") + before, after + _inline_text(node, "next")
        node = node.parent
    return before, after


def _inline_text(node: Node, direction: str) -> str:
    texts: list[str] = []
    while (node := getattr(node, direction)) is not None and len(texts) < 10:
        if node.is_element_node and (node.tag not in _INLINE or node.css_matches("time")):
            break
        texts.append("" if node.is_comment_node else clean_text(node.text())[: 2 * _MAX_LINE])
    return f" {' '.join(reversed(texts) if direction == 'prev' else texts)} "
