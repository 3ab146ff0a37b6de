"""Folding, tokenizing and stemming text, and encoding numbers for sorting."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.index import stem_cache, stemming, tokenizer
from sitesearch.index.analysis import Field, analyse
from sitesearch.index.doc_values import sortable_number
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
        ("สมุด ยา", "สมุ มุด ยา"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
    ],
)
def test_text_is_folded_and_tokenized(text, expected):
    assert tokenizer.tokenize(text) == expected.split()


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
    assert tokenizer.identifier_parts(word) == expected.split()


@given(TEXT)
def test_every_word_of_a_text_is_indexed_as_a_query_would_spell_it(text):
    fields = analyse(doc("/", body=text))
    assert set(tokenizer.tokenize(text)) <= set(fields[Field.WORDS].split())
    assert set(map(stemming.stemmer("english"), tokenizer.tokenize(text))) <= set(
        fields[Field.TEXT].split()
    )


@given(TEXT)
def test_folding_keeps_the_lines(text):
    assert tokenizer.fold(text).count("\n") == text.count("\n")


@given(st.floats(allow_nan=False), st.floats(allow_nan=False))
def test_sortable_numbers_keep_the_numeric_order(a, b):
    assert (sortable_number(a) < sortable_number(b)) == (a < b)


def test_the_stem_cache_stays_bounded_and_loses_no_word(monkeypatch):
    monkeypatch.setattr(stem_cache, "_MAX_CACHE_BYTES", 10_000)
    for page in range(20):
        names = [f"name_{page}_{n}" for n in range(100)]
        assert set(names) < set(analyse(doc("/", body=" ".join(names)))[Field.WORDS].split())
    assert len(stem_cache.stem_cache_for("english")) < 200
