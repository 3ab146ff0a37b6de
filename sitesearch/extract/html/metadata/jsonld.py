"""Read the metadata that a page's JSON-LD gives about the page itself."""

import json
import re
from html import unescape
from typing import Any

from sitesearch.extract.html.parsing.dom import DomTree, attribute

_PROPERTIES = (
    "headline", "description", "keywords", "image", "inLanguage",
    "datePublished", "dateModified", "uploadDate",
)  # fmt: skip
# These types describe the site or something other than the page. Using them would give all of a
# site's pages the same metadata.
_IGNORED_TYPES = re.compile(
    "Organization|Corporation|Business|WebSite|Person|Breadcrumb|ImageObject|Navigation|Comment"
)
_TAG = re.compile(r"(?i)</?(?:(p|br|div|[uo]l|li|h[1-6])|a|b|i|em|strong|span)\b[^<>]{0,300}>")
_SURROGATE = re.compile("[\ud800-\udfff]")

Entity = dict[str, Any]


def read_jsonld(tree: DomTree) -> dict[str, list[str]]:
    """Return the values of the schema.org properties in `_PROPERTIES`, by property name."""
    entities = [
        entity
        for script in tree.find_all("script")
        if attribute(script, "type").lower().startswith("application/ld+json")
        for entity in _entities(script.text())
    ]
    by_id = {entity["@id"]: entity for entity in entities if isinstance(entity.get("@id"), str)}
    found: dict[str, list[str]] = {}
    # An article or product says more than the web page that carries it.
    for entity in sorted(entities, key=lambda entity: "Page" in _type(entity)):
        if not _IGNORED_TYPES.search(_type(entity)):
            for name in _PROPERTIES:
                if name not in found and (texts := _texts(entity.get(name), by_id)):
                    found[name] = texts
    return found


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


def _type(entity: Entity) -> str:
    return " ".join(name for name in _as_list(entity.get("@type")) if isinstance(name, str))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _objects(value: Any) -> list[Entity]:
    return [item for item in _as_list(value) if isinstance(item, dict)]


def _texts(value: Any, by_id: dict[str, Entity]) -> list[str]:
    texts = []
    for item in _as_list(value):
        if isinstance(item, dict):
            if isinstance(item.get("@id"), str):
                item = by_id.get(item["@id"], item)
            item = item.get("url") or item.get("contentUrl") or item.get("@value")
        if isinstance(item, str) and item.strip():
            # Unescaping an address would turn "&copy=1" into "©=1".
            texts.append(_SURROGATE.sub("", item if item.startswith("http") else _strip_tags(item)))
    return texts


def _strip_tags(text: str) -> str:
    """Remove common HTML tags, because shops put a product's description here with its markup."""
    return unescape(_TAG.sub(lambda tag: " " if tag[1] else "", text))
