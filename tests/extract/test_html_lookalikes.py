"""Content that is named or headed like boilerplate, and must stay."""

import pytest

from tests.extract.reading import composed, read
from tests.extract.test_html_product_text import OWN, markup
from tests.support.pages import prose

WANTED = f"<p>Marzipan cookies need consent. {prose('wanted', 150)}</p>"
INTRO = f"<h1>Title</h1><p>{prose('intro', 40)}</p>"
CART = '<form action="/cart/add"><button>Add</button></form>'
SHIPPING = f"{INTRO}<h2>Shipping</h2>{WANTED}<form><button>Send</button></form>"


def body(html, head=""):
    return composed(read(html, head)).body


@pytest.mark.parametrize(
    "html",
    [
        f'<h1>Title</h1><main><article class="category-cookies">{WANTED}<button>OK</button></main>',
        f'<h1>Title</h1><div class="post category-cookies">{WANTED}<button>OK</button></div>',
        f'{INTRO}<section id="cookies"><h2>Use</h2>{WANTED}<button>Cookie settings</button>',
        f'{INTRO}<section id="informed-consent"><h2>Forms</h2>{WANTED}<button>Print</button>',
        f"<div>{CART}</div><main>{SHIPPING}</main>",
        f'<div class="cart-drawer">{CART}</div>{SHIPPING}',
        f'{INTRO}<div class="kommentar-box">{WANTED}</div>',
        f'{INTRO}<div class="comments"><h2>Officer comments</h2>{WANTED}</div>',
        f'{INTRO}<section id="comments"><h2>API</h2><div class="comment-endpoint">{WANTED}</div>',
        f"{INTRO}<p>{prose('more', 300)}</p>"
        "<div><p>12 Marzipan Road, Leeds</p><form><input type=email><button>Join</button></form>",
    ],
    ids=range(10),
)
def test_text_that_only_resembles_boilerplate_stays(html):
    assert "Marzipan" in body(html)


@pytest.mark.parametrize(
    "html",
    [
        "<h2>People who should not take it</h2><p>Those allergic to marzipan.</p>",
        "<h2>You may need to descale it</h2><p>After marzipan.</p>",
        '<div class="alert alert-warning">Contains marzipan.</div>',
        "<h2>Ratings</h2><table><tr><td>Voltage<td>230 V<tr><td>Grade<td>marzipan</table>",
    ],
)
def test_a_product_keeps_its_warnings_and_ratings(html):
    assert "marzipan" in body(f"<div>{OWN}</div>{html}", markup())


def test_a_product_keeps_its_table_of_variants():
    rows = "".join(f'<tr><td><a href="/{n}">HAT-{n}</a><td>${n}.00' for n in range(1, 6))
    found = body(f"<div>{OWN}</div><table>{rows}</table>", markup())
    assert all(f"HAT-{n}\n${n}.00" in found for n in range(1, 6))


def test_prices_around_a_backslash_are_no_formula():
    text = r"Costs $5 in C:\Users or $10"
    assert text in body(f"<h1>Title</h1><p>{text}</p>", '<script src="/mathjax.js"></script>')


def test_joomlas_placeholder_for_an_address_goes_in_any_language():
    html = '<h1>Kontakt</h1><p>Post an <span id="cloak1a">Diese Adresse ist geschützt!</span></p>'
    assert body(html, '<meta name="generator" content="Joomla!">') == "Kontakt\nPost an"
