"""Boilerplate rules for the page of one product, where most of the text is about something else.

The product's name, price, description, specifications and questions stay. Customers' reviews, other
products and the shop's controls go, however much of the page they are.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress

from sitesearch.extract.compose import words_of
from sitesearch.extract.html.boilerplate.roles import Role, tag_and_class, words_in_names
from sitesearch.extract.html.boilerplate.sections import sections_titled
from sitesearch.extract.html.boilerplate.selection import BlockElement, BlockSelection, PrefixSums
from sitesearch.extract.html.boilerplate.shops import is_price
from sitesearch.extract.html.parsing.dom import DomTree, Node, ancestors
from sitesearch.model.page import Block

# The button of WooCommerce, Magento and others, and Shopify's form. A list of products has several.
_ADD_TO_CART = (
    '[name=add-to-cart],#add-to-cart-button,#product-addtocart-button,form[action$="/cart/add"]'
)
_OTHER_SECTION = re.compile(
    r"(?i)\W*(?:(?:(?:(?:customer|product|user|verified|ratings? (?:and|&)) )?reviews"
    r"|(?:customer|user) ratings)"
    r"(?: (?:summary|for this \w+|(?:and|&) \w+))?|(?:kunden)?bewertungen|avis(?: clients)?"
    r"|(?:explore |shop |view )?(?:related|similar|recommended|featured|sponsored|more|other)"
    r" (?:items|products|from .*|for you|like this).*"
    r"|(?:people|customers|others) (?:who|also|like you)\b.*(?:bought|viewed|purchased|liked?)\b.*"
    r"|what (?:\w+ ){1,2}(?:say|are saying)|.* bought together"
    r"|you (?:may|might) (?:also need|(?:also )?(?:like|love|enjoy|be interested in)\b.*)"
    r"|(?:your )?recently viewed.*|complete (?:the|your) \w+|(?:pairs?|goes) well with.*"
    r"|from the brand|(?:sponsored )?products related to .*"
    r"|compare (?:with )?(?:similar )?(?:items|products)"
    r"|(?:\w+ )?testimonials|why (?:buy|shop) (?:from|with|at) .*|shop policies.*"
    r"|meet (?:the|your) sellers?"
    r"|(?:free )?(?:shipping|delivery|returns?)"
    r"(?:,? (?:and |& )?(?:returns?|shipping|delivery|exchanges|polic\w+))*)[\W\d]*"
)
# Words in a class or id. The last four name services for reviews.
_OTHER_WORDS = {
    "review", "reviews", "comments", "upsell", "upsells", "crosssell", "recommendations",
    "recommended", "related", "similar", "testimonial", "testimonials",
    "yotpo", "jdgm", "okendo", "bazaarvoice",
}  # fmt: skip
_CONTROL_WORDS = {
    "gallery", "thumbnail", "thumbnails", "cart", "buybox", "quantity", "wishlist",
    "promo", "banner", "notify", "sticky", "sr", "visually", "trust", "membership", "financing",
    "usp", "usps",
}  # fmt: skip
_OWN_SECTION = re.compile(
    r"(?i)(?:product )?(?:details|description|specifications|measurements|information)"
)
_NAMES_AN_ITEM = re.compile(r"(?i)\b(?!price|regular|sale|save|from)[^\W\d]{4}")
_MAX_HINT_BLOCKS = 2
_MIN_CARDS = 3
_MAX_CARD_LENGTH = 400
_MAX_CARD_PROSE = 150
# A block quotes the description if it is this long, and its start is in the description.
_MIN_QUOTE_LENGTH, _QUOTE_START = 40, 80


def sells_one_product(tree: DomTree, selection: BlockSelection) -> bool:
    """Tell whether a page in a shop has a single button that adds to the cart, or has reviews."""
    if not (selection.may_have_forms and tree.source_contains(b"cart")):
        return False
    buttons = tree.body.css(_ADD_TO_CART)
    return (len(buttons) == 1 and _is_in_content(buttons[0], tree)) or any(
        block.level > 1 and block.text.lower() == "customer reviews" for block in selection.blocks
    )


def _is_in_content(button: Node, tree: DomTree) -> bool:
    """Tell whether a button belongs to the page, and not to a cart that every page has."""
    around = list(ancestors(button))
    if mains := {main.mem_id for main in tree.find_all("main")}:
        return any(node.mem_id in mains for node in around)
    return not any(
        node.tag in ("aside", "dialog", "header", "footer")
        or "hidden" in node.attrs
        or words_in_names(node) & {"drawer", "minicart"}
        for node in around
    )


def drop_around_product(selection: BlockSelection, heading: int, description: str | None) -> None:
    """Drop what a product's page says of other things.

    `description` is that of the product's markup, or None if the page only looks like a product's.
    """
    blocks = selection.blocks
    own = PrefixSums(
        at == heading
        or (
            len(block.text) > _MIN_QUOTE_LENGTH and block.text[:_QUOTE_START] in (description or "")
        )
        for at, block in enumerate(blocks)
    )
    prices = [at for at, block in enumerate(blocks) if is_price(block)]
    price = next((at for at in prices if at > heading), -1)
    in_tables = selection.in_tables()
    cards = [card for card in _cards(selection, prices) if not in_tables[card.start]]
    sections = sections_titled(selection, _OTHER_SECTION, heading)
    named = _named_as_other(selection, heading, price)
    if description is None and any(card.covers(price) for card in cards):
        # The page may be a list of products, since it has no price of its own.
        reviews = (element for element in named if "reviews" in words_in_names(element.node))
        selection.drop_elements(each for each in (*sections, *reviews) if not each.covers(price))
        return
    others = [*sections, *named, *(card for card in cards if not card.covers(price))]
    _keep_details(selection, heading)
    selection.drop_elements(element for element in others if not own.of(element))
    _drop_leftovers(selection, heading, price, in_tables)


def _drop_leftovers(
    selection: BlockSelection, heading: int, price: int, in_tables: list[int]
) -> None:
    """Drop the copies made for other screens and variants, further prices, and bare addresses."""
    seen = set()
    for at, block in compress(enumerate(selection.blocks), selection.kept[:]):
        is_leftover = (
            block.text in seen
            or block.text.startswith("https://")
            or (at > price + 2 and is_price(block) and not _NAMES_AN_ITEM.search(block.text))
            or (at < heading and selection.link_lengths[at] and not selection.prose[at])
        )
        if is_leftover and at not in (heading, price) and not (block.protected or in_tables[at]):
            selection.kept[at] = False
        seen.add(block.text)


def _named_as_other(selection: BlockSelection, heading: int, price: int) -> Iterator[BlockElement]:
    """Yield the elements whose class or id names reviews, other products or controls."""
    prose = selection.kept_sums(selection.prose)
    for node, start, end in selection.element_ranges:
        words, element = words_in_names(node), BlockElement(start, end, None, node)
        is_control = (words & _CONTROL_WORDS and not prose.of(element)) or _is_hint(
            element, words, prose
        )
        # An article that reviews a product has its markup too.
        is_the_text = (
            prose.before[start] <= prose.before[heading + 1] and 2 * prose.of(element) > prose.total
        )
        is_other = words & _OTHER_WORDS and not (is_the_text or "editorial" in words)
        if is_other or (is_control and not element.covers(price)):
            yield element


def _is_hint(element: BlockElement, words: frozenset[str], prose: PrefixSums) -> bool:
    """Tell whether an element is a tooltip's text, or a short message that a script updates."""
    if element.end - element.start > _MAX_HINT_BLOCKS:
        return False
    attributes = element.node.attributes
    is_live = attributes.get("role") == "status" or "aria-live" in attributes
    return (
        (is_live and not prose.of(element) and attributes.get("aria-live") != "off")
        or attributes.get("role") == "tooltip"
        or "popover" in words
        or {"tooltip", "content"} <= words
        or {"tool", "tip", "content"} <= words
    )


def _cards(selection: BlockSelection, prices: list[int]) -> list[BlockElement]:
    """Find the small, repeated elements with a link and a price."""
    priced = PrefixSums(map(set(prices).__contains__, range(len(selection.blocks))))
    length, prose = selection.kept_sums(selection.lengths), selection.kept_sums(selection.prose)
    alike = defaultdict(list)
    for element in selection.elements:
        is_small = length.of(element) < _MAX_CARD_LENGTH and prose.of(element) <= _MAX_CARD_PROSE
        if is_small and priced.of(element) and selection.has_links(element):
            alike[tag_and_class(element.node)].append(element)
    return [card for cards in alike.values() if len(cards) >= _MIN_CARDS for card in cards]


def _keep_details(selection: BlockSelection, heading: int) -> None:
    """Keep the product's details where the shop shows them in a dialog or a side panel."""
    for panel in selection.with_role(Role.UNLIKELY, Role.DIALOG, Role.ASIDE):
        is_dropped = panel.start > heading and not selection.kept[panel.start]
        if is_dropped and _OWN_SECTION.fullmatch(selection.blocks[panel.start].text):
            selection.kept[panel.start : panel.end] = b"\1" * (panel.end - panel.start)


def missing_description(blocks: list[Block], description: str) -> list[Block]:
    """Return the description in the product's markup as a block, if the page's text lacks it."""
    words = words_of(description)
    missing = words - words_of(" ".join(block.text for block in blocks))
    return [Block(description)] if 2 * len(missing) > len(words) else []
