"""The terms and weights of the word cloud."""

import pytest

from tests.support.engines import ENGINES, doc, indexed_corpus

FOOTER = "Subscribe to our newsletter for weekly updates"


def pages(folder, count, title, text, **more):
    for n in range(count):
        body = f"{text} number{folder}{n}.\n{FOOTER}"
        yield doc(f"/{folder}/{n}", f"{title} {n}", body, dir1=folder, **more)


PAGES = [
    *pages("sky", 6, "Telescopes", "The telescopes of Acme show the solar eclipse, and tripods"),
    *pages("moon", 2, "Craters", "A telescope by Acme, with filters", keywords=("lunar maps",)),
    *pages("soup", 6, "Soups", "Acme cooks the lentils"),
    *pages("de", 3, "Häuser", "Acme und die Häuser oder Gärten", language="de"),
    *pages("bulk", 300, "Invoice", "Acme bills"),
]


@pytest.fixture(scope="module", params=ENGINES)
def corpus(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, PAGES) as filled:
        yield filled


def test_a_querys_cloud_has_readable_words_and_phrases_of_its_pages_alone(corpus):
    terms = corpus.cloud("telescope", limit=30)
    texts = {term.text.lower() for term in terms}
    assert {"solar eclipse", "tripods", "lunar maps"} <= texts
    assert not texts & {"telescope", "telescopes", "lentils", "the", "acme"}
    assert not any("newsletter" in text for text in texts)
    weights = [term.weight for term in terms]
    assert weights == sorted(weights, reverse=True) and weights[0] == 1 and weights[-1] > 0


def test_meta_keywords_count_for_more_than_text(corpus):
    weights = {term.text: term.weight for term in corpus.cloud("telescope", limit=30)}
    assert weights["lunar maps"] > weights["tripods"] > weights["filters"]


def test_a_word_that_only_repeats_a_phrase_comes_last(corpus):
    weights = {term.text: term.weight for term in corpus.cloud("telescope", limit=30)}
    assert weights["eclipse"] < weights["solar eclipse"] / 2


def test_clicking_a_term_narrows_the_search(corpus):
    for term in corpus.cloud("telescope"):
        answer = corpus.search(f"telescope {term.text}")
        assert 0 < answer.total <= 8 and not answer.partial and not answer.corrected


def test_the_cloud_follows_filters_and_each_pages_language(corpus):
    texts = {term.text for term in corpus.cloud(filters=["dir1:de"], limit=30)}
    assert {"Häuser", "Gärten"} <= texts and not texts & {"und", "die", "oder", "lentils"}


def test_a_large_collection_is_sampled_the_same_way_each_time(corpus):
    assert corpus.cloud(limit=3) == corpus.cloud(limit=3) != []


GARDEN = [
    *(doc(f"/rose/{n}", f"Bed {n}", f"See the roses of plot {n}, from Kyoto.") for n in range(11)),
    *(doc(f"/pond/{n}", f"Pond {n}", f"Newts swim under the lilies.\n{FOOTER}") for n in range(5)),
    *(doc(f"/tea/{n}", "Cream Teas", f"Try {n} of our warm cheese scones.") for n in range(3)),
    doc("/visit", "Visit", "Come by bus.", keywords=("parking", "day out", "the")),
]


@pytest.fixture(scope="module", params=ENGINES)
def garden(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, GARDEN) as filled:
        yield filled


def test_what_most_pages_are_about_outweighs_one_pages_keywords(garden):
    weights = {term.text: term.weight for term in garden.cloud(limit=30)}
    assert weights["roses"] > weights["parking"] > weights["bus"]


def test_a_line_that_only_the_results_share_is_no_template(garden):
    assert "lilies" in [term.text for term in garden.cloud("newts")]


def test_terms_are_whole_phrases_with_capitals_for_names_alone(garden):
    texts = [term.text for term in garden.cloud(limit=12)]
    assert {"warm cheese scones", "cream teas", "Kyoto", "day out"} <= set(texts)
    assert not {"warm cheese", "cheese scones", "day", "the"} & set(texts)
