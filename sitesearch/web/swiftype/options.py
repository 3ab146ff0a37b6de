"""Parsing a Swiftype request's options: JSON, or a query string or form as jQuery writes them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import parse_qsl

import msgspec

from sitesearch.index.doc_values import value_text
from sitesearch.model.query import MAX_LIMIT, BadRequest, Filter, Range, SearchRequest, Sort
from sitesearch.search.parameters import parse_field_names, parse_range, parse_sort
from sitesearch.web.api.search import parse_int
from sitesearch.web.swiftype.ranking_options import (
    parse_boosts,
    parse_search_fields,
    tuning_weights,
)

PER_PAGE = 20

_PER_TYPE_OPTIONS = (
    "filters",
    "facets",
    "fetch_fields",
    "highlight_fields",
    "sort_field",
    "search_fields",
    "functional_boosts",
)
_NATIVE_FIELD_NAMES = {"updated_at": "crawled_at"}
_NAME_PART = re.compile(r"[^\[\]]+")
_MAX_PARAMETERS = 500
_MAX_NESTING = 5


class SwiftypeOptions:
    """The options of one request, from its query string and its body. The body's values win."""

    def __init__(self, query: bytes, body: bytes) -> None:
        is_json = body.lstrip().startswith((b"{", b"["))
        try:
            self._options = _parse_bracketed(query) | (
                msgspec.json.decode(body, type=dict[str, Any])
                if is_json
                else _parse_bracketed(body)
            )
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise BadRequest(f"The body is not a JSON object: {error}.") from None
        # A crawled Swiftype engine has only the document type "page". A client that names another
        # type gets the same records under that name.
        types = [*_as_strings("document_types", self._options.get("document_types"))]
        for option in _PER_TYPE_OPTIONS:
            types += _as_dict(option, self._options.get(option))
        self.document_type = "page" if not types or "page" in types else types[0]
        self.fetch_fields = _as_strings("fetch_fields", self._for_document_type("fetch_fields"))
        self.facets = parse_field_names(_as_strings("facets", self._for_document_type("facets")))
        self.search_fields = parse_search_fields(
            _as_strings("search_fields", self._for_document_type("search_fields"))
        )
        highlighted = _as_dict("highlight_fields", self._for_document_type("highlight_fields"))
        self.highlight_fields = {
            name: _parse_highlight(_as_dict("highlight_fields", spec))
            for name, spec in highlighted.items()
        }

    def text(self, *names: str) -> str:
        """The value of the first of these options that was given."""
        return next(
            (text for name in names for text in _as_strings(name, self._options.get(name))), ""
        )

    def search_request(self) -> SearchRequest:
        """Translate the options into this product's own search request."""
        filters = _as_dict("filters", self._for_document_type("filters"))
        boosts = _as_dict("functional_boosts", self._for_document_type("functional_boosts"))
        return SearchRequest(
            self.text("q"),
            min(parse_int("per_page", self.text("per_page"), PER_PAGE), MAX_LIMIT),
            max(parse_int("page", self.text("page"), 1), 1),
            tuple(
                f
                for name, condition in filters.items()
                for f in _parse_filters(native_field_name(name), condition)
            ),
            tuple(map(native_field_name, self.facets)),
            self._sort(),
            with_body=not self.fetch_fields or "body" in self.fetch_fields,
            # Front ends often list `url`, but no word of an address is searched.
            searched_fields=tuple(name for name in self.search_fields if name != "url"),
            weights=tuple(tuning_weights(self.search_fields).items()),
            value_boosts=parse_boosts(
                {name: "".join(_as_strings(name, given)[:1]) for name, given in boosts.items()}
            ),
        )

    def _for_document_type(self, option: str) -> Any:
        return _as_dict(option, self._options.get(option)).get(self.document_type)

    def _sort(self) -> Sort | None:
        field, direction = (
            "".join(_as_strings(name, self._for_document_type(name))[:1])
            for name in ("sort_field", "sort_direction")
        )
        return parse_sort(f"{native_field_name(field)}:{direction or 'desc'}")


def native_field_name(field: str) -> str:
    """This product's name for a field that Swiftype may call something else."""
    return _NATIVE_FIELD_NAMES.get(field, field)


def _parse_bracketed(encoded: bytes) -> dict[str, Any]:
    """Parse names such as `filters[page][tag][]=a` into nested dicts. Every value is a list."""
    try:
        pairs = parse_qsl(encoded.decode(errors="replace"), max_num_fields=_MAX_PARAMETERS)
    except ValueError:
        raise BadRequest(f"There are too many parameters. Use at most {_MAX_PARAMETERS}.") from None
    tree: dict[str, Any] = {}
    for name, value in pairs:
        *parents, last = _NAME_PART.findall(re.sub(r"\[\d+\]$", "", name))[:_MAX_NESTING] or [""]
        node: Any = tree
        try:
            for parent in parents:
                node = node.setdefault(parent, {})
            node.setdefault(last, []).append(value)
        except AttributeError:
            raise BadRequest(f"{name[:80]!r} is both a value and a table. Send one.") from None
    return tree


def _as_dict(option: str, value: object) -> dict[str, Any]:
    if value and not isinstance(value, dict):
        raise BadRequest(f'{option} has the wrong shape. Key it by type, as in {{"page": …}}.')
    return value if isinstance(value, dict) else {}


def _as_strings(option: str, value: object) -> list[str]:
    values = [v for v in (value if isinstance(value, list) else [value]) if v not in (None, "")]
    if any(isinstance(v, dict | list) for v in values):
        raise BadRequest(f"{option[:80]} has the wrong shape. Give a value or a list of values.")
    return [value_text(v) for v in values]


def _parse_highlight(spec: dict[str, Any]) -> tuple[int, bool]:
    """Return the most characters to show (0 for all), and whether to show a field with no match."""
    size, fallback = (
        "".join(_as_strings(name, spec.get(name))[:1]) for name in ("size", "fallback")
    )
    return max(parse_int("size", size, 0), 0), fallback == "true"


def _parse_filters(field: str, condition: object) -> Iterator[Filter | Range]:
    spec = condition if isinstance(condition, dict) else {"values": condition}
    kind, low, high = (
        "".join(_as_strings(field, spec.get(name))[:1]) for name in ("type", "from", "to")
    )
    values = _as_strings(field, spec.get("values"))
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
