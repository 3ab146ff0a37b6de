"""The price, availability and picture of the product that a page is about."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.model.site import FieldRule
from tests.extract.reading import URL, read

OFFER = {"price": "19.90", "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}
FIELDS = {"price": 19.9, "currency": "EUR", "availability": "InStock"}
DEARER = OFFER | {"price": 25, "availability": "OutOfStock"}


def product(name="Wool hat", offers=OFFER, **more):
    return {"@type": "Product", "name": name, "offers": offers, **more}


def shop_page(data, title="Wool hat", body="", head="", **settings):
    head += f'<script type="application/ld+json">{json.dumps(data)}</script>'
    return read(f"<h1>{title}</h1><p>Warm.</p>{body}", head, title=f"{title} | Shop", **settings)


def microdata(name, price, inner=""):
    return (
        f'<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">{name}</b>{inner}'
        f'<p itemprop="offers" itemscope><span itemprop="price">{price}</span>'
        '<meta itemprop="priceCurrency" content="EUR">'
        '<link itemprop="availability" href="https://schema.org/InStock"></p></div>'
    )


@pytest.mark.parametrize(
    "data",
    [
        product(),
        product(offers=[DEARER, OFFER, OFFER | {"price": 5, "priceCurrency": "USD"}]),
        product(offers={"lowPrice": "19,90", "priceCurrency": "eur", "offers": [OFFER, DEARER]}),
        product(
            offers={
                "availability": "InStock",
                "priceSpecification": [DEARER | {"priceType": "ListPrice"}, OFFER],
            }
        ),
        product(offers=[DEARER | {"price": 10}, OFFER]),
        product(
            offers={
                "availability": "InStock",
                "priceSpecification": [DEARER | {"@type": "DeliveryChargeSpecification"}, OFFER],
            }
        ),
        {"@graph": [product(offers={"@id": "#offer"}), OFFER | {"@id": "#offer"}]},
        {"@type": "ItemPage", "mainEntity": product()},
        {"@type": "ProductGroup", "hasVariant": [product("S", DEARER), product("M")]},
        [product("Scarf", OFFER | {"price": 1}, url="/scarf"), product()],
        [product("Scarf", OFFER | {"price": 1}), product("W-100", url=URL)],
    ],
)
def test_each_way_to_state_an_offer_gives_the_same_fields(data):
    assert shop_page(data).fields == FIELDS


@pytest.mark.parametrize(
    "offers",
    [
        [OFFER | {"price": 30}, OFFER, DEARER | {"price": 99}],
        {"lowPrice": 19.9, "highPrice": "30", "priceCurrency": "EUR", "availability": "InStock"},
    ],
)
def test_a_range_of_prices_has_its_upper_end_too(offers):
    assert shop_page(product(offers=offers)).fields == FIELDS | {"price_max": 30}


def test_microdata_and_open_graph_give_them_too():
    related = microdata("Scarf", "1").replace("itemscope", 'itemprop="isRelatedTo" itemscope', 1)
    assert shop_page([], body=microdata("Wool hat", "19,90 €", related)).fields == FIELDS
    tags = {"price:amount": "19.90", "price:currency": "EUR", "availability": "in stock"}
    head = "".join(f'<meta property="product:{k}" content="{v}">' for k, v in tags.items())
    assert shop_page([], head=head).fields == FIELDS


@pytest.mark.parametrize(
    "data",
    [
        [product(image="/1.jpg"), product("Straw hat", image="/2.jpg")],
        product(url="/wool", image="/1.jpg"),
        [{"@type": "CollectionPage"}, product(image="/1.jpg")],
        [{"@type": "ItemList"}, product(image="/1.jpg")],
        {"@type": "ItemList", "itemListElement": [{"item": product(image="/1.jpg")}]},
    ],
)
def test_a_category_takes_nothing_from_its_products(data):
    page = shop_page(data, "Hats", microdata("Cap", "5") + microdata("Beret", "6"))
    assert (page.fields, page.image) == ({}, "")


def test_a_product_in_the_markup_of_every_page_belongs_to_those_that_name_it():
    script = f'<script type="application/ld+json">{json.dumps(product())}</script>'
    assert shop_page([], "About us", script).fields == {}
    assert shop_page(product(), "Our offer", "<p>A hat of wool.</p>").fields == FIELDS


def test_the_products_picture_comes_before_the_shops_logo():
    logo = '<meta property="og:image" content="/logo.png">'
    page = shop_page(product(image=[{"contentUrl": "/hat.jpg"}]), head=logo)
    assert page.image == "https://example.com/hat.jpg"


def test_the_owners_fields_win():
    rule = FieldRule(css=".price", type="float")
    page = shop_page(product(), body='<p class="price">15</p>', fields={"price": rule})
    assert page.fields == FIELDS | {"price": 15}


KEYS = st.sampled_from(
    [*OFFER, "offers", "hasVariant", "priceSpecification", "@id", "url", "image"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["", "1,299", "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_whatever_a_product_holds_its_price_is_a_positive_number(properties):
    price = shop_page(product() | properties).fields.get("price", 1.0)
    assert isinstance(price, float) and 0 < price < float("inf")
