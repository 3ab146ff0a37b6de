"""A shop's controls and notices, and the content that is named like them."""

import pytest

from tests.extract.reading import composed, read
from tests.extract.test_html_product_text import OWN, markup
from tests.support.pages import prose

SEARCH = "<form><button>Search</button></form>"
TEXT = f"<p>{prose('own', 300)}</p>"
CARDS = "".join(
    f'<li><h3><a href="/{n}">Scarf {n}</a></h3><div>${n}.00</div>{{0}}</li>' for n in range(1, 5)
)


def body(html, head=""):
    return composed(read(html + SEARCH, head)).body


def test_a_list_of_products_loses_its_controls_and_keeps_its_names_and_prices():
    found = body(f"<h1>Scarves</h1><p>4 results</p><ul>{CARDS.format('<p>Add to cart</p>')}</ul>")
    assert found == "Scarves" + "".join(f"\nScarf {n}\n${n}.00" for n in range(1, 5))


def test_products_in_a_box_named_as_controls_stay_unless_the_page_is_about_another():
    carousel = f'<ul class="carousel-controls">{CARDS.format("")}</ul>'
    assert "Scarf 3\n$3.00" in body(f"<h1>Winter</h1>{carousel}<p>{prose('a', 40)}</p>")
    assert "Scarf" not in body(OWN + carousel + TEXT, markup())


@pytest.mark.parametrize(
    "other",
    [
        '<div role="tooltip">The weight is that of the product with its packaging.</div>',
        '<div aria-live="polite">Your choice was saved.</div>',
        "<div><h2>Customer testimonials</h2><p>Best hat ever.</p></div>",
        "<div><h2>Similar items</h2><dialog><h2>Why this?</h2></dialog><h3>Cap</h3></div>",
    ],
)
def test_a_product_loses_hints_and_other_products(other):
    assert body(f"<div>{OWN}</div>{other}", markup()) == body(OWN, markup())


def test_a_price_with_a_copy_for_screen_readers_is_indexed_once():
    price = "<div><span>EUR 19.50</span> <span>EUR 19.50</span></div><div>20 20</div>"
    assert body(f"<h1>Wool hat</h1>{price}", markup("")) == "Wool hat\nEUR 19.50\n20 20"


def test_an_announcement_is_dropped_above_the_heading_and_kept_in_the_text():
    notice = '<div class="notice">Closed on Monday.</div>'
    assert "Monday" not in body(f"{notice}<h1>Hats</h1><p>{prose('a', 40)}</p>")
    assert "Monday" in body(f"<h1>Hats</h1>{notice}<p>{prose('a', 40)}</p>")


def test_the_small_print_of_a_form_is_content_only_in_a_policy():
    small_print = "<p>By signing up, you agree to our privacy policy.</p>"
    assert "signing" not in body(f"<h1>Hats</h1>{TEXT}{small_print}")
    assert "signing" in body(f"<h1>Terms of use</h1>{TEXT}{small_print}")


def test_questions_on_buttons_and_footnotes_in_a_sections_footer_are_content():
    question = "<div><button>Do you deliver?</button><div>Yes.</div></div>"
    note = "Tested in fresh water at a depth of 1.5 m for up to half an hour."
    notes = f'<div class="section-footer">{note}</div>'
    found = body(f"<main><h1>Phone</h1>{TEXT}{question}{notes}</main>")
    assert "Do you deliver?" in found and "fresh water" in found


@pytest.mark.parametrize("alt", ["Hero image of the hats, front view", ":smile:", "Red%20cap"])
def test_a_picture_whose_description_says_nothing_new_adds_no_line(alt):
    page = f"<div><h1>Hats</h1>{{}}{TEXT}</div>"
    assert body(page.format(f'<img alt="{alt}">')) == body(page.format(""))
    assert "Felt" in body(page.format('<img alt="Felt hats, front view">'))


def test_a_heading_and_a_long_text_that_a_script_updates_are_no_controls():
    live = f'<div aria-live="polite">Felted. {prose("variant", 20)}</div>'
    found = body(f"{OWN}<h2>Compare</h2>{live}", markup())
    assert "Compare\nFelted." in found
