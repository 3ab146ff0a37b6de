"""From the values that a pipeline has edited back to a page."""

from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.compose import compose, words_of
from sitesearch.extract.editing import editable_values, with_edits, without_removed_text
from sitesearch.model.page import Block, Link, Page, Template

WORDS = st.sampled_from(["alpha", "beta", "gamma", "delta", "Secret"])
LINES = st.lists(WORDS, min_size=1, max_size=4).map(" ".join)
BLOCKS = st.builds(
    lambda text, level: Block(text, level, text.lower().replace(" ", "-") * bool(level), (text,)),
    LINES,
    st.integers(0, 2),
)
PAGES = st.builds(
    lambda blocks: Page(url="https://example.com/", title="T", blocks=tuple(blocks)),
    st.lists(BLOCKS, max_size=12),
)


def edited(page, **changes):
    return with_edits(page, editable_values(page) | changes)


def document_of(page, template=None, link_texts=()):
    return compose(page, template or Template(), site="", crawled_at="", link_texts=link_texts)


@given(PAGES)
def test_a_page_that_was_only_read_is_the_same_page(page):
    assert edited(page) is page


@given(PAGES, st.lists(LINES, max_size=12))
def test_the_body_is_indexed_as_it_was_set(page, lines):
    assert document_of(edited(page, body="\n\n".join(lines))).body == "\n".join(lines)


@given(PAGES, st.lists(LINES, max_size=3))
def test_a_word_that_leaves_the_body_leaves_the_whole_document(page, link_texts):
    body = editable_values(page)["body"]
    new = edited(page, body=body.replace("Secret", ""))
    links = without_removed_text([Link("https://example.com/a", t) for t in link_texts], page, new)
    if "Secret" in body:
        assert "secret" not in words_of(repr((document_of(new, link_texts=link_texts), links)))


def test_changed_and_moved_lines_keep_their_headings():
    blocks = Block("Intro", 1, "intro"), Block("One two"), Block("Old name", 2, "n"), Block("End")
    page = Page(url="https://example.com/", blocks=blocks)
    document = document_of(edited(page, body="Added\nIntro\nNew name\nEnd"))
    assert [(section.title, section.anchor) for section in document.sections] == [
        ("Intro", "intro"),
        ("New name", "n"),
    ]


def test_the_template_takes_neither_a_set_title_nor_added_text():
    page = Page(url="https://example.com/", title="Tea", blocks=(Block("Green"),))
    template = Template(blocks=("On every page",), title_parts=("Shop",))
    document = document_of(edited(page, title="Tea | Shop", body="Green\nOn every page"), template)
    assert (document.title, document.body) == ("Tea | Shop", "Green\nOn every page")


def test_a_value_that_cannot_be_used_is_reported():
    page = edited(Page(url="https://example.com/"), published_at="soon", fields={"a": {"b": 1}})
    assert (page.published_at, page.fields, len(page.problems)) == ("", {}, 2)
