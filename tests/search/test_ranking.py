"""The order of results, and the owner's say in it."""

import pytest

from sitesearch.model.collection import Tuning
from tests.support.engines import ENGINES, SITE, doc, library_of, paths

FILLER = "river stone garden window market bridge winter candle forest letter " * 4
PAGES = [
    doc("/billing", "Billing", f"How to pay. {FILLER}"),
    doc("/notes", "Billing export notes", f"Billing export notes\nColumns. {FILLER}"),
    doc("/faq", "Questions", "billing and " * 30),
    doc("/kayak", "Kayak rental", f"Kayak rental\n{FILLER}"),
    doc("/tagged", "Boats", FILLER, keywords=("kayak", "canoe")),
    doc("/described", "Lakes", FILLER, description="Where to take your kayak"),
    doc("/mention", "Holidays", "We hired a kayak, and the kayak sank."),
    doc("/apart", "Towns", f"a new bridge in old york {FILLER}"),
    doc("/together", "Cities", f"an old bridge in new york {FILLER}"),
    doc("/nyc", "Subway", f"the nyc subway {FILLER}"),
    doc(
        "/defines", "Functions", f"{FILLER}\nfrobnicate(text)\nTurns the text inside out, and more."
    ),
    doc("/uses", "Tips", "Call frobnicate twice."),
    doc("/cited", "Accounts", f"password {FILLER}", link_texts=("Reset password",)),
    doc("/uncited", "Blog", f"how we reset password number one {FILLER}"),
    doc("/shop/sofa", "Sofa", FILLER),
    doc("/shop/sale/sofa", "Sofa", f"{FILLER} cheap"),
    doc("/blog/couch", "Couches", FILLER),
    doc("/table", "Table", FILLER),
    doc("/keys", "Shortcuts", f"Press tab\n{FILLER}"),
]


@pytest.fixture(scope="module", params=ENGINES)
def library(request, tmp_path_factory):
    with library_of(request, tmp_path_factory, PAGES) as filled:
        yield filled


def test_an_exact_title_beats_a_longer_one_and_repetition(library):
    assert library.paths("billing") == ["/billing", "/notes", "/faq"]


def test_titles_keywords_and_descriptions_beat_body_text(library):
    found = library.paths("kayak")
    assert found[2:] == ["/described", "/mention"] and set(found[:2]) == {"/kayak", "/tagged"}


def test_a_phrase_a_definition_and_a_links_text_each_win(library):
    assert library.paths("new york") == ["/together", "/apart"]
    assert library.paths("frobnicate") == ["/defines", "/uses"]
    assert library.paths("reset password") == ["/cited", "/uncited"]


def test_a_rare_word_does_not_outrank_the_title_that_it_begins(library):
    assert paths(library.suggest("tab")) == ["/table", "/keys"]


def test_synonyms_work_both_ways_in_any_inflection(library):
    tuning = Tuning(synonyms=(("sofa", "couch", "sofo"), ("NYC", "new york")))
    assert library.paths("sofas", tuning)[2] == library.paths("couch", tuning)[0] == "/blog/couch"
    assert library.search("sofo", tuning).corrected is None
    assert library.search("sofo", tuning).total == 3
    assert set(library.paths("nyc", tuning)) == {"/nyc", "/together"}
    assert paths(library.suggest("new york sub", tuning)) == ["/nyc"]
    assert library.paths("new york subway", tuning) == ["/nyc"]
    assert library.search("sofa", tuning).hits[2].highlighted_title == "<mark>Couches</mark>"


def test_pins_come_first_in_order_once_and_within_the_filters(library):
    pinned = (f"{SITE}/cited#top", f"{SITE}/gone", f"{SITE}/faq")
    tuning = Tuning(pins={"Billing": pinned, "billng": pinned[:1]}, boosts={"/billing": 100})
    answer = library.search(" BILLING", tuning)
    assert paths(answer) == ["/cited", "/faq", "/billing", "/notes"] and answer.total == 4
    assert [hit.pinned for hit in answer.hits] == [True, True, False, False]
    assert library.paths("billing", tuning, limit=3, page=2) == ["/notes"]
    assert library.paths("billing", tuning, filters=["title:Questions"]) == ["/faq"]
    assert library.paths("biling", tuning) == paths(answer)
    assert library.paths("billng", tuning) == ["/cited"]
    assert library.paths("billing export", tuning) == ["/notes"]


def test_the_longest_boosted_prefix_multiplies_the_score(library):
    def scores(boosts):
        return {h.url: h.score for h in library.search("sofa", Tuning(boosts=boosts)).hits}

    plain, boosted = scores({}), scores({"/sh": 0.5, "/shop/sale/": 3})
    assert list(boosted) == [f"{SITE}/shop/sale/sofa", f"{SITE}/shop/sofa"]
    assert [boosted[url] / plain[url] for url in boosted] == pytest.approx([3, 0.5], rel=1e-3)


def test_both_engines_give_the_same_scores(request, tmp_path_factory):
    def scores(engine):
        with library_of(request, tmp_path_factory, PAGES, engine) as library:
            queries = (
                "billing",
                "kayak",
                "new york",
                "old bridge york",
                "password xylophone",
                "bil",
            )
            return {
                (ask.__name__, q, hit.url): hit.score
                for ask in (library.search, library.suggest)
                for q in queries
                for hit in ask(q).hits
            }

    assert scores("server") == pytest.approx(scores("embedded"), rel=0.01)
