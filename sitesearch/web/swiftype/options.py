"""The options of a Swiftype request: JSON, or a query string or form as jQuery writes them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import parse_qsl

import msgspec

from sitesearch.index.attributes import label
from sitesearch.model.query import MAX_LIMIT, BadRequest, Filter, Range, SearchRequest, Sort
from sitesearch.search.parameters import parse_facets, parse_range, parse_sort
from sitesearch.web.api.search import whole_number

PER_PAGE = 20

_BY_TYPE = ("filters", "facets", "fetch_fields", "highlight_fields", "sort_field", "search_fields")
_OUR_NAMES = {"updated_at": "crawled_at"}
_PART = re.compile(r"[^\[\]]+")
_MAX_PARAMETERS = 500
_MAX_NESTING = 5


class Options:
    def __init__(self, query: bytes, body: bytes) -> None:
        is_json = body.lstrip().startswith((b"{", b"["))
        try:
            self._given = _nested(query) | (
                msgspec.json.decode(body, type=dict[str, Any]) if is_json else _nested(body)
            )
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise BadRequest(f"The body is not a JSON object: {error}.") from None
        # A crawler's engine has the one type "page". Others get their answer under their own name.
        types = [*_texts("document_types", self._given.get("document_types"))]
        for option in _BY_TYPE:
            types += _table(option, self._given.get(option))
        self.document_type = "page" if not types or "page" in types else types[0]
        self.fetch_fields = _texts("fetch_fields", self._typed("fetch_fields"))
        self.facets = parse_facets(_texts("facets", self._typed("facets")))
        highlighted = _table("highlight_fields", self._typed("highlight_fields"))
        self.highlight_fields = {
            name: _highlighting(_table("highlight_fields", how))
            for name, how in highlighted.items()
        }

    def text(self, *names: str) -> str:
        """The value of the first of these options that was given."""
        return next((text for name in names for text in _texts(name, self._given.get(name))), "")

    def request(self) -> SearchRequest:
        filters = _table("filters", self._typed("filters"))
        return SearchRequest(
            self.text("q"),
            min(whole_number("per_page", self.text("per_page"), PER_PAGE), MAX_LIMIT),
            max(whole_number("page", self.text("page"), 1), 1),
            tuple(f for name, wanted in filters.items() for f in _filters(our_name(name), wanted)),
            tuple(map(our_name, self.facets)),
            self._sort(),
            with_body=not self.fetch_fields or "body" in self.fetch_fields,
        )

    def _typed(self, option: str) -> Any:
        return _table(option, self._given.get(option)).get(self.document_type)

    def _sort(self) -> Sort | None:
        field, direction = (
            "".join(_texts(name, self._typed(name))[:1])
            for name in ("sort_field", "sort_direction")
        )
        return parse_sort(f"{our_name(field)}:{direction or 'desc'}")


def our_name(field: str) -> str:
    return _OUR_NAMES.get(field, field)


def _nested(encoded: bytes) -> dict[str, Any]:
    """Read `filters[page][tag][]=a`. Every value becomes a list."""
    try:
        pairs = parse_qsl(encoded.decode(errors="replace"), max_num_fields=_MAX_PARAMETERS)
    except ValueError:
        raise BadRequest(f"There are too many parameters. Use at most {_MAX_PARAMETERS}.") from None
    tree: dict[str, Any] = {}
    for name, value in pairs:
        *parents, last = _PART.findall(re.sub(r"\[\d+\]$", "", name))[:_MAX_NESTING] or [""]
        node: Any = tree
        try:
            for parent in parents:
                node = node.setdefault(parent, {})
            node.setdefault(last, []).append(value)
        except AttributeError:
            raise BadRequest(f"{name[:80]!r} is both a value and a table. Send one.") from None
    return tree


def _table(option: str, value: object) -> dict[str, Any]:
    if value and not isinstance(value, dict):
        raise BadRequest(f'{option} has the wrong shape. Key it by type, as in {{"page": …}}.')
    return value if isinstance(value, dict) else {}


def _texts(option: str, value: object) -> list[str]:
    values = [v for v in (value if isinstance(value, list) else [value]) if v not in (None, "")]
    if any(isinstance(v, dict | list) for v in values):
        raise BadRequest(f"{option[:80]} has the wrong shape. Give a value or a list of values.")
    return [label(v) for v in values]


def _highlighting(how: dict[str, Any]) -> tuple[int, bool]:
    """The most characters to show, or 0 for any number; and whether to show a field unmatched."""
    size, fallback = ("".join(_texts(name, how.get(name))[:1]) for name in ("size", "fallback"))
    return max(whole_number("size", size, 0), 0), fallback == "true"


def _filters(field: str, wanted: object) -> Iterator[Filter | Range]:
    how = wanted if isinstance(wanted, dict) else {"values": wanted}
    kind, low, high = ("".join(_texts(field, how.get(name))[:1]) for name in ("type", "from", "to"))
    values = _texts(field, how.get("values"))
    if kind == "range":
        yield from [parse_range(field, low, high)] if low or high else []
    elif kind in ("", "or", "and"):
        included = [value for value in values if not value.startswith("!")]
        groups: Iterable[list[str]] = ([v] for v in included) if kind == "and" else [included]
        yield from (Filter(field, tuple(group)) for group in groups if group)
        if excluded := tuple(value[1:] for value in values if value.startswith("!")):
            yield Filter(field, excluded, negated=True)
    else:
        raise BadRequest(f"A filter of type {kind[:40]!r} is not supported. Use range, and or or.")
