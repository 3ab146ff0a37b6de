"""Read the products that a page marks up with microdata, in the form that JSON-LD gives them."""

from sitesearch.extract.html.metadata.jsonld import Entity, is_product
from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute, clean_text

_PROPERTIES = frozenset({
    "name", "url", "image", "contentUrl", "offers", "hasVariant", "priceSpecification",
    "price", "lowPrice", "highPrice", "priceType", "priceCurrency", "availability",
})  # fmt: skip
_MAX_ELEMENTS = 1000
_MAX_DEPTH = 60


def read_products(tree: DomTree) -> list[Entity]:
    """Return the products that are items of their own, and not part of a list or a product."""
    if not tree.source_contains(b"schema.org/product"):
        return []
    items: dict[int, Entity] = {}
    products = []
    for node in tree.root.css("[itemprop],[itemscope]:not([itemprop])")[:_MAX_ELEMENTS]:
        names = attribute(node, "itemprop").split()
        item = None
        if "itemscope" in node.attrs:
            item = items[node.mem_id] = {"@type": attribute(node, "itemtype")}
            if is_product(item) and names in ([], ["mainEntity"]):
                products.append(item)
        if (wanted := _PROPERTIES.intersection(names)) and (owner := _owner(node, items)):
            for name in wanted:
                owner.setdefault(name, []).append(item or _value(node))
    return products


def _owner(node: Node, items: dict[int, Entity]) -> Entity | None:
    parent = node.parent
    for _ in range(_MAX_DEPTH):
        if parent is None:
            break
        if parent.mem_id in items:
            return items[parent.mem_id]
        parent = parent.parent
    return None


def _value(node: Node) -> str:
    is_name = attribute(node, "itemprop") == "name"  # shops put it on a link, and mean its text
    names = ("content",) if is_name else ("content", "href", "src", "value")
    return next(filter(None, (attribute(node, n) for n in names)), "") or clean_text(
        node.text()[:300]
    )
