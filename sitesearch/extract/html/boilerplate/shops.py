"""Boilerplate rules for a shop's controls, on the page of a product or of a list of them."""

import re
from collections.abc import Iterable
from itertools import compress, islice

from msgspec.structs import replace

from sitesearch.extract.html.boilerplate.selection import BlockSelection
from sitesearch.model.page import Block

_PRICE = re.compile(
    r"[$€£¥₹]\s?\d|\d\s?(?:[$€£円]|kr\b|zł|(?:USD|EUR|GBP|CHF)\b)|\b(?:USD|EUR|GBP|CHF)\s?\d"
)
_DIGIT = re.compile(r"\d")  # far quicker to search for than a price
_MAX_PRICE_LENGTH = 100
_MIN_PRICES = 3
_CONTROL = re.compile(
    r"(?i)add to (?:\w+ )?(?:cart|bag|basket|wish ?list|compare|favou?rites)|buy (?:it )?now"
    r"|quick (?:shop|view|add|buy)(?: \d+ colou?rs)?|(?:choose|select|see) options|compare"
    r"|view (?:full )?details|more info(?:rmation)?|(?:show|see) (?:more|less)\W*"
    r"|unit price / per|loading\W*|skip to [\w ]+|sort by|sort(?: by)?:.{0,25}|clear all"
    r"|(?:sort|filter) (?:and|&) (?:sort|filter)|(?:slide|image|picture) \d+ of \d+"
    r"|(?:showing |displaying |loaded )?\(?\d(?:to|of|[\W\d])*(?:results|products|items found)\W*"
)
_MAX_CONTROL_LENGTH = 50
# A phrase, and its copy for screen readers
_DOUBLED = re.compile(r"(\S+ .*\S|[$€£¥₹][\d.,]+) ?\1")


def is_price(block: Block) -> bool:
    """Tell whether a block is a short line with an amount of money."""
    text = block.text
    return len(text) < _MAX_PRICE_LENGTH and bool(_DIGIT.search(text) and _PRICE.search(text))


def shows_prices(blocks: Iterable[Block]) -> bool:
    """Tell whether these blocks have several prices, as a list of products does."""
    return len(list(islice(filter(is_price, blocks), _MIN_PRICES))) == _MIN_PRICES


def drop_shop_controls(selection: BlockSelection) -> None:
    """Drop lines such as "Add to cart" and "Sort by", and the second half of a doubled label."""
    for at, block in compress(enumerate(selection.blocks), selection.kept[:]):
        if len(block.text) > _MAX_CONTROL_LENGTH or block.protected or block.level:
            continue
        if _CONTROL.fullmatch(block.text):
            selection.kept[at] = False
        elif doubled := _DOUBLED.fullmatch(block.text):
            selection.blocks[at] = replace(block, text=doubled[1])
