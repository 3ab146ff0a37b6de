"""Words that the visitor and the page write in different ways."""

import pytest

from sitesearch.model.collection import Tuning
from tests.support.engines import ENGINES, doc, indexed_corpus, paths

PAGES = [
    doc("/apart", "Contact", "Send O'Brien an e-mail about Wi-Fi, T-shirts or Node.js: a part"),
    doc("/joined", "Account", "The website login is online, apart from the checkout"),
    doc("/dotnet", "Platforms", "It runs on .NET and on many other things besides"),
    doc("/net", "Net", "A net for fish"),
    doc("/v", "Changes", "Shipped v2.10.4 on Monday"),
    doc("/plain", "News", "Shipped 1.2.3 on Friday"),
    doc("/numbers", "Counts", "4 or 10 or 2 or 3 or 1"),
    doc("/setup", "Setup", "All about configuration"),
    doc("/us", "Paint", "Our color catalog is organized by the U.S.A. center"),
    doc("/radio", "Wireless", "It is not able to roam"),
    doc("/virus", "Health", "About COVID-19 and the W-2 form: write to us"),
    doc("/fr", "Ferme", "Les chevaux", language="fr"),
]


@pytest.fixture(scope="module", params=ENGINES)
def corpus(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, PAGES) as filled:
        yield filled


@pytest.mark.parametrize("q", ["obrien", "email", "wifi", "tshirt", "nodejs"])
def test_a_word_typed_whole_finds_its_parts(corpus, q):
    (hit,) = corpus.search(q).hits
    assert hit.url.endswith("/apart") and hit.snippet.count("<mark>") == 1


@pytest.mark.parametrize("q", ["web site", "log in", "on-line", "check out"])
def test_a_word_typed_in_parts_is_found_whole(corpus, q):
    answer = corpus.search(q)
    assert (paths(answer), answer.corrected, answer.partial) == (["/joined"], None, False)
    assert "<mark>" in answer.hits[0].snippet


def test_an_article_or_a_quoted_word_is_not_joined_to_the_next(corpus):
    assert corpus.paths("a part") == ["/apart"]
    assert corpus.paths('"web site"') == []


@pytest.mark.parametrize("q", ["colour", "catalogue", "organised", "centre", "usa"])
def test_british_spelling_and_an_abbreviation_are_found_with_no_correction(corpus, q):
    answer = corpus.search(q)
    assert (paths(answer), answer.corrected, answer.partial) == (["/us"], None, False)


def test_a_real_word_is_not_split_after_a_stop_word(corpus):
    assert corpus.paths("notable") == []


@pytest.mark.parametrize("member", ["wifi", "Wi-Fi", "wi fi"])
@pytest.mark.parametrize("q", ["wifi", "WI-FI", "wi fi", "wireless"])
def test_synonyms_match_however_the_word_is_punctuated(corpus, member, q):
    tuning = Tuning(synonyms=((member, "wireless"),))
    assert set(corpus.paths(q, tuning)) == {"/apart", "/radio"}


@pytest.mark.parametrize(
    ("member", "expected"),
    [("covid19", ["/virus"]), ("w2", ["/virus"]), ("tshirt", ["/apart"]), ("U.S.", ["/us"])],
)
def test_a_synonym_finds_the_sites_way_of_writing_it(corpus, member, expected):
    tuning = Tuning(synonyms=((member, "xylophone"),))
    assert corpus.paths("xylophone", tuning) == corpus.paths(member, tuning) == expected


def test_a_synonym_in_parts_finds_the_word_written_whole(corpus):
    assert corpus.paths("portal", Tuning(synonyms=(("portal", "web-site"),))) == ["/joined"]


def test_a_leading_dot_counts(corpus):
    assert corpus.paths(".NET") == ["/dotnet", "/net"]
    assert corpus.paths("net") == ["/net", "/dotnet"]


def test_a_version_is_found_with_or_without_its_v(corpus):
    assert corpus.paths("2.10.4")[0] == "/v"
    assert corpus.paths("v1.2.3") == ["/plain"]


def test_a_last_word_that_no_page_has_may_be_the_start_of_one(corpus):
    answer = corpus.search("config")
    assert answer.hits[0].snippet == "All about <mark>configuration</mark>"
    assert answer.prefix and not answer.partial
    assert corpus.paths('"config"') == corpus.paths("con") == []


def test_a_form_whose_ending_differs_is_marked(corpus):
    assert corpus.search("cheval").hits[0].snippet == "Les <mark>chevaux</mark>"


def test_a_large_site_still_ranks_by_its_stop_words_and_initials(request, tmp_path_factory):
    pages = [doc(f"/{n}", f"Item {n}", "who sings in the band") for n in range(2100)]
    pages += [doc("/who", "The Band", "who"), doc("/tour", "Band tour")]
    with indexed_corpus(request, tmp_path_factory, pages, "embedded") as large:
        assert large.paths("the band")[0] == "/who"
        assert paths(large.suggest("band t"))[0] in ("/tour", "/who")
        assert paths(large.suggest("band to")) == ["/tour"]


def test_a_title_with_the_word_itself_beats_one_that_shares_its_stem(request, tmp_path_factory):
    pages = [
        doc("/park", "Car park", "The park has no parking"),
        doc("/permits", "Parking permits", "Parking needs one of these"),
        doc("/other", "Library"),
    ]
    with indexed_corpus(request, tmp_path_factory, pages, "embedded") as small:
        assert small.paths("parking") == ["/permits", "/park"]
