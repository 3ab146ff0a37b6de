"""Whether a member's page has the main text of the anonymous one."""

import pytest

from sitesearch.extract.comparison import Difference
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
        (content("Welcome back, Jane Doe!", TEXT), content("Welcome, guest!", TEXT), True),
        (content(TEXT, "Hello, member"), content(TEXT), True),
        (content(TEXT, "Good to see you, crawler!"), content(TEXT), True),
        (content(TEXT, "Leave a reply", "Your comment"), content(TEXT, "Log in to reply"), True),
        (content(TEXT, "Request 3fa9c1d2"), content(TEXT, "Request deadbeef"), True),
        (content(TEXT, "Redigera | Min sida", links=["Redigera", "Min sida"]), content(TEXT), True),
        (content(TEXT, "One line. Another."), content(TEXT, "One line.", "Another."), True),
        (content(TEXT, "Hello, member. The code is zebra."), content(TEXT), False),
        (content(TEXT, "Welcome to the merger"), content(TEXT), False),
        (content(TEXT, "The crawler crane costs a lot."), content(TEXT), False),
        (content(TEXT, "Merger is planned", links=["Merger is planned"]), content(TEXT), False),
        (content(TEXT, "Pay", "Plans", links=["Pay", "Plans"]), content(TEXT), False),
        (content(TEXT, "Id 9f1c", "Pin zebra"), content(TEXT, "Id a77b", "Join us"), False),
        (content(TEXT, "价格是100元的秘密"), content(TEXT, "请在3天内登录"), False),
        (content(description="Merger"), content(description="Log in"), False),
    ],
)
def test_only_what_being_logged_in_adds_to_any_page_is_overlooked(member, anonymous, is_same):
    assert Difference(member, anonymous, Template(), ["crawler"]).is_none == is_same


@pytest.mark.parametrize(
    ("member", "anonymous", "is_same"),
    [
        ([TEXT, "Owls hoot"], [TEXT, "{}"], True),
        ([TEXT, "Pin zebra", "Owls hoot"], [TEXT, "Subscribe", "{}"], False),
        (["Pin zebra", TEXT], ["Subscribe", TEXT, "{}"], False),
        ([TEXT, prose("rest", 80)], [TEXT, "{}"], False),
    ],
)
def test_only_a_block_in_the_place_of_one_that_varies_is_excused(member, anonymous, is_same):
    first, second = (
        content(*(text.format(quote) for text in anonymous)) for quote in ("Cats purr", "Dogs bark")
    )
    difference = Difference(content(*member), first, Template())
    assert difference.may_be_chance and not difference.is_none
    difference.excuse_varying(second)
    assert difference.is_none == is_same


def test_a_block_that_recurs_is_excused_but_not_a_paragraph_beside_it():
    notice = "Your plan renews in 12 days."
    recurring = Difference(content("Other", notice), content("Other"), Template()).short_blocks
    for more, is_same in (([], True), (["The rest of it."], False)):
        difference = Difference(content(TEXT, notice, *more), content(TEXT), Template())
        assert difference.may_recur
        difference.excuse_recurring(recurring)
        assert difference.is_none == is_same
