"""What each column of an import file means."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import unescape
from typing import Any

from msgspec import Struct

# A document's own name comes first. Where a file has several of one group, the earliest counts
# and the others are custom fields.
_NAMES = {
    "url": "url permalink page_url link href uri loc address path",
    "title": "title page_title post_title headline name",
    "description": "description meta_description summary excerpt post_excerpt",
    "body": "body html body_html content_html content post_content text body_text content_text",
    "keywords": "keywords tags",
    "language": "language lang locale",
    "image": "image image_url thumbnail featured_image",
    "published_at": "published_at published date_published published_date publish_date pub_date "
    "post_date date created_at created",
    "modified_at": "modified_at modified date_modified last_modified lastmod updated_at updated "
    "last_updated post_modified",
    "delete": "delete deleted remove",
    "action": "action",
    "content_type": "content_type",
    "headings": "headings",
    "sections": "sections",
    "terms": "terms",
    "fields": "fields",
}
# An export holds these too, but they are worked out afresh.
_DERIVED = ("site", "dir1", "dir2", "link_texts", "crawled_at")
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f]")
_TAG = re.compile(r"<[^<>]*>")
_SHAPES = {"headings": list, "sections": list, "terms": list, "fields": dict}
_YES = ("true", "yes", "y", "x", "1", "1.0", "delete", "deleted", "wahr", "vrai", "verdadero", "ja")
_NO = ("", "false", "no", "n", "0", "0.0", "falsch", "faux", "falso", "nein")
_MEANINGS = {
    name.replace("_", ""): (meaning, rank)
    for meaning, names in _NAMES.items()
    for rank, name in enumerate(names.split())
}


class Record(Struct, frozen=True):
    """One row as the file has it, or why it could not be read."""

    line: int
    cells: dict[str, object] = {}
    problem: str = ""


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """One spelling for "Published At", "published-at" and " PUBLISHED_AT "."""
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))


def meanings(names: Iterable[str]) -> dict[str, str]:
    """For each part of a document that one of `names` gives, that name."""
    known = [(found, name) for name in names if (found := _MEANINGS.get(name.replace("_", "")))]
    return {meaning: name for (meaning, _), name in sorted(known, reverse=True)}


class Cells:
    """The cells of one row, by their meaning."""

    def __init__(self, cells: dict[str, Any]) -> None:
        self._cells = cells = {name: _unwrapped(name, cell) for name, cell in cells.items()}
        # Many exports have a yes or a no under this name, and not a date.
        state = str(cells.get("published")).lower()
        self.is_draft = state in _NO and state != ""
        named = (name for name in cells if name != "published" or state not in _YES)
        self._columns = {
            meaning: name
            for meaning, name in meanings(named).items()
            if _fits(meaning, cells[name])
        }
        self.is_export = "sections" in self._columns or "crawled_at" in cells

    def column(self, meaning: str) -> str:
        return self._columns.get(meaning, "")

    def get(self, meaning: str) -> Any:
        return self._cells.get(self.column(meaning))

    def text(self, meaning: str) -> str:
        cell = self.get(meaning)
        if isinstance(cell, dict | list):
            raise ValueError(f"{self.column(meaning)} is a list or an object; give it as text")
        return "" if cell is None else _CONTROLS.sub("", str(cell)).strip()

    def custom(self) -> Iterator[tuple[str, Any]]:
        known = {*self._columns.values(), *_DERIVED}
        return ((name, cell) for name, cell in self._cells.items() if name not in known)

    def is_deletion(self) -> bool:
        marker = self.text("delete").lower()
        if marker not in _YES + _NO:
            raise ValueError(f"{self.column('delete')} is {marker[:60]!r}; write true or false")
        return marker in _YES or self.text("action").lower() in ("delete", "remove")


def _unwrapped(name: str, cell: Any) -> Any:
    """WordPress's API wraps each text in an object, and shops wrap the address of an image."""
    if isinstance(cell, dict) and name != "fields":
        if isinstance(text := cell.get("rendered"), str):
            return text if name == "content" else unescape(_TAG.sub("", text))
        if "image" in name and isinstance(address := cell.get("src") or cell.get("url"), str):
            return address
    return cell


def _fits(meaning: str, cell: object) -> bool:
    """A CMS has its own uses for some of our names, such as a content_type of "Article"."""
    if meaning == "content_type":
        return bool(re.fullmatch(r"(text|application)/[\w.+-]{1,100}", str(cell)))
    return isinstance(cell, _SHAPES.get(meaning, object))
