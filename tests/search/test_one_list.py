"""Pages with only some of the words compete with the rest, and totals stay useful."""

import json
import urllib.request

import pytest

from sitesearch.model.collection import Tuning
from sitesearch.model.query import BadRequest
from tests.support.engines import ENGINES, doc, indexed_corpus, paths, use_shards
from tests.support.pages import prose

PAGES = [
    doc("/hours", "Library opening hours", "The library is open until midnight.", dir1="help"),
    doc("/diary", "A week", f"We close with a note on the library. {prose('d', 300)}", dir1="news"),
    doc("/permits", "Parking", "The university sells parking permits.", dir1="help"),
    *(
        doc(f"/{n}", f"Story {n}", f"The university library. {prose(n, 20 + n)}", dir1="news")
        for n in range(40)
    ),
    *(doc(f"/other/{n}", f"Other {n}", prose(-n, 20 + n), dir1="other") for n in range(40)),
]
LANGUAGES = "da de en es fi fr hu it nl no pt ro sv tr pl cs".split()  # noqa: SIM905
INFLECTED = [f"{stem}{end}" for stem in ("nation", "formal", "centr", "organis") for end in
             ("ales", "erne", "ingen", "ando", "ului", "ement", "ami", "leri")]  # fmt: skip


@pytest.fixture(scope="module", params=ENGINES)
def corpus(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, PAGES) as filled:
        yield filled


def test_the_page_about_the_subject_is_listed_beside_one_with_every_word(corpus):
    for ask in (corpus.search, corpus.suggest):
        answer = ask("when does the library close")
        assert set(paths(answer)) == {"/hours", "/diary"} and not answer.partial


def test_one_common_word_does_not_list_a_page(corpus):
    assert corpus.paths("university parking") == ["/permits"]
    assert corpus.paths("story parking") == ["/permits"]  # nor does one that many titles have
    assert corpus.paths("university xylophone") == []
    assert corpus.search("university").total == 41


@pytest.mark.parametrize("q", ["library close", "river stone midnight", "lantern kettle parking"])
def test_a_facets_count_is_what_choosing_it_gives(corpus, q):
    answer = corpus.search(q, facets=["dir1"])
    counts = answer.facets["dir1"]
    assert sum(counts.values()) == answer.total
    assert {name: corpus.search(q, filters=[f"dir1:{name}"]).total for name in counts} == counts


def test_a_sort_keeps_to_the_pages_with_every_word_if_there_are_any(corpus):
    assert corpus.paths("library close", sort="title") == ["/diary"]
    assert corpus.paths("midnight permits", sort="title") == ["/hours", "/permits"]


def test_filters_that_leave_none_of_the_best_matches_get_their_own(corpus):
    q = "parking permits sells river stone"
    assert "other" not in corpus.search(q, facets=["dir1"]).facets["dir1"]
    answer = corpus.search(q, filters=["dir1:other"])
    assert answer.partial and {hit.dir1 for hit in answer.hits} == {"other"}


def test_pages_of_any_size_add_up_to_the_same_list(corpus):
    whole = corpus.paths("river stone garden", limit=100)
    paged = [p for n in range(1, 15) for p in corpus.paths("river stone garden", limit=7, page=n)]
    assert paged == whole and len(whole) > 20


def test_the_number_of_shards_changes_no_answer(request, tmp_path_factory, monkeypatch):
    def answers():
        with indexed_corpus(request, tmp_path_factory, PAGES, "server") as corpus:
            with urllib.request.urlopen(f"{corpus.index.location}/_count") as reply:
                shards = json.load(reply)["_shards"]["total"]
            queries = ("library close", "libary", "university", PAGES[9].body, "midnigth hours")
            found = [corpus.search(q, limit=20) for q in queries]
            scores = [hit.score for answer in found for hit in answer.hits]
            return shards, [(a.total, a.corrected, paths(a)) for a in found], scores

    _, expected, scores = answers()
    use_shards(monkeypatch, 5)
    assert answers() == (5, expected, pytest.approx(scores, rel=1e-3))


@pytest.mark.parametrize("engine", ENGINES)
def test_many_languages_synonyms_and_filters_stay_within_the_clause_limit(
    request, tmp_path_factory, engine
):
    text = " ".join(INFLECTED)
    pages = [doc(f"/{code}", text, text, language=code, fields={"n": 1}) for code in LANGUAGES]
    tuning = Tuning(
        synonyms=(tuple(INFLECTED),),
        pins={text: tuple(page.url for page in pages)},
        boosts={f"/{n}": 2 for n in range(50)},
        weights={f"fields.f{n}": 2 for n in range(10)},
        recency_days=3650,
    )
    filters = [f"n:0..{n + 1}" for n in range(50)]
    with indexed_corpus(request, tmp_path_factory, pages, engine) as corpus:
        for ask in (corpus.search, corpus.suggest):
            for q in (text, " ".join(INFLECTED[:6]), text[:-2]):
                assert len(ask(q, tuning).hits) == 10
            assert ask(" ".join(INFLECTED[:6]), tuning, filters=filters).total == len(pages)
        try:
            assert corpus.suggest(text, tuning, filters=filters).total == len(pages)
        except BadRequest as error:
            assert "fewer words" in str(error)
