"""The part of an index's mapping that follows its pages: their languages and custom fields.

The server maps nothing by itself. We add to the mapping before each write, within fixed bounds.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from msgspec import Struct, field, structs

from sitesearch.index.doc_values import MAX_VALUE_LENGTH
from sitesearch.index.elasticsearch.analyzers import ANALYZERS, subfield_language, title_analyzer
from sitesearch.index.elasticsearch.field_types import FieldType, field_types
from sitesearch.model.document import Document

MAX_CUSTOM_FIELDS = 200  # with their subfields and all languages, within the server's 1,000 fields
# A subfield analyses every page, whatever its language. That is cheap for titles and headings, but
# only this many languages get one of `body`. Each other has a field that only its own pages fill.
MAX_BODY_SUBFIELDS = 3

KEYWORD = {"type": "keyword", "ignore_above": MAX_VALUE_LENGTH}
# Without offsets, the server refuses to highlight a text of over a million characters.
LONG_TEXT = {"type": "text", "index_options": "offsets"}
_LENIENT = {"ignore_malformed": True}
_NUMBER = {"type": "double"} | _LENIENT
# Numbers and text have the same subfields, so a query on them outlasts a change between the two.
_SUBFIELDS = {"fields": {"keyword": KEYWORD, "number": _NUMBER, "text": {"type": "text"}}}
_CUSTOM_MAPPINGS: dict[FieldType, dict[str, Any]] = {
    FieldType.NUMBER: _NUMBER | _SUBFIELDS,
    FieldType.DATE: {"type": "date", "fields": {"keyword": KEYWORD}} | _LENIENT,
    FieldType.TEXT: KEYWORD | _SUBFIELDS,
    FieldType.LOCATION: {"type": "geo_point"},
}

TypeCounts = Mapping[tuple[str, FieldType], int]  # pages, by a custom field's name and type


class Layout(Struct, frozen=True):
    """The languages and the custom fields that an index has mapped."""

    title_analyzer: str = ""  # that of the main language, or "" until the first page is written
    body_fields: dict[str, str] = field(default_factory=dict)  # the stemmed body, by language
    custom: dict[str, FieldType] = field(default_factory=dict)

    @classmethod
    def of(cls, mapping: Mapping[str, Any]) -> Self:
        """Read the layout from a mapping as the server returns it."""
        properties = mapping.get("properties", {})
        subfields = properties.get("body", {}).get("fields", {})
        custom = properties.get("fields", {}).get("properties", {})
        return cls(
            properties.get("title", {}).get("analyzer", ""),
            {code: f"body_{code}" for code in ANALYZERS if f"body_{code}" in properties}
            | {code: f"body.{code}" for code in ANALYZERS if code in subfields},
            {
                name: FieldType(each["type"])
                for name, each in custom.items()
                if each.get("type") in _CUSTOM_MAPPINGS
            },
        )

    def covering(self, documents: Sequence[Document]) -> Self:
        """Return the layout with the documents' languages and custom fields added."""
        languages = Counter(subfield_language(document.language) for document in documents)
        types = Counter(each for document in documents for each in field_types(document))
        return self._with_languages(_commonest_first(languages))._with_custom(types)

    def inherited(self, languages: Mapping[str, int], types: TypeCounts) -> Self:
        """Return the layout for a rebuild, given the pages of each language and field type.

        Whatever a page still uses keeps its name, so that queries go on working. The rest gives up
        its place. A custom field changes its type only if more pages have another.
        """
        ranked = _commonest_first(languages)
        with_subfield = [each for each in ranked if self.body_fields.get(each) == f"body.{each}"]
        kept = {}
        for name, current in self.custom.items():
            counts = {each: types.get((name, each), 0) for each in (current, *FieldType)}
            if any(counts.values()):
                kept[name] = max(counts, key=counts.__getitem__)
        main = title_analyzer(ranked[0]) if ranked else ""
        start = structs.replace(self, title_analyzer=main, body_fields={}, custom=kept)
        return start._with_languages([*with_subfield, *ranked])

    def has_outdated_types(self, types: TypeCounts) -> bool:
        """Whether over twice as many pages give some custom field another type than its mapped one.

        A bare majority is not enough, or a field near a tie would cause one rebuild after another.
        """
        return any(
            count > 2 * types.get((name, self.custom[name]), 0)
            for (name, _), count in types.items()
        )

    def properties(self) -> dict[str, Any]:
        """Return the mapping's properties that depend on the layout."""
        if not self.title_analyzer:
            return {}
        stemmed = {code: LONG_TEXT | {"analyzer": ANALYZERS[code]} for code in self.body_fields}
        separate = {name: language for language, name in self.body_fields.items() if "_" in name}
        subfields = {k: v for k, v in stemmed.items() if k not in separate.values()}
        title = {"analyzer": self.title_analyzer, "fields": stemmed | {"keyword": KEYWORD}}
        custom = {name: _CUSTOM_MAPPINGS[each] for name, each in self.custom.items()}
        return {
            "title": LONG_TEXT | title,
            "headings": LONG_TEXT | {"fields": stemmed},
            "body": LONG_TEXT | {"fields": subfields},
            **{name: stemmed[language] for name, language in separate.items()},
            "fields": {"properties": custom},
        }

    def _with_languages(self, languages: Sequence[str]) -> Self:
        fields = dict(self.body_fields)
        for language in languages:
            separator = "." if len(fields) < MAX_BODY_SUBFIELDS else "_"
            fields.setdefault(language, f"body{separator}{language}")
        main = self.title_analyzer or "".join(map(title_analyzer, languages[:1]))
        return structs.replace(self, title_analyzer=main, body_fields=fields)

    def _with_custom(self, types: TypeCounts) -> Self:
        """Add the names that most pages have, each with its commonest type, while there is room."""
        custom, order = dict(self.custom), list(FieldType)
        for name, each in sorted(types, key=lambda k: (-types[k], k[0], order.index(k[1]))):
            if len(custom) < MAX_CUSTOM_FIELDS:
                custom.setdefault(name, each)
        return structs.replace(self, custom=custom)


def type_terms(types: Iterable[tuple[str, FieldType]]) -> dict[str, tuple[str, FieldType]]:
    """Return the term under which the index records each name and type, with what it stands for."""
    return {f"{name} {each}": (name, each) for name, each in types}


def _commonest_first(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda key: (-counts[key], key))
