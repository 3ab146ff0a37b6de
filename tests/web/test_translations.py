"""The search box's strings in each language, and the language of the hosted search page."""

import re

import pytest

from sitesearch.web.widget.translations import ENGLISH, languages, translation
from tests.support.engines import doc
from tests.support.serving import serving

PLACEHOLDER = re.compile(r"\{[^}]*\}")


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("translations")) as running:
        running.index_documents(
            doc("/hilfe", "Hilfe", language="de"),
            *(doc(f"/intern/{n}", "Aide", language="fr", groups=("staff",)) for n in range(2)),
        )
        yield running


def test_every_language_has_the_english_keys_and_placeholders():
    english = translation(ENGLISH).strings
    assert len(languages()) > 20
    for language in languages():
        strings = translation(language).strings
        assert strings.keys() == english.keys(), language
        for key, model in english.items():
            is_plural = isinstance(model, dict)
            assert isinstance(strings[key], dict) == is_plural, (language, key)
            wanted = sorted(PLACEHOLDER.findall(model["other"] if is_plural else model))
            for category, text in strings[key].items() if is_plural else [("", strings[key])]:
                # These languages have a form for just one thing, and for just two.
                is_spelled_out = language in ("ar", "he") and category in ("one", "two")
                assert text.strip(), (language, key)
                assert is_spelled_out or sorted(PLACEHOLDER.findall(text)) == wanted, text


def test_every_plural_has_the_forms_that_a_browser_asks_for(tab):
    rules = "tag => new Intl.PluralRules(tag).resolvedOptions().pluralCategories"
    for language in languages():
        categories = set(tab.evaluate(rules, language))
        plurals = [each for each in translation(language).strings.values() if type(each) is dict]
        assert plurals and all(forms.keys() == categories for forms in plurals), language


def test_a_page_gets_the_nearest_language_alone_and_may_keep_it(service):
    nearest = {"de-AT": "de", "PT_br": "pt", "zh-TW": "zh-Hant", "zh-CN": "zh", "no": "nb"}
    nearest |= dict.fromkeys(["", "und", "sw", "../en", "x" * 5000, "de-\0"], "en")
    for tag, language in nearest.items():
        answer = service.http.get("/api/v1/strings", params={"language": tag}).json()
        assert (answer["language"], answer["strings"]) == (language, translation(language).strings)
    response = service.http.get("/api/v1/strings?language=ar")
    assert response.json()["direction"] == "rtl"
    assert response.headers["access-control-allow-origin"] == "*"
    assert response.headers["cache-control"] == "public, max-age=3600"
    assert service.get("search").headers["cache-control"] == "no-store"


@pytest.mark.parametrize(
    ("lang", "accepted", "root", "title"),
    [
        ("", "sw, en;q=0.5, fr-CH;q=0.9, it;q=0", 'lang="fr-CH" dir="ltr"', "Rechercher"),
        ("he", "en-GB", 'lang="he" dir="rtl"', "חיפוש"),
        ('"><b>', "en-GB", 'lang="en-GB" dir="ltr"', "Search"),
        ("", "sw,*;q=0.1", 'lang="de" dir="ltr"', "Suchen"),  # that of the public pages
    ],
)
def test_the_hosted_page_follows_its_link_the_visitor_or_the_collection(
    service, lang, accepted, root, title
):
    parameters, headers = {"key": service.key(), "lang": lang}, {"Accept-Language": accepted}
    page = service.http.get("/search", params=parameters, headers=headers).text
    assert f"<html {root}>" in page and f"<title>{title}</title>" in page


def test_the_hosted_page_tells_a_visitor_of_a_wrong_key_in_their_language(service):
    response = service.http.get("/search?key=old", headers={"Accept-Language": "de"})
    assert response.status_code == 403 and "nicht richtig eingerichtet" in response.text
    assert "sitesearch keys" not in response.text and "<site-search" not in response.text
