"""Filtering a site's pages by a part of their address."""

import unicodedata
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from sitesearch.explain.page_list import address_filter, list_pages
from sitesearch.model.address import normalise
from tests.support.stored_pages import store

FORMS = st.sampled_from(["NFC", "NFD"])


@given(
    st.text("aZéÉñßøЖйёΩά東がパ한글عربי", min_size=1),
    FORMS,
    FORMS,
    st.sampled_from([str, str.upper, quote]),
)
def test_a_word_finds_its_page_in_any_form(word, stored_form, typed_form, spell):
    url = normalise(f"https://example.com/x/{unicodedata.normalize(stored_form, word)}")
    assert address_filter(spell(unicodedata.normalize(typed_form, word)))(url)


def test_the_total_counts_the_matches_and_signs_are_no_wildcards(catalog):
    urls = [f"https://example.com/{path}" for path in ("a_b", "a-b", "a_b/2", "100%25")]
    site = store(catalog, "https://example.com/", urls)
    with catalog.read() as connection:
        found = list_pages(connection, site.id, containing="A_B", offset=1)
        assert (found.total, [page.url for page in found.pages]) == (2, [urls[2]])
        for text, total in {"100%": 1, "\u0301": 0, "東": 0}.items():
            assert list_pages(connection, site.id, containing=text).total == total
