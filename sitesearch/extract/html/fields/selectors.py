"""Read the fields that a site's settings define with CSS selectors and XPath expressions.

A plain CSS selector runs on the tree that is already parsed. XPath, and CSS with parsel's `::text`
or `::attr(name)`, run in parsel, which must parse the page again. It is given the tree's own HTML,
from which the excluded text has already been erased.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from sitesearch.extract.html.fields.element_value import RawField, element_value
from sitesearch.extract.html.parsing.dom import DomTree, clean_text
from sitesearch.extract.html.parsing.text_blocks import visible_text
from sitesearch.extract.values import MAX_VALUES
from sitesearch.model.site import FieldRule

if TYPE_CHECKING:
    from parsel import Selector

_MAX_MATCHES = MAX_VALUES + 1  # one more than a field keeps, so that the excess is reported
_ESCAPED_OR_QUOTED = re.compile(r"""\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")


def fields_from_selectors(tree: DomTree, rules: dict[str, FieldRule]) -> Iterator[RawField]:
    """Yield the values that each rule selects, in document order."""
    if not rules:
        return

    @cache
    def document() -> "Selector":
        # Exclusion cannot reach into a <template>, so parsel must not see what one holds.
        html = tree.html_with_empty_templates() if tree.find_all("template") else tree.root.html
        return parsel_document(html or "")

    for name, rule in rules.items():
        if not rule.css:
            texts = _xpath_values(document(), rule)
        elif has_pseudo_element(rule.css):
            texts = _pseudo_element_values(document(), rule)
        else:
            texts = _css_values(tree, rule)
        yield from ((name, text, rule.type) for text in texts)


def has_pseudo_element(css: str) -> bool:
    """Tell whether a selector has a part such as `::text`. A quoted `::` does not count."""
    return "::" in css and "::" in _ESCAPED_OR_QUOTED.sub("_", css)


def parsel_document(html: str) -> "Selector":
    """Parse `html` with parsel, which is imported here because most sites never need it."""
    from parsel import Selector

    return Selector(html, type="html")


def _css_values(tree: DomTree, rule: FieldRule) -> Iterator[str]:
    for node in islice(tree.root.css(rule.css), _MAX_MATCHES):
        if rule.attribute:
            yield clean_text(node.attrs.get(rule.attribute) or "")
        else:
            yield element_value(node, rule.type)


def _xpath_values(document: "Selector", rule: FieldRule) -> Iterator[str]:
    for match in islice(_matches(document.xpath, rule.xpath), _MAX_MATCHES):
        yield _match_value(match, rule)


def _pseudo_element_values(document: "Selector", rule: FieldRule) -> Iterator[str]:
    """Yield the text nodes and attribute values that parsel selects, except blank ones.

    A group such as `h1::text, .name` also matches elements. Only those are limited in number here,
    because they are slow to read. A `body` field needs every one of its text nodes.
    """
    elements = 0
    for match in _matches(document.css, rule.css):
        if not isinstance(match.root, str) and (elements := elements + 1) > _MAX_MATCHES:
            continue
        if text := _match_value(match, rule):
            yield text


def _matches(select: Callable[[str], list["Selector"]], query: str) -> list["Selector"]:
    try:
        return select(query)
    except ValueError:  # a fault in a predicate shows only on a page that reaches it
        return []


def _match_value(match: "Selector", rule: FieldRule) -> str:
    """Return one of parsel's matches as text. It is a boolean, number, string or element."""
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
