"""A page whose metadata names no picture has the first one in its main text."""

import pytest

from sitesearch.extract.html import read_html
from sitesearch.model.site import Site
from tests.support.pages import HTML, document, prose

URL = "https://example.com/news/sale"


def image_of(markup, head="", **settings):
    header = '<header><nav><img src="/banner.jpg" alt="Our shop in spring"></nav></header>'
    article = f"<h1>Sale</h1>{markup}<p>{prose('a', 90)}</p>"
    html = document("Sale", f"{header}<main><article>{article}</article></main>", head)
    found = read_html(html.encode(), URL, HTML, Site(url="https://example.com/", **settings)).image
    return found.removeprefix("https://example.com")


@pytest.mark.parametrize(
    ("markup", "image"),
    [
        ('<figure><img width="1200" height="800" src="a.png" alt=""></figure>', "/news/a.png"),
        ('<img src="/a.svg" alt="A red jacket">', "/a.svg"),
        ('<img itemprop="image" src="/a">', "/a"),
        ('<img src="data:image/gif;base64,R0lG" data-src="/a.jpg">', "/a.jpg"),
        (
            '<img src="/rule.jpg" width="600" height="4"><a href="/b.jpg"><img src="/a.jpg"></a>',
            "/a.jpg",
        ),
        ("", ""),
        ('<img src="/pixel.gif">', ""),
        ('<img src="/ann.jpg" class="avatar" width="128">', ""),
        ('<img src="/img/logo.jpg">', ""),
        ('<a href="/builds"><img src="/status.svg" alt="Build status"></a>', ""),
        ('<img src="javascript:a.jpg">', ""),
    ],
)
def test_a_picture_is_told_from_a_decoration(markup, image):
    assert image_of(markup) == image


def test_the_metadatas_picture_comes_first_and_an_excluded_one_never():
    picture = '<p class="private"><img src="/a.jpg"></p>'
    assert image_of(picture, '<meta property="og:image" content="/b.jpg">') == "/b.jpg"
    assert image_of(picture, exclude=(".private",)) == ""
