"""Which pages a query finds."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitesearch.model.collection import Tuning
from tests.support.engines import ENGINES, doc, indexed_corpus, paths

PAGES = [
    doc("/en", "Notes", "Haus\u00adboot résumé fast-hash2 policies get_user_name parseHttpHeader"),
    doc("/cpp", "Systems", "We write C++ here."),
    doc("/cs", "Desktop", "We write C# here."),
    doc("/c", "Kernels", "We write C here."),
    doc("/sv", "Fordon", "Alla bilarna står parkerade.", language="sv"),
    doc("/de", "Wohnen", "Die Häuser an der Straße", language="de-AT"),
    doc("/fr", "Écuries", "Les chevaux sont arrivées", language="fr"),
    doc("/es", "Música", "Las canciones", language="es"),
    doc("/pt", "Avisos", "Mais informações", language="pt"),
    doc("/ru", "Полка", "Новые книги", language="ru"),
    doc("/ja", "案内", "東京都の図書館は月曜日に休館します。", language="ja"),
    doc("/zh", "指南", "我们的猫喜欢搜索引擎", language="zh"),
    doc("/ko", "안내", "도서관은 월요일에 쉽니다", language="ko"),
    doc("/th", "ห้องสมุด", "ห้องสมุดปิดทำการทุกวันจันทร์ และมียาสามัญ", language="th"),
    doc("/mount", "Telescope mount", "the telescope tripod"),
    doc("/lens", "Telescope lens", "the telescope tripod eyepiece, or a trigger"),
    doc("/walk", "Night walk", "the eyepiece of a telescope on a tripod, and a comet"),
    doc("/rare", "Typesetting", "telescape trig managed", headings=("Alpha", "Omega")),
    doc("/field", "Product", fields={"maker": "Zeiss"}, link_texts=("binoculars",)),
    doc("/part", "Hinge", fields={"sku": "004711", "ean": 4006381333931, "stock": 37}),
    doc("/stone", "Garden", "granite stone"),
    doc("/store", "Shop", "online store"),
    doc("/store2", "Outlet", "factory store"),
]


@pytest.fixture(scope="module", params=ENGINES)
def corpus(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, PAGES) as filled:
        yield filled


def test_words_match_as_people_type_them(corpus):
    expected = {
        "hausboot": "/en", "RESUME": "/en", "hash2": "/en", "policy": "/en", "user name": "/en",
        "GET_USER_NAME": "/en", "parsehttpheader": "/en", "http header": "/en", "c++": "/cpp",
        "C#": "/cs", "c": "/c", "bil": "/sv", "haus": "/de", "strasse": "/de", "cheval": "/fr",
        "arriver": "/fr", "ecurie": "/fr", "canción": "/es", "cancion": "/es", "informacao": "/pt",
        "книга": "/ru", "図書館": "/ja", "搜索": "/zh", "猫": "/zh", "도서관": "/ko",
        "วันจันทร์": "/th", "ยา": "/th", "zeiss": "/field", "binoculars": "/field",
    }  # fmt: skip
    answers = {q: corpus.search(q) for q in expected}
    assert {q: paths(answer) for q, answer in answers.items()} == {
        q: [p] for q, p in expected.items()
    }
    assert not any(answer.corrected or answer.partial for answer in answers.values())


def test_phrases_and_exclusions(corpus):
    assert corpus.paths('"tripod eyepiece"') == corpus.paths("“tripod eyepiece”") == ["/lens"]
    assert corpus.paths("telescope -comet -eyepiece") == ["/mount"]
    assert set(corpus.paths('telescope -"tripod eyepiece"')) == {"/mount", "/walk"}
    assert corpus.search("-telescope").total == len(PAGES) - 3
    assert corpus.paths('"eyepiece tripod"') == corpus.paths('"alpha omega"') == []
    assert corpus.paths("fast-hash2") == ["/en"]
    assert set(corpus.paths('"eyepiece tripod')[:2]) == {"/lens", "/walk"}


def test_the_stop_words_of_a_question_are_not_required(corpus):
    answer = corpus.search("how do I mount the telescope")
    assert (paths(answer)[0], answer.partial, answer.corrected) == ("/mount", False, None)
    assert answer.hits[0].snippet == "the <mark>telescope</mark> tripod"


def test_without_a_page_that_has_all_words_the_best_partial_matches_come(corpus):
    answer = corpus.search("comet tripod xylophone")
    assert answer.partial and paths(answer)[0] == "/walk" and answer.total == 3
    assert corpus.paths("the xylophone") == []
    assert corpus.paths('"tripod eyepiece" xylophone') == ["/lens"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("policise", "policies"),
        ("manged", "managed"),  # a rare inflection, a letter short of a common word
        ("stole", None),  # a real word
        ("comer", None),  # too rare for the list of common words
        ("Waren", None),  # German, which the collection has
        ("Häuten", None),
        ("doesn't comet", None),
        ("Night tripdo -comet", "Night tripod -comet"),
        ("eyepeace", "eyepiece"),
        ("rripod", "tripod"),
        ("книгы", None),  # an inflection, for all that the stemmer knows
        ("triger", "trigger"),  # though its German stem is an English page's word
        ("telescopetripod", "telescope tripod"),
        ("user_name", "user name"),
        ("stoe", "store"),
        ("granite stoe", "granite stone"),
        ("telescape", None),
        ("hash3", None),
        ('"tripdo"', None),
        ("xylophone", None),
    ],
)
def test_typos_are_corrected_and_real_words_are_not(corpus, typed, meant):
    answer = corpus.search(typed)
    assert answer.corrected == meant
    assert paths(answer) == corpus.paths(meant or typed)


def test_suggestions_take_the_last_word_as_a_prefix(corpus):
    assert paths(corpus.suggest("telescope le")) == ["/lens"]
    assert set(paths(corpus.suggest("n"))) == {"/en", "/walk"}
    assert paths(corpus.suggest("get_us")) == paths(corpus.suggest("RÉSU")) == ["/en"]
    assert paths(corpus.suggest("図")) == paths(corpus.suggest("図書館")) == ["/ja"]
    assert paths(corpus.suggest("gr")) == ["/stone"]
    assert paths(corpus.suggest("cmoet tri")) == ["/walk"]
    assert corpus.suggest("tripdo").corrected == "tripod"
    assert corpus.suggest("eye ").total == corpus.suggest("").total == 0
    assert (
        corpus.suggest("night w").hits[0].highlighted_title
        == "<mark>Night</mark> <mark>walk</mark>"
    )


def test_an_empty_query_finds_every_page_and_punctuation_none(corpus):
    assert corpus.search("").total == corpus.search("*").total == len(PAGES)
    assert corpus.search("(((").total == corpus.search("😀").total == 0


def test_a_long_question_in_a_script_without_spaces_is_read_to_its_end(corpus):
    question = "ขอถามหน่อยครับว่าปกติแล้วในแต่ละสัปดาห์นั้นเขากำหนดให้ห้องสมุดปิดทำการวันไหน"
    (hit,) = corpus.search(question).hits
    assert "<mark>ห้องสมุดปิดทำการ" in hit.snippet
    assert "<mark>ห้องสมุด</mark>" in corpus.search("้องสมุด").hits[0].snippet


def test_the_longest_query_stays_within_the_engines_limits(corpus):
    words = sorted({word for page in PAGES for word in page.body.split() if word.isalpha()})
    tuning = Tuning(synonyms=(tuple(words),), boosts={f"/{n}": 2 for n in range(50)})
    for ask in (corpus.search, corpus.suggest):
        assert ask(" ".join(words), tuning).total > 0


PIECES = st.sampled_from([*'"-+*:()[]\\/~^_#|\0\x01\ud800½ﷺ図İ ', "AND", "tripod", "telescop", "é"])


@settings(max_examples=60)
@given(st.lists(PIECES | st.text(max_size=4), max_size=8).map("".join))
def test_no_query_is_an_error(corpus, q):
    for answer in (corpus.search(q), corpus.suggest(q)):
        assert len(answer.hits) == min(answer.total, 10)


def test_a_code_of_digits_in_a_custom_field_is_found_and_an_amount_is_not(corpus):
    assert paths(corpus.search("004711")) == paths(corpus.search("4006381333931")) == ["/part"]
    assert paths(corpus.search("37")) == []
