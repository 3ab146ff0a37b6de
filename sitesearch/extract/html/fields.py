"""The owner's own fields, from other products' markup and from the site's selectors."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from sitesearch.extract.html.conventions import ATTRIBUTE_TRACE, FIELDS, STANDARD_FIELDS
from sitesearch.extract.html.outline import text_of
from sitesearch.extract.html.tree import Node, Tree, attribute, clean
from sitesearch.extract.values import MAX_FIELDS, MAX_VALUES, typed_fields
from sitesearch.model.document import FieldValue
from sitesearch.model.site import FieldRule, Site

_PREFIXES = tuple(markup.prefix for markup in FIELDS if markup.prefix)
_DIRECTIVES = {"robots"}  # st:robots is spelt like a field

Found = tuple[str, str, str]  # name, text, type


def read_fields(
    tree: Tree, site: Site, problems: list[str]
) -> tuple[dict[str, list[str]], dict[str, FieldValue]]:
    """The values given for standard parts of the document, and the custom fields."""
    found = [each for each in _marked(tree) if each[1]]
    marked = {name for name, _, _ in found}
    found += _selected(tree, {n: rule for n, rule in site.fields.items() if n not in marked})
    standard: dict[str, list[str]] = {}
    for name, text, _ in found:
        if text and (key := STANDARD_FIELDS.get(name.lower())):
            standard.setdefault(key, []).append(text)
    custom = (each for each in found if each[0].lower() not in STANDARD_FIELDS)
    return standard, typed_fields(custom, problems)


def _marked(tree: Tree) -> Iterator[Found]:
    may_be_marked = (name.startswith(_PREFIXES) for name, _ in tree.metas)
    has_class = ("class" in node.attrs for node in tree.all("meta"))
    if not (tree.mentions(ATTRIBUTE_TRACE) or any(may_be_marked) or any(has_class)):
        return
    for markup in FIELDS:
        for node in tree.root.css(markup.selector)[: MAX_FIELDS * MAX_VALUES]:
            name = attribute(node, markup.name)[len(markup.prefix) :]
            kind = (markup.type and attribute(node, markup.type).lower()) or "string"
            if name.lower() not in _DIRECTIVES:
                yield name, clean(attribute(node, markup.value)) or _value(node, kind), kind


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
