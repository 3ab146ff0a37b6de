"""The main text of a product's page."""

import json

import pytest

from tests.extract.reading import composed, read
from tests.support.pages import prose

ABOUT = "A warm hat of merino wool, knitted by hand in Bergen and lined with fleece."
OWN = (
    f"<h1>Wool hat</h1><div>$19.50</div><p>{ABOUT}</p>"
    "<table><tr><td>Weight<td>80 g<tr><td>Size<td>M</table><h2>Can I wash it?</h2><p>Yes.</p>"
)
CARD = '<div class="tile"><a href="/{0}">Scarf {0}</a><div>Soft</div><div>${0}.00</div></div>'
REVIEW = f"<p>Lovely. {prose('r', 400)}</p>"


def markup(description=ABOUT):
    product = {"@type": "Product", "name": "Wool hat", "description": description}
    data = json.dumps(product | {"offers": {"price": "19.50"}})
    return f'<script type="application/ld+json">{data}</script>'


def body(html, head, **settings):
    return composed(read(html, head, title="Wool hat", **settings)).body


@pytest.mark.parametrize(
    "other",
    [
        f"<h2>Customer reviews (12)</h2>{REVIEW}",
        f"<div><div><h2>Reviews</h2><a href=/all>All</a></div>{REVIEW}</div>",
        f'<div class="jdgm-widget">{REVIEW}</div>',
        "".join(map(CARD.format, range(20))),
        "<div><h2>Shipping &amp; returns</h2><p>We send it within a week.</p></div>",
        f"<div>{ABOUT}</div><div>€17.90</div>",
    ],
)
def test_a_product_keeps_what_is_about_it_and_nothing_else(other):
    assert body(f"<div>{OWN}</div>{other}", markup()) == body(OWN, "")


def test_one_button_that_adds_to_the_cart_marks_a_product_and_several_do_not():
    html = f'{OWN}<div class="reviews">{REVIEW}</div>'
    button = '<button name="add-to-cart">Buy</button>'
    assert "Lovely" not in body(html + button, "")
    assert "Lovely" in body(html + button * 2, "")


def test_details_in_a_dialog_are_content():
    dialog = '<div class="modal"><h2>Product details</h2><p>Dyed with nettles.</p></div>'
    assert "nettles" in body(OWN + dialog, markup())


def test_the_markup_supplies_a_description_that_the_page_lacks_unless_it_was_left_out():
    assert body("<h1>Wool hat</h1><p>$19.50</p>", markup()) == f"Wool hat\n$19.50\n{ABOUT}"
    assert "merino" not in body(f"<h1>Wool hat</h1><p data-pagefind-ignore>{ABOUT}</p>", markup())


def test_a_list_of_products_and_an_article_that_reviews_one_keep_their_text():
    listing = f"<h1>Scarves</h1>{''.join(map(CARD.format, range(5)))}"
    found = body(f"{listing}<h2>Customer reviews</h2><p>Good.</p><button>To cart</button>", "")
    assert all(f"Scarf {n}" in found and f"${n}.00" in found for n in range(5))
    assert "Lovely" in body(f'<h1>Wool hat</h1><div class="review-body">{REVIEW}</div>', markup())
