import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.index import lexicon, words
from sitesearch.index.analysis import Field, analyse
from sitesearch.index.attributes import number_key
from tests.support.engines import doc

TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from(" _+#aB1é\u00ad\n東"), max_size=40)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Haus\u00adboot RÉSUMÉ re\u0301sume\u0301", "hausboot resume resume"),
        ("Straße Łódź Ærø ﬁn ＡＢＣ İstanbul", "strasse lodz aero fin abc istanbul"),
        ("C++ C# g++, c++11 a+b page#top", "c++ c# g++ c++ 11 a b page top"),
        ("Acme™ x² l’été", "acme x2 l ete"),
        ("новый ёж", "новый еж"),
        ("図書館でPDF", "図書 書館 館で pdf"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
    ],
)
def test_text_is_folded_and_split(text, expected):
    assert words.split(text) == expected.split()


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("get_user_name", "get user name"),
        ("parseHTTPHeader", "parse http header"),
        ("__init__", "init"),
        ("sha256", "sha 256"),
        ("URLs", ""),
        ("Émile", ""),
        ("Haus\u00adboot", ""),
    ],
)
def test_identifiers_have_parts(word, expected):
    assert words.parts(word) == expected.split()


@given(TEXT)
def test_every_word_of_a_text_is_indexed_as_a_query_would_spell_it(text):
    fields = analyse(doc("/", body=text))
    assert set(words.split(text)) <= set(fields[Field.WORDS].split())
    assert set(map(words.stemmer("english"), words.split(text))) <= set(fields[Field.TEXT].split())


@given(TEXT)
def test_folding_keeps_the_lines(text):
    assert words.fold(text).count("\n") == text.count("\n")


@given(st.floats(allow_nan=False), st.floats(allow_nan=False))
def test_keys_sort_as_their_numbers(a, b):
    assert (number_key(a) < number_key(b)) == (a < b)


def test_the_lexicon_stays_bounded_and_loses_nothing(monkeypatch):
    monkeypatch.setattr(lexicon, "_MEMORY", 10_000)
    for page in range(20):
        names = [f"name_{page}_{n}" for n in range(100)]
        assert set(names) < set(analyse(doc("/", body=" ".join(names)))[Field.WORDS].split())
    assert len(lexicon.lexicon_for("english")) < 200
