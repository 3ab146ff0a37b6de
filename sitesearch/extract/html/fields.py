"""The owner's own fields, from other products' markup and from the site's selectors."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from sitesearch.extract.html import conventions
from sitesearch.extract.html.conventions import STANDARD_FIELDS, FieldMarkup
from sitesearch.extract.html.outline import text_of
from sitesearch.extract.html.tree import Node, Tree, attribute, clean
from sitesearch.extract.values import MAX_FIELDS, MAX_VALUES, typed_fields
from sitesearch.model.document import FieldValue
from sitesearch.model.site import FieldRule, Site

_MOST_REREADING = 20  # fields may nest, but their elements add up to no more than this many pages

Found = tuple[str, str, str]  # name, text, type


def read_fields(
    tree: Tree, site: Site, problems: list[str]
) -> tuple[dict[str, list[str]], dict[str, FieldValue]]:
    """The values given for standard parts of the document, and the custom fields."""
    found = [each for each in islice(_marked(tree), MAX_FIELDS * MAX_VALUES) if each[1]]
    marked = {name for name, _, _ in found}
    rules = {name: rule for name, rule in site.fields.items() if name not in marked}
    found += _selected(tree, rules)
    standard: dict[str, list[str]] = {}
    for name, text, _ in found:
        if text and (key := STANDARD_FIELDS.get(name.lower())):
            standard.setdefault(key, []).append(text)
    custom = (each for each in found if each[0].lower() not in STANDARD_FIELDS)
    return standard, typed_fields(custom, problems)


def _marked(tree: Tree) -> Iterator[Found]:
    if (
        tree.mentions(conventions.ATTRIBUTE_TRACE)
        or any(name.startswith(conventions.META_TRACES) for name, _ in tree.metas)
        or any("class" in node.attrs for node in tree.all("meta"))
    ):
        budget = _MOST_REREADING * tree.size
        for markup in conventions.FIELDS:
            for node in tree.root.css(markup.selector):
                kind = attribute(node, markup.type).lower() if markup.type else ""
                kind = conventions.TYPE_ALIASES.get(kind, kind)
                for name, text in _given_by(node, markup):
                    if text is None:
                        if (budget := budget - len(node.html or "")) < 0:
                            return
                        text = _value(node, kind)
                    yield "_".join(name.split()), clean(text), kind


def _given_by(node: Node, markup: FieldMarkup) -> Iterator[tuple[str, str | None]]:
    """Names and values, with None where the value is the element's own."""
    for match in re.finditer(markup.pattern, attribute(node, markup.source)):
        parts = match.groupdict()
        if (text := parts.get("value")) is None and parts.get("attribute"):
            text = attribute(node, parts["attribute"])
        elif text is None:
            values = (attribute(node, name) for name in conventions.VALUE_ATTRIBUTES)
            text = next(filter(None, values), None)
        yield parts["name"], text


def _selected(tree: Tree, rules: dict[str, FieldRule]) -> Iterator[Found]:
    document = None
    for name, rule in rules.items():
        if rule.css:
            nodes = tree.root.css(rule.css)
            texts = (
                clean(attribute(node, rule.attribute))
                if rule.attribute
                else _value(node, rule.type)
                for node in nodes
            )
        else:
            document = xpath_document(tree.root.html or "") if document is None else document
            texts = (_xpath_value(match, rule) for match in _xpath_matches(document, rule.xpath))
        yield from ((name, text, rule.type) for text in islice(texts, MAX_VALUES + 1))


def xpath_document(html: str) -> Any:
    from parsel import Selector

    return Selector(html, type="html")


def _xpath_matches(document: Any, xpath: str) -> list[Any]:
    try:
        return list(document.xpath(xpath))
    except ValueError:  # a fault in a predicate shows only on a page that reaches it
        return []


def _xpath_value(match: Any, rule: FieldRule) -> str:
    value = match.root
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, str):
        return clean(value)
    if rule.attribute:
        return clean(value.get(rule.attribute) or "")
    if value.tag in ("meta", "time", "data", "img", "title", "td", "th", "tr"):
        given = value.get("content") or (rule.type == "date" and value.get("datetime"))
        return clean(given or value.get("src") or " ".join(value.itertext()))
    return text_of(Tree(match.get().encode(), "", "text/html; charset=utf-8").body)


def _value(node: Node, kind: str) -> str:
    if kind == "date" and (moment := attribute(node, "datetime")):
        return moment
    if source := {"meta": "content", "img": "src"}.get(node.tag or ""):
        return clean(attribute(node, source))
    return clean(node.text()) if node.tag == "title" else text_of(node)
