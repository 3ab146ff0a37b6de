"""Read the price, availability and picture of the product that a page is about."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from sitesearch.extract.html.metadata.jsonld import (
    MAX_ITEMS,
    Entity,
    JsonLd,
    as_list,
    is_product,
    type_of,
)
from sitesearch.extract.html.metadata.microdata import read_products
from sitesearch.extract.html.metadata.ownership import Ownership
from sitesearch.extract.html.parsing.dom import DomTree, clean_text
from sitesearch.extract.values import parse_float
from sitesearch.model.document import FieldValue

# schema.org's values, from the most to the least available.
_AVAILABILITY = (
    "InStock", "LimitedAvailability", "OnlineOnly", "InStoreOnly", "MadeToOrder", "PreOrder",
    "PreSale", "BackOrder", "Reserved", "OutOfStock", "SoldOut", "Discontinued",
)  # fmt: skip
_UNAVAILABLE = _AVAILABILITY[_AVAILABILITY.index("Reserved") :]
_SPELLINGS = {name.lower(): name for name in _AVAILABILITY}
_SPELLINGS |= {"oos": "OutOfStock", "availablefororder": "BackOrder"}  # Open Graph's
_LISTING_PAGES = re.compile("CollectionPage|SearchResultsPage")
_LISTS = re.compile("OfferCatalog|ItemList")
_NOT_THE_PRICE = re.compile("ListPrice|Strikethrough|MSRP|SRP|Invoice")
_CHARGES = re.compile("DeliveryCharge|PaymentCharge")
_MAX_OFFERS = 2000  # references can multiply a short text into any number of them


class _Offer(NamedTuple):
    price: float | None
    currency: str
    availability: str
    high_price: float | None  # of an offer that stands for a range of prices


class Product:
    """A page's own product, from its JSON-LD, or else its microdata, or else Open Graph's tags.

    `entities` describe the product or its variants. A page that lists products has none.
    """

    def __init__(self, tree: DomTree, jsonld: JsonLd, ownership: Ownership) -> None:
        self._tree, self._jsonld, self._ownership = tree, jsonld, ownership
        described, marked_up = list(filter(is_product, jsonld.entities)), read_products(tree)
        self._sources = self._own(described), self._own(marked_up)
        self.entities = [entity for source in self._sources for entity in source]
        self._lists_products = not self.entities and (
            max(len(described), len(marked_up)) > 1 or self._has_type(_LISTING_PAGES)
        )

    @cached_property
    def fields(self) -> dict[str, FieldValue]:
        """Those of `price`, `price_max`, `currency` and `availability` that the page states.

        Of several offers or variants, the best availability counts, and the lowest and the highest
        price that can be had.
        """
        sources = [list(islice(self._offers(each), _MAX_OFFERS)) for each in self._sources if each]
        found: dict[str, FieldValue] = {}
        for offers in (*sources, self._open_graph()):
            # Shops write 0 where the price is on request.
            if "price" not in found and (priced := [offer for offer in offers if offer.price]):
                currency = next(filter(None, (offer.currency for offer in priced)), "")
                found |= _prices([o for o in priced if o.currency in (currency, "")])
                found |= {"currency": currency} if currency else {}
            if stated := [offer.availability for offer in offers if offer.availability]:
                found.setdefault("availability", min(stated, key=_AVAILABILITY.index))
        return found

    def description(self) -> str | None:
        """Return the product's description, which may be "", or None if the page sells none."""
        if not self.fields:
            return None
        texts = (self._jsonld.texts(each.get("description")) for each in self.entities)
        return clean_text(" ".join(next(filter(None, texts), [])))

    def images(self) -> list[str]:
        products = islice(self._with_variants(self.entities), MAX_ITEMS)
        return next(filter(None, (self._jsonld.texts(each.get("image")) for each in products)), [])

    def _own(self, products: list[Entity]) -> list[Entity]:
        """Choose the entities that are about the page, and not about a page that it lists."""
        if not products or self._has_type(_LISTING_PAGES):
            return []
        ownership, by_name = self._ownership, dict[str, list[Entity]]()
        for product in products[:MAX_ITEMS]:
            by_name.setdefault(" ".join(self._jsonld.texts(product.get("name"))), []).append(
                product
            )
        links = {name: self._links(entities) for name, entities in by_name.items()}
        here = [name for name in by_name if any(map(ownership.is_own_address, links[name]))]
        if len(here) == 1:
            names = here
        elif len(by_name) > 1 or self._has_type(_LISTS):
            # Variants have the page's address and its name. Listed products may have either.
            names = [name for name in here if ownership.is_own_name(name.split(" - ")[0])]
            names = names or [name for name in by_name if ownership.is_own_name(name, wholly=True)]
        else:
            names = [
                name
                for name in by_name
                # A site may put its one product into the markup of every page.
                if ownership.is_own_name(name) or (not links[name] and ownership.mentions(name))
            ]
        return [product for name in names for product in by_name[name]]

    def _links(self, products: list[Entity]) -> list[str]:
        offers = [
            offer for each in products for offer in self._jsonld.objects(each.get("offers"))[:1]
        ]
        return [
            link for each in (*products, *offers) for link in self._jsonld.texts(each.get("url"))
        ]

    def _has_type(self, types: re.Pattern[str]) -> bool:
        return any(types.search(type_of(entity)) for entity in self._jsonld.entities)

    def _with_variants(self, products: list[Entity]) -> Iterator[Entity]:
        for product in products:
            yield from (product, *self._jsonld.objects(product.get("hasVariant")))

    def _offers(self, products: list[Entity]) -> Iterator[_Offer]:
        objects = self._jsonld.objects
        for variant in self._with_variants(products):
            for outer in objects(variant.get("offers")) or [variant]:
                inner = objects(outer.get("offers"))
                for offer in (outer, *inner):
                    specified = (
                        each
                        for each in objects(offer.get("priceSpecification"))
                        if not _NOT_THE_PRICE.search(str(each.get("priceType")))
                        and not _CHARGES.search(type_of(each))
                    )
                    stated = {**outer, **next(specified, {}), **offer}
                    price = stated.get("price") or stated.get("lowPrice") or stated.get("minPrice")
                    currency, availability = stated.get("priceCurrency"), stated.get("availability")
                    high = stated.get("highPrice") or stated.get("maxPrice")
                    # The offers inside a range say better which prices can still be had.
                    yield _offer(price, currency, availability, None if inner else high)

    def _open_graph(self) -> list[_Offer]:
        metas = reversed(self._tree.metas)
        tags = {name: value for name, value in metas if name.startswith(("product:", "og:"))}
        if not tags or self._lists_products or tags.get("og:type") == "product.group":
            return []

        def tag(*names: str) -> str | None:
            return next(
                (tags[key] for n in names for key in (f"product:{n}", f"og:{n}") if key in tags),
                None,
            )

        price, currency = (tag(f"sale_price:{p}", f"price:{p}") for p in ("amount", "currency"))
        availability = tag("availability")
        return [_offer(price, currency, availability)] if price or availability else []


def _prices(offers: list[_Offer]) -> dict[str, FieldValue]:
    """Return the lowest price, and the highest if it differs. Sold-out offers count if all are."""
    if any(offer.availability in _UNAVAILABLE for offer in offers):
        offers = [o for o in offers if o.availability not in ("", *_UNAVAILABLE)] or offers
    lowest = min(offer.price or 0 for offer in offers)
    highest = max(offer.high_price or offer.price or 0 for offer in offers)
    return {"price": lowest} | ({"price_max": highest} if highest > lowest else {})


def _offer(price: Any, currency: Any, availability: Any, high_price: Any = None) -> _Offer:
    price, currency, availability = (
        next(iter(as_list(v)), None) for v in (price, currency, availability)
    )
    if isinstance(availability, dict):
        availability = availability.get("@id")
    code = currency.strip().upper() if isinstance(currency, str) else ""
    name = re.split("[/:]", availability)[-1] if isinstance(availability, str) else ""
    return _Offer(
        _amount(price),
        code if re.fullmatch("[A-Z]{3}", code) else "",
        _SPELLINGS.get(re.sub("[^a-z]", "", name.lower()), ""),
        _amount(high_price),
    )


def _amount(price: Any) -> float | None:
    if isinstance(price, str | int | float):
        with suppress(ValueError):
            # schema.org's decimal mark is a point, so a comma before three digits marks thousands.
            amount = parse_float(re.sub(r"^(\d{1,3}),(\d{3})$", r"\1\2", str(price).strip()))
            return amount if amount >= 0 else None
    return None
