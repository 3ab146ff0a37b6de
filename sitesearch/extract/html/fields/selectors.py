"""Read the fields that a site's settings define with CSS selectors and XPath expressions."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from sitesearch.extract.html.fields.element_value import RawField, element_value
from sitesearch.extract.html.parsing.dom import DomTree, attribute, clean_text
from sitesearch.extract.html.parsing.text_blocks import visible_text
from sitesearch.extract.values import MAX_VALUES
from sitesearch.model.site import FieldRule


def fields_from_selectors(tree: DomTree, rules: dict[str, FieldRule]) -> Iterator[RawField]:
    document = None
    for name, rule in rules.items():
        if rule.css:
            nodes = tree.root.css(rule.css)
            texts = (
                clean_text(attribute(node, rule.attribute))
                if rule.attribute
                else element_value(node, rule.type)
                for node in nodes
            )
        else:
            document = parsel_document(tree.root.html or "") if document is None else document
            texts = (_xpath_value(match, rule) for match in _xpath_matches(document, rule.xpath))
        yield from ((name, text, rule.type) for text in islice(texts, MAX_VALUES + 1))


def parsel_document(html: str) -> Any:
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
        return clean_text(value)
    if rule.attribute:
        return clean_text(value.get(rule.attribute) or "")
    if value.tag in ("meta", "time", "data", "img", "title", "td", "th", "tr"):
        given = value.get("content") or (rule.type == "date" and value.get("datetime"))
        return clean_text(given or value.get("src") or " ".join(value.itertext()))
    return visible_text(DomTree(match.get().encode(), "", "text/html; charset=utf-8").body)
