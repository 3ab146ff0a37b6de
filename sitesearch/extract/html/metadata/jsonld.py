"""Read the metadata that a page's JSON-LD gives about the page itself."""

import json
import re
from collections import Counter
from functools import cached_property
from html import unescape
from typing import Any

from sitesearch.extract.html.parsing.dom import DomTree, attribute

MAX_ITEMS = 500  # that are read from one list
# These types describe the site or something other than the page. Using them would give all of a
# site's pages the same metadata.
_IGNORED_TYPES = re.compile(
    "Organization|Corporation|Business|WebSite|Person|Breadcrumb|ImageObject|Navigation|Comment"
)
_PRODUCT_TYPES = re.compile(r"(?i)\b(?:(?:Individual)?Product(?:Group|Model)?|Vehicle|Car)\b")
_TAG = re.compile(r"(?i)</?(?:(p|br|div|[uo]l|li|h[1-6])|a|b|i|em|strong|span)\b[^<>]{0,300}>")
_SURROGATE = re.compile("[\ud800-\udfff]")

Entity = dict[str, Any]


class JsonLd:
    """A page's JSON-LD. `entities` are those at its top or in a graph, and their main entities."""

    def __init__(self, tree: DomTree) -> None:
        self.entities = [
            entity
            for script in tree.find_all("script")
            if attribute(script, "type").lower().startswith("application/ld+json")
            for entity in _entities(script.text())
        ]
        # A mere reference has fewer keys than the entity that it refers to.
        self._by_id = {
            entity["@id"]: entity
            for entity in sorted(self.entities, key=len)
            if isinstance(entity.get("@id"), str)
        }

    def of_page(self, name: str, own_products: list[Entity]) -> list[str]:
        """Return the values of a schema.org property that describe the page itself."""
        own = set(map(id, own_products))
        # An article or product says more than the web page that carries it.
        for entity in sorted(self.entities, key=lambda entity: "Page" in type_of(entity)):
            kind = type_of(entity)
            is_listed = id(entity) not in own if is_product(entity) else self._counts[kind] > 2
            is_own = not (is_listed or _IGNORED_TYPES.search(kind))
            if is_own and (texts := self.texts(entity.get(name))):
                return texts
        return []

    def objects(self, value: Any) -> list[Entity]:
        """Return the entities that a property holds or refers to."""
        return [
            max(item, self._by_id.get(item["@id"], item), key=len)
            if isinstance(item.get("@id"), str)
            else item
            for item in _objects(as_list(value)[:MAX_ITEMS])
        ]

    def texts(self, value: Any) -> list[str]:
        """Return a property's values as text. An entity, such as a picture, gives its address."""
        texts = []
        for item in as_list(value)[:MAX_ITEMS]:
            for entity in self.objects(item)[:1]:
                item = entity.get("url") or entity.get("contentUrl") or entity.get("@value")
                item = item[0] if item and isinstance(item, list) else item
            if isinstance(item, str) and item.strip():
                # Unescaping an address would turn "&copy=1" into "©=1".
                text = item if item.startswith("http") else _strip_tags(item)
                texts.append(_SURROGATE.sub("", text))
        return texts

    @cached_property
    def _counts(self) -> Counter[str]:
        """How many different headlines each type has. A list of posts has many."""
        pairs = {(type_of(each), *self.texts(each.get("headline"))) for each in self.entities}
        return Counter(kind for kind, *_ in pairs)


def is_product(entity: Entity) -> bool:
    return bool(_PRODUCT_TYPES.search(type_of(entity)))


def _entities(source: str) -> list[Entity]:
    # Sites wrap the JSON in comments or CDATA, end it with ";" and leave line breaks in strings.
    start = re.search(r"\{|(?<!CDATA)\[\s*\{", source)
    try:
        data = json.JSONDecoder(strict=False).raw_decode(source, start.start())[0] if start else []
    except (ValueError, RecursionError):
        return []
    tops = _objects(data)
    graph = tops + [entity for top in tops for entity in _objects(top.get("@graph"))]
    return graph + [entity for top in graph for entity in _objects(top.get("mainEntity"))]


def type_of(entity: Entity) -> str:
    return " ".join(name for name in as_list(entity.get("@type")) if isinstance(name, str))


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _objects(value: Any) -> list[Entity]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def _strip_tags(text: str) -> str:
    """Remove common HTML tags, because shops put a product's description here with its markup."""
    return unescape(_TAG.sub(lambda tag: " " if tag[1] else "", text))
