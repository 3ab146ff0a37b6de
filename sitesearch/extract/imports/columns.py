"""Map the columns of an import file to a document's standard fields and custom fields."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from html import unescape
from typing import Any

from msgspec import Struct

# Each standard name, with the column names that stand for it. If a file has several of one group,
# the one listed first counts and the others are custom fields.
_ALIASES = {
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
    "modified_by_server": "modified_by_server",
    "delete": "delete deleted remove",
    "action": "action",
    "content_type": "content_type",
    "headings": "headings",
    "sections": "sections",
    "terms": "terms",
    "fields": "fields",
    "groups": "groups",
    "listing": "listing",
}
# `sitesearch export` writes these columns too, but an import computes them again.
_DERIVED = ("site", "site_section", "dir1", "dir2", "link_texts", "crawled_at")
# A control character, with the rest of a terminal's colour code if it begins one.
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f](?:(?<=\x1b)\[[\d;]*m)?")
_TAG = re.compile(r"<[^<>]*>")
_JSON_TYPES = {"headings": list, "sections": list, "terms": list, "fields": dict}
_WITH_FIXED_FORM = frozenset([*_JSON_TYPES, "content_type", "listing"])
_YES = ("true", "yes", "y", "x", "1", "1.0", "delete", "deleted", "wahr", "vrai", "verdadero", "ja")
_NO = ("", "false", "no", "n", "0", "0.0", "falsch", "faux", "falso", "nein")
# The values by which a CMS says that a row is not published. "pending", "scheduled" and "future"
# count only in WordPress's rows, since a product, a house or an event has such a status too.
_NOT_LIVE = ("draft", "auto-draft", "unpublished", "private", "trash")
_NOT_LIVE_IN_WORDPRESS = (*_NOT_LIVE, "pending", "scheduled", "future")
_UNPUBLISHED = {
    "published": (*filter(None, _NO), "-1"),  # WooCommerce exports a draft as -1
    "draft": ("true", "yes"),
    "status": _NOT_LIVE,
    "post_status": _NOT_LIVE_IN_WORDPRESS,
}
_UNPUBLISHED_IN_WORDPRESS = _UNPUBLISHED | {"status": _NOT_LIVE_IN_WORDPRESS}
_STANDARD_NAMES = {
    name.replace("_", ""): (standard_name, rank)
    for standard_name, names in _ALIASES.items()
    for rank, name in enumerate(names.split())
}


class Record(Struct, frozen=True):
    """One row as the file has it, or the reason why it could not be read."""

    line: int
    cells: dict[str, object] = {}
    problem: str = ""


# Reads a file's records from its start. Keeping them instead would double an import's memory.
RecordReader = Callable[[], Iterator[Record]]


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """Normalise a column's name, so that "Published At" and "published-at" are the same."""
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))


def standard_columns(names: Iterable[str]) -> Mapping[str, str]:
    """Map each standard name, such as "url", to the one of `names` that supplies it."""
    return _standard_columns(tuple(names))


@lru_cache(maxsize=64)  # the rows of a file mostly have the same columns
def _standard_columns(names: tuple[str, ...]) -> Mapping[str, str]:
    known = [
        (found, name) for name in names if (found := _STANDARD_NAMES.get(name.replace("_", "")))
    ]
    return {standard_name: name for (standard_name, _), name in sorted(known, reverse=True)}


class Cells:
    """The cells of one row, looked up by standard name whatever the file calls its columns."""

    def __init__(self, cells: dict[str, Any]) -> None:
        self._is_protected, self._is_wordpress = False, "date_gmt" in cells
        if dict in map(type, cells.values()):
            # WordPress's API gives an editor the text of a post that needs a password, marked so.
            content = cells.get("content")
            self._is_protected = isinstance(content, dict) and content.get("protected") is True
            self._is_wordpress |= any(
                isinstance(c, dict) and "rendered" in c for c in cells.values()
            )
            cells = {name: _unwrapped(name, cell) for name, cell in cells.items()}
        self._cells = cells
        # Many exports have a yes or a no under "published", and not a date.
        has_state = "published" in cells and str(cells["published"]).lower() in _YES
        self._columns = dict(standard_columns(cells.keys() - {"published"} if has_state else cells))
        for standard_name in _WITH_FIXED_FORM.intersection(self._columns):
            if not _fits(standard_name, cells[self._columns[standard_name]]):
                del self._columns[standard_name]
        self.is_export = "sections" in self._columns or "crawled_at" in cells

    def column(self, standard_name: str) -> str:
        """Return the file's own name for a standard column, or "" if the row has none."""
        return self._columns.get(standard_name, "")

    def get(self, standard_name: str) -> Any:
        if standard_name not in self._columns:
            return None
        cell = self._cells[self._columns[standard_name]]
        # pandas writes NaN for an empty cell. In `groups` it stays wrong, and so publishes nothing.
        is_nan = isinstance(cell, float) and math.isnan(cell)
        return None if is_nan and standard_name != "groups" else cell

    def text(self, standard_name: str) -> str:
        """Return a cell as text. Raises ValueError if it holds a list or an object."""
        if standard_name not in self._columns or (cell := self.get(standard_name)) is None:
            return ""
        if isinstance(cell, (dict, list)):
            raise ValueError(
                f"{self.column(standard_name)} is a list or an object; give it as text"
            )
        text = str(cell)
        return (text if text.isprintable() else _CONTROLS.sub("", text)).strip()

    def custom(self) -> dict[str, Any]:
        """Return the cells that become custom fields."""
        known = {*self._columns.values(), *_DERIVED}
        if self.is_export:  # in any other file, this is a shop's own column
            known.add("variant")
        return {name: cell for name, cell in self._cells.items() if name not in known}

    def is_deletion(self) -> bool:
        """Tell whether the row asks for its document to be deleted."""
        marker = self.text("delete").lower()
        if marker not in _NO and marker not in _YES:
            raise ValueError(f"{self.column('delete')} is {marker[:60]!r}; write true or false")
        return marker in _YES or self.text("action").lower() in ("delete", "remove")

    def unpublished_mark(self) -> str:
        """Return what marks the row as not published, such as "status is draft", or else ""."""
        marks = _UNPUBLISHED_IN_WORDPRESS if self._is_wordpress else _UNPUBLISHED
        for name, values in marks.items():
            if name in self._cells and (value := str(self._cells[name]).strip().lower()) in values:
                return f"{name} is {value}"
        # WordPress shows such a post only to those who know the password.
        if str(self._cells.get("post_password") or "").strip().lower() not in ("", "nan", "null"):
            return "post_password is set"
        return "content is protected" if self._is_protected else ""


def _unwrapped(name: str, cell: Any) -> Any:
    """Unwrap the objects in which WordPress's API puts texts, and shops put image addresses."""
    if isinstance(cell, dict) and name != "fields":
        if isinstance(text := cell.get("rendered"), str):
            return text if name == "content" else unescape(_TAG.sub("", text))
        if "image" in name and isinstance(address := cell.get("src") or cell.get("url"), str):
            return address
    return cell


def _fits(standard_name: str, cell: object) -> bool:
    """Tell whether a cell has the form that its standard column needs.

    A CMS has its own uses for some standard names, such as a content_type of "Article".
    """
    if standard_name == "content_type":
        return bool(re.fullmatch(r"(text|application)/[\w.+-]{1,100}", str(cell)))
    if standard_name == "listing":
        return cell in ("archive", "index", "")
    return isinstance(cell, _JSON_TYPES[standard_name])
