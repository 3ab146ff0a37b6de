"""A page's translations and versions are one hit, and listings rank under what they quote."""

import pytest

from sitesearch.model.collection import Tuning
from sitesearch.model.document import Variant
from sitesearch.model.site import Site
from sitesearch.model.verdict import Reason
from sitesearch.policy.access import AccessRules
from sitesearch.policy.deduplication import DedupCandidate, Deduplication
from sitesearch.policy.variants import find_variants
from sitesearch.search import variants
from tests.support.engines import ENGINES, SITE, doc, indexed_corpus, paths
from tests.support.pages import prose

FOLDERS = {"en": "", "de": "/de"}
TEXTS = {"en": "Join the wireless network", "de": "Mit dem Funknetz verbinden"}
MANUAL = {
    f"{folder}/docs/{version}{name}": (language, name, version)
    for language, folder in FOLDERS.items()
    for version in ("", "1.0/", "next/")
    for name in ("eduroam", "printing")
} | {"/docs/1.0/modems": ("en", "modems", "1.0/")}


def manual():
    records = [
        DedupCandidate(
            *(SITE + path, Reason.INDEXED, "", True, False, path, "", "", name, language),
            translation_key=f"{version}{name} {SITE}/de/docs/{version}{name}" * (name != "modems"),
        )
        for path, (language, name, version) in MANUAL.items()
    ]
    places = find_variants(Deduplication(records, AccessRules(Site(url=f"{SITE}/"))))
    for path, (language, name, version) in MANUAL.items():
        body = f"campus {TEXTS[language] * (name == 'eduroam')} {'dialup' * (version == '1.0/')}"
        yield doc(path, name, body, language=language, variant=places[SITE + path])


SAMOVARS = [
    doc(f"/{tag}/k", "Samovar", language=tag[:2], variant=Variant(set_id="k", order=n, locale=tag))
    for n, tag in enumerate(["en-US", "en-GB", "zh-Hans", "zh-Hant"])
]
LISTINGS = [
    doc("/p/alpine", "Alpine jacket", f"A jacket for climbing. {prose('a', 200)}"),
    doc("/p/rain", "Rain jacket", f"A jacket, and the best of our jackets. {prose('r', 30)}"),
    doc("/c/jackets", "Jackets", "Alpine jacket for climbing", listing="index"),
    doc("/tag/climbing", "climbing", "Alpine jacket for climbing", listing="archive"),
]


@pytest.fixture(scope="module", params=ENGINES)
def corpus(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, [*manual(), *SAMOVARS, *LISTINGS]) as filled:
        yield filled


@pytest.fixture(params=["compared", "by rule"])
def each_way(request, monkeypatch):
    if request.param == "by rule":
        monkeypatch.setattr(variants, "MAX_COMPARED", 1)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"language": "en"}, "/docs/eduroam"),
        ({"language": "de-AT"}, "/de/docs/eduroam"),
        ({"language": "en", "version": "v1.0"}, "/docs/1.0/eduroam"),
        ({"language": "de", "version": "next"}, "/de/docs/next/eduroam"),
        ({"language": "en", "version": "7"}, "/docs/eduroam"),
        ({"language": "en", "filters": ["language:de"]}, "/de/docs/eduroam"),
    ],
)
def test_the_reader_gets_one_copy(corpus, each_way, options, expected):
    for answer in (corpus.search("eduroam", **options), corpus.suggest("edur", **options)):
        assert (paths(answer), answer.total) == ([expected], 1)


def test_a_reader_with_no_preference_gets_the_current_version_in_the_main_language(corpus):
    assert corpus.paths("eduroam") == corpus.paths("eduroam", language="fr") == ["/docs/eduroam"]


def test_a_copy_is_listed_if_it_alone_matches(corpus, each_way):
    assert corpus.paths("funknetz", language="en") == ["/de/docs/eduroam"]
    assert corpus.paths("modems", language="de") == ["/docs/1.0/modems"]
    assert set(corpus.paths("dialup", language="en")) == {
        f"/docs/1.0/{name}" for name in ("eduroam", "printing", "modems")
    }


def test_a_copy_with_all_the_words_comes_before_the_readers_own(corpus):
    assert corpus.paths("eduroam funknetz", language="en") == ["/de/docs/eduroam"]


def test_totals_paging_and_facets_count_a_page_once(corpus, each_way):
    answer = corpus.search("campus", language="en", facets=["language"])
    assert answer.total == 3 and answer.facets == {"language": {"en": 3, "de": 2}}
    assert corpus.search("campus", filters=["language:de"]).total == 2
    by_page = [corpus.paths("campus", language="en", limit=1, page=n) for n in (1, 2, 3)]
    assert [path for (path,) in by_page] == paths(answer)
    assert paths(answer)[-1] == "/docs/1.0/modems"


def test_a_hit_links_to_its_other_languages_and_versions(corpus):
    (hit,) = corpus.search("eduroam", language="en", version="1.0").hits
    assert hit.version == "1.0"
    assert [(a.url.removeprefix(SITE), a.language, a.version) for a in hit.alternates] == [
        ("/de/docs/1.0/eduroam", "de", "1.0"),
        ("/docs/eduroam", "en", ""),
        ("/docs/next/eduroam", "en", "next"),
    ]


def test_the_readers_region_chooses_among_copies_in_one_language(corpus):
    expected = {
        "en": "en-US",
        "en-GB": "en-GB",
        "en-AU": "en-GB",
        "zh-TW": "zh-Hant",
        "en-?": "en-US",
    }
    for reader, tag in expected.items():
        assert corpus.paths("samovar", language=reader) == [f"/{tag}/k"], reader
    (hit,) = corpus.search("samovar", language="en-GB").hits
    assert [each.language for each in hit.alternates] == ["en-US", "zh-Hans", "zh-Hant"]


def test_a_pinned_copy_is_the_one_that_is_listed(corpus):
    pinned = Tuning(pins={"eduroam": (f"{SITE}/docs/1.0/eduroam",)})
    assert corpus.paths("eduroam", pinned, language="en") == ["/docs/1.0/eduroam"]


def test_a_listing_wins_only_a_search_for_its_name_and_an_archive_not_even_that(corpus):
    assert corpus.paths("alpine jacket")[0] == corpus.paths("climbing")[0] == "/p/alpine"
    assert corpus.paths("jackets")[0] == paths(corpus.suggest("jacke"))[0] == "/c/jackets"
    assert "/tag/climbing" in corpus.paths("climbing")
