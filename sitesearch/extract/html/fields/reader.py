"""Gather a page's fields from its markup and from the site's selectors."""

from itertools import islice

from sitesearch.extract.html.fields.element_value import RawField
from sitesearch.extract.html.fields.markup import fields_from_markup
from sitesearch.extract.html.fields.selectors import fields_from_selectors
from sitesearch.extract.html.parsing.dom import DomTree
from sitesearch.extract.html.vendor_markup import STANDARD_FIELDS
from sitesearch.extract.values import MAX_FIELDS, MAX_VALUES
from sitesearch.model.document import FieldValue
from sitesearch.model.site import Site


def read_fields(tree: DomTree, site: Site) -> tuple[dict[str, list[str]], list[RawField]]:
    """Read a page's fields. For the same name, markup in the page wins over a selector.

    Return the texts of the fields that set standard fields such as "title", and the custom fields.
    """
    found = [each for each in islice(fields_from_markup(tree), MAX_FIELDS * MAX_VALUES) if each[1]]
    if not (found or site.fields):
        return {}, []
    marked = {name for name, _, _ in found}
    rules = {name: rule for name, rule in site.fields.items() if name not in marked}
    found += fields_from_selectors(tree, rules)
    standard: dict[str, list[str]] = {}
    for name, text, _ in found:
        if text and (key := STANDARD_FIELDS.get(name.lower())):
            standard.setdefault(key, []).append(text)
    return standard, [each for each in found if each[0].lower() not in STANDARD_FIELDS]


def unmatched_field_selectors(
    site: Site, standard: dict[str, list[str]], custom: list[RawField]
) -> list[tuple[str, str]]:
    """List those of `site.selectors` whose fields got no value from `read_fields`."""
    filled = {name for name, text, _ in custom if text} if site.fields else set()
    return [
        ("fields", rule.css or rule.xpath)
        for name, rule in site.fields.items()
        if name not in filled and STANDARD_FIELDS.get(name.lower()) not in standard
    ]


def with_product_fields(
    fields: dict[str, FieldValue], product: dict[str, FieldValue], site: Site
) -> dict[str, FieldValue]:
    """Add a product's fields to the owner's, except under names that the owner uses."""
    if not product:
        return fields
    taken = {name.lower() for name in (*fields, *site.fields)}
    if "price" in taken:  # the owner's price may be another than the lower end of this range
        taken.add("price_max")
    added = [(name, value) for name, value in product.items() if name not in taken]
    return fields | dict(added[: MAX_FIELDS - len(fields)])
