"""Whether a member's page has the main text of the anonymous one."""

import pytest

from sitesearch.extract.comparison import compare
from sitesearch.extract.packing import pack
from sitesearch.model.page import Block, Link, Page, Template
from tests.support.pages import prose

TEXT = prose("article", 400)


def content(*texts, links=(), description=""):
    page = Page(
        url="https://example.com/", blocks=tuple(map(Block, texts)), description=description
    )
    return pack(page, [Link("https://example.com/x", text) for text in links], Template(), "")


@pytest.mark.parametrize(
    ("member", "anonymous", "is_same"),
    [
        (content(TEXT, "Seen 12 times"), content(TEXT, "Seen 13 times", "Log in to reply"), True),
        (
            content(TEXT, "Filed in news. Edit", links=["Edit"]),
            content(TEXT, "Filed in news."),
            True,
        ),
        (content("Signed in as Crawler.", TEXT), content(TEXT), True),
        (content(TEXT, "The door code is zebra."), content(TEXT), False),
        (content(TEXT), content(TEXT[:-200]), False),
        (content("Prices", "10 20 30"), content("Prices"), False),
        (content("Area", "Pay Plans", links=["Pay", "Plans"]), content("Area"), False),
        (content("Notes of crawler"), content("Please log in"), False),
        (content(description="Merger"), content(description="Log in"), False),
    ],
)
def test_only_what_being_logged_in_adds_to_any_page_is_overlooked(member, anonymous, is_same):
    assert compare(member, anonymous, Template(), ["crawler"]).is_none == is_same
