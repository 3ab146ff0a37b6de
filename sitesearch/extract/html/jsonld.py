"""What a page's JSON-LD says about the page itself."""

import json
import re
from html import unescape
from typing import Any

from sitesearch.extract.html.tree import Tree, attribute

_PROPERTIES = (
    "headline", "description", "keywords", "image", "inLanguage",
    "datePublished", "dateModified", "uploadDate",
)  # fmt: skip
# These describe the site, or something beside the page, and would make all its pages alike.
_BESIDE = re.compile(
    "Organization|Corporation|Business|WebSite|Person|Breadcrumb|ImageObject|Navigation|Comment"
)
_TAG = re.compile(r"(?i)</?(?:(p|br|div|[uo]l|li|h[1-6])|a|b|i|em|strong|span)\b[^<>]{0,300}>")
_SURROGATE = re.compile("[\ud800-\udfff]")

Entity = dict[str, Any]


def read_jsonld(tree: Tree) -> dict[str, list[str]]:
    entities = [
        entity
        for script in tree.all("script")
        if attribute(script, "type").lower().startswith("application/ld+json")
        for entity in _entities(script.text())
    ]
    by_id = {entity["@id"]: entity for entity in entities if isinstance(entity.get("@id"), str)}
    found: dict[str, list[str]] = {}
    # An article or product says more than the web page that carries it.
    for entity in sorted(entities, key=lambda entity: "Page" in _type(entity)):
        if not _BESIDE.search(_type(entity)):
            for name in _PROPERTIES:
                if name not in found and (texts := _texts(entity.get(name), by_id)):
                    found[name] = texts
    return found


def _entities(source: str) -> list[Entity]:
    # Templates wrap it in comments or CDATA, end it with ";" and leave line breaks in strings.
    start = re.search(r"\{|(?<!CDATA)\[\s*\{", source)
    try:
        data = json.JSONDecoder(strict=False).raw_decode(source, start.start())[0] if start else []
    except (ValueError, RecursionError):
        return []
    tops = _objects(data)
    graph = tops + [entity for top in tops for entity in _objects(top.get("@graph"))]
    return graph + [entity for top in graph for entity in _objects(top.get("mainEntity"))]


def _type(entity: Entity) -> str:
    return " ".join(name for name in _listed(entity.get("@type")) if isinstance(name, str))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _objects(value: Any) -> list[Entity]:
    return [item for item in _listed(value) if isinstance(item, dict)]


def _texts(value: Any, by_id: dict[str, Entity]) -> list[str]:
    texts = []
    for item in _listed(value):
        if isinstance(item, dict):
            if isinstance(item.get("@id"), str):
                item = by_id.get(item["@id"], item)
            item = item.get("url") or item.get("contentUrl") or item.get("@value")
        if isinstance(item, str) and item.strip():
            # Unescaping an address would turn "&copy=1" into "©=1".
            texts.append(_SURROGATE.sub("", item if item.startswith("http") else _plain(item)))
    return texts


def _plain(text: str) -> str:
    """Shops put a product's description here with its markup."""
    return unescape(_TAG.sub(lambda tag: " " if tag[1] else "", text))
