"""The choice of a snippet and its section, and the highlighting in it."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.index import tokenizer
from sitesearch.model.collection import Tuning
from sitesearch.model.document import Section
from sitesearch.search.match_finder import SNIPPET_LENGTH
from sitesearch.search.snippets import Highlighter
from tests.support.engines import doc, indexed_corpus

PADDING = "River stone garden window market bridge winter candle forest letter. " * 8


def snippet_for(q, document):
    return Highlighter(
        dict.fromkeys(tokenizer.tokenize(q), 1.0), "", document.language
    ).snippet_for(document)[:2]


def manual(*parts, opening="Manual\n"):
    body, sections = opening, [Section("Manual", "top", 0)]
    for title, anchor, text in parts:
        sections.append(Section(title, anchor, len(body)))
        body += f"{title}\n{text}\n"
    return doc("/", "Manual", body, sections=tuple(sections))


@pytest.mark.parametrize(
    ("q", "body", "snippet"),
    [
        ("policy", "Our policies, and police.", "Our <mark>policies</mark>, and police."),
        ("resume", "Un RÉSUMÉ.", "Un <mark>RÉSUMÉ</mark>."),
        ("hausboot", "Ein Haus\u00adboot", "Ein <mark>Haus\u00adboot</mark>"),
        ("user", "get_user getUser", "get_<mark>user</mark> get<mark>User</mark>"),
        ("図書館", "都の図書館は", "都の<mark>図書館</mark>は"),
        ("amp", "a & <b>amp</b>", "a &amp; &lt;b&gt;<mark>amp</mark>&lt;/b&gt;"),
        ("one", "One\nTwo.\nThree", "<mark>One</mark> · Two. Three"),
    ],
)
def test_matches_are_marked_and_all_else_is_escaped(q, body, snippet):
    assert snippet_for(q, doc("/", body=body))[0] == snippet


@pytest.mark.parametrize(
    ("q", "text", "marked"),
    [("c", "Write C.", "<mark>C</mark>"), ("user", "Call getUser.", "get<mark>User</mark>")],
)
def test_a_short_word_or_a_part_of_an_identifier_is_found_far_down(q, text, marked):
    assert marked in snippet_for(q, doc("/", body=PADDING * 3 + text))[0]


def test_the_passage_with_most_of_the_words_decides_the_section():
    page = manual(("One", "1", f"walrus {PADDING}"), ("Two", "2", f"{PADDING} A walrus has tusks."))
    snippet, section = snippet_for("walrus tusk", page)
    assert snippet == "A <mark>walrus</mark> has <mark>tusks</mark>." and section.anchor == "2"


def test_a_heading_beats_its_entry_in_the_table_of_contents():
    page = manual(("Upgrade", "up", PADDING), opening=f"Manual\nUpgrade\n{PADDING}\n")
    assert snippet_for("upgrading", page)[1].anchor == "up"


def test_a_heading_without_an_anchor_links_to_the_one_before_but_not_to_the_top():
    page = manual(("Zero", "", "seal"), ("One", "1", PADDING), ("Two", "", "walrus"))
    assert snippet_for("walrus", page)[1].anchor == "1"
    assert snippet_for("seal", page)[1] is None


@pytest.mark.parametrize("before", ["Straße ﬁn " * 300, "Haus\u00adboot e\u0301 " * 300])
def test_the_offset_is_found_where_folding_changes_the_length(before):
    page = manual(("One", "1", before), ("Two", "2", f"{before} żółć {before}"))
    snippet, section = snippet_for("zolc", page)
    assert "<mark>żółć</mark>" in snippet and section.anchor == "2"


def test_without_a_match_in_the_text_the_description_or_the_opening_is_shown():
    page = doc("/", "Walrus", "Walrus\nIt has tusks.")
    assert snippet_for("walrus", page)[0] == snippet_for("seal", page)[0] == "It has tusks."
    assert (
        snippet_for("seal", doc("/", body="Text.", description="A seal."))[0]
        == "A <mark>seal</mark>."
    )


def test_a_page_that_is_asked_for_by_its_title_is_linked_to_as_a_whole():
    page = manual(("One", "1", f"{PADDING} Read this manual."), ("Manual pages", "2", PADDING))
    snippet, section = snippet_for("manual", page)
    assert snippet.startswith("Read this <mark>manual</mark>.") and section is None


TEXT = st.text(st.sampled_from("ab <>&\"'\n._É\u00adß図書™"), max_size=400)


@given(TEXT, TEXT)
def test_a_snippet_is_short_and_its_only_markup_is_mark(q, body):
    snippet, _ = snippet_for(q[:10], doc("/", body=body))
    text = re.sub("<mark>([^<>]+)</mark>", r"\1", snippet)
    assert not set(text) & set("<>\"'")
    shown = "".join(html.unescape(text).replace("·", "").replace("…", "").split())
    assert shown in "".join(body.split()) and len(shown) <= SNIPPET_LENGTH


def test_a_title_need_not_have_a_synonym_too_to_lead_to_the_whole_page(request, tmp_path_factory):
    body = f"{PADDING}\nClouds\nStatic files go in staticfiles, like other assets."
    sections = (Section("Clouds", "clouds", len(PADDING) + 1),)
    titles = "Static files", "Assets", "Static analysis"
    pages = [doc(f"/{n}", title, body, sections=sections) for n, title in enumerate(titles)]
    tuning = Tuning(synonyms=(("static files", "assets"),))
    with indexed_corpus(request, tmp_path_factory, pages, "embedded") as corpus:
        hits = corpus.search("static files", tuning).hits
    headings = {hit.title: hit.heading for hit in hits}
    assert headings == {"Static files": "", "Assets": "", "Static analysis": "Clouds"}


def test_a_heading_that_repeats_the_title_is_no_section():
    sections = Section("Site", "site", 0), Section("Manual", "top", 5)
    page = doc("/", "Manual", "Site\nManual\nA walrus.", sections=sections)
    assert snippet_for("walrus", page)[1] is None
