"""Read the fields that a page declares in the markup of other site search products."""

import re
from collections.abc import Iterator

from sitesearch.extract.html import vendor_markup
from sitesearch.extract.html.fields.element_value import RawField, element_value
from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute, clean_text
from sitesearch.extract.html.vendor_markup import FieldMarkup

# Elements that declare fields may nest, so the same text may be read many times. Reading stops
# once their sizes add up to this many times the size of the page.
_MAX_PAGE_SIZES = 20


def fields_from_markup(tree: DomTree) -> Iterator[RawField]:
    """Yield every value that the page declares with the markup in `vendor_markup.FIELDS`."""
    if (
        tree.source_matches(vendor_markup.ATTRIBUTE_PREFIX_PATTERN)
        or any(name.startswith(vendor_markup.META_NAME_PREFIXES) for name, _ in tree.metas)
        or any("class" in node.attributes for node in tree.find_all("meta"))
    ):
        budget = _MAX_PAGE_SIZES * tree.size
        for markup in vendor_markup.FIELDS:
            for node in tree.root.css(markup.selector):
                field_type = attribute(node, markup.type).lower() if markup.type else ""
                field_type = vendor_markup.TYPE_ALIASES.get(field_type, field_type)
                for name, text in _declared_fields(node, markup):
                    if text is None:
                        if (budget := budget - len(node.html or "")) < 0:
                            return
                        text = element_value(node, field_type)
                    yield "_".join(name.split()), clean_text(text), field_type


def _declared_fields(node: Node, markup: FieldMarkup) -> Iterator[tuple[str, str | None]]:
    """Yield each field's name and value. The value is None if it is the element's own."""
    for match in re.finditer(markup.pattern, attribute(node, markup.source)):
        parts = match.groupdict()
        if (text := parts.get("value")) is None and parts.get("attribute"):
            text = node.attrs.get(parts["attribute"]) or ""
        elif text is None:
            values = (attribute(node, name) for name in vendor_markup.VALUE_ATTRIBUTES)
            text = next(filter(None, values), None)
        yield parts["name"], text
