"""Part numbers, abbreviations, versions and other words with punctuation inside."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.index import punctuation
from sitesearch.index.analysis import Field, analyse
from tests.support.engines import ENGINES, doc, indexed_corpus, paths

PAGES = [
    doc("/valve", "Valve", "Order QRT.0412-35 or AB/77-C today."),
    doc("/seal", "Seal", "Order QRT.0412-53 now, 35 to a box."),
    doc("/headset", "Headset", "The ZK\u20112000XR4 folds flat. The MX 500 B2 does not."),
    doc("/cable", "Cable", "Part HX900T2, 1.5mm thick, 4-5mm wide"),
    doc("/guide", "Field guide", f"{'A book about birds. ' * 20}ISBN 978-1-23456-789-7."),
    doc("/atlas", "Atlas", "ISBN 9780306406157"),
    doc("/wifi", "Wi-Fi", "How to join the Wi-Fi on campus"),
    doc("/forum", "Forum", "Someone asked about wifi, and about a PhD in the USA"),
    doc("/printer", "Printer", "It is Wi-Fi-enabled, and speaks TCP/IP"),
    doc("/study", "Study", "Ph.D. students from the U.S.A. do R&D."),
    doc(
        "/contact",
        "Contact",
        "Send an email, or call (020) 7946 0958 in the EU² about ＧＸ－７０ ５．８",
    ),
    doc("/pets", "Travel", "Take the car, pet and all"),
    doc("/notes", "Safety", "Old roofs hold asbestos¹ and lead²³ on 40 m²."),
    *(
        doc(f"/{version}", f"Release {version}", f"Changes in {version}.")
        for version in ("3.1", "3.10", "1.3", "3.1.10", "2.3.1", "v6.2.4")
    ),
]
# Queries with the pages that they find in order, and the marks in the first one's snippet.
FOUND = {
    "qrt.0412-35": ("/valve", "QRT.0412-35"),
    "qrt041235": ("/valve", "QRT.0412-35"),
    "QRT-0412-35": ("/valve", "QRT.0412-35"),
    "ab77c": ("/valve", "AB/77-C"),
    "zk2000xr4": ("/headset", "ZK\u20112000XR4"),
    "zk-2000-xr4": ("/headset", "ZK\u20112000XR4"),
    "HX-900-T2": ("/cable", "HX900T2"),
    "hx 900 t2": ("/cable", "HX900T2"),
    "15mm": ("", ""),
    "45mm": ("", ""),
    "9781234567897": ("/guide", "978-1-23456-789-7"),
    "978-1234567897": ("/guide", "978-1-23456-789-7"),
    "978-0-306-40615-7": ("/atlas", "9780306406157"),
    "978 0 306 40615 7": ("/atlas", "9780306406157"),
    "wifi": ("/wifi /forum /printer", "Wi-Fi"),
    "Wi-Fi": ("/wifi /printer /forum", "Wi-Fi"),
    "campus -wifi": ("", ""),
    "asked -wi-fi": ("", ""),
    '"Wi-Fi"': ("/wifi /printer", "Wi Fi"),
    "e-mails": ("/contact", "email"),
    "02079460958": ("/contact", "020 7946 0958"),
    "02079460959": ("", ""),
    "eu": ("/contact", "EU"),
    "gx70 5.8": ("/contact", "ＧＸ－７０ ５．８"),
    "tcpip": ("/printer", "TCP/IP"),
    "phd -asked": ("/study", "Ph.D"),
    "usa -asked": ("/study", "U.S.A"),
    "Ph.D. U.S.A. -students": ("/forum", "PhD USA"),
    '"carpet"': ("", ""),
    "asbestos": ("/notes", "asbestos¹"),
    '"asbestos and lead on 40 m2"': ("/notes", "asbestos¹ and lead²³ on 40 m²"),
    "3.1": ("/3.1 /3.1.10", "3.1"),
    "v3.1": ("/3.1 /3.1.10", "3.1"),
    '"3.1"': ("/3.1 /3.1.10", "3.1"),
    "3.10": ("/3.10", "3.10"),
    "1.3": ("/1.3", "1.3"),
    "1.10": ("", ""),
    "6.2": ("/v6.2.4", "6.2.4"),
    "310": ("", ""),
}


@pytest.fixture(scope="module", params=ENGINES)
def corpus(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, PAGES) as filled:
        yield filled


def test_a_query_finds_just_its_pages_and_marks_its_words(corpus):
    def marks(answer):
        snippet = answer.hits[0].snippet if answer.hits else ""
        return " ".join(re.findall("<mark>(.*?)</mark>", snippet))

    answers = {q: corpus.search(q) for q in FOUND}
    assert {q: (" ".join(paths(a)), marks(a)) for q, a in answers.items()} == FOUND
    assert [q for q, answer in answers.items() if answer.corrected or answer.partial] == []


def test_a_code_that_pages_write_with_spaces_is_found_without_them(corpus):
    assert corpus.paths("mx500b2") == ["/headset"]


def test_the_pieces_of_a_code_match_only_if_no_page_has_it(corpus):
    assert set(corpus.paths("QRT.0412")) == {"/valve", "/seal"}
    answer = corpus.search("QRT.0412-99")
    assert answer.partial and set(paths(answer)) == {"/valve", "/seal"}


def test_a_version_counts_whole_in_a_longer_query(corpus):
    assert corpus.paths("release 3.1")[:2] == ["/3.1", "/3.1.10"]
    assert corpus.paths("changes 6.2.4")[0] == "/v6.2.4"


def test_suggestions_complete_a_punctuated_word(corpus):
    expected = {
        "zk2000": {"/headset"},
        "978123": {"/guide"},
        "978-0-30": {"/atlas"},
        "wi-f": {"/wifi", "/forum", "/printer"},
        "3.1": {"/3.1", "/3.10", "/3.1.10"},
    }
    assert {q: set(paths(corpus.suggest(q))) for q in expected} == expected
    assert paths(corpus.suggest("3.1"))[0] == "/3.1"


@given(st.lists(st.sampled_from([*"-./&'’– ,_é", "a", "Wi", "long", "7", "12345"])).map("".join))
def test_the_index_has_every_whole_word_that_a_query_or_a_highlight_would_find(text):
    spans = [*punctuation.joined_words(text), *punctuation.versions(text)]
    assert {span.word for span in spans} <= set(analyse(doc("/", body=text))[Field.WORDS].split())
