"""A page's section is its first folder that names no language, version or date."""

import pytest

from sitesearch.extract.compose import compose
from sitesearch.model.document import Variant
from sitesearch.model.page import Page, Template


def document(path, language, **more):
    page = Page(url=f"https://example.com{path}", language=language)
    return compose(page, Template(), site="https://example.com/", crawled_at="", **more)


@pytest.mark.parametrize(
    ("path", "language", "section"),
    [
        ("/de/hilfe/konto", "de", "hilfe"),
        ("/DE/Hilfe/", "de", "Hilfe"),
        ("/de/impressum", "de", ""),
        ("/de/downloads/manual.pdf", "en", "downloads"),
        ("/pt_BR/ajuda/", "", "ajuda"),
        ("/zh-Hant-TW/docs/", "zh", "docs"),
        ("/es-419/ayuda/", "es", "ayuda"),
        ("/ch-fr/aide/", "fr", "aide"),
        ("/ch/de/hilfe/", "de", "hilfe"),
        ("/jp/help/", "ja", "help"),
        ("/uk/shop/", "en", "shop"),
        ("/it/aiuto/", "it", "aiuto"),
        ("/de/it/wlan", "de", "it"),
        ("/#/de/anleitung/start", "de", "anleitung"),
        ("/en/latest/guide/", "en", "guide"),
        ("/v2/guide/", "en", "guide"),
        ("/3.12/library/re", "en", "library"),
        ("/docs/2.0/install", "en", "docs"),
        ("/2024/05/post", "en", ""),
        ("/de/2024-05-31/sport/finale", "de", "sport"),
        # These only look like a language, a version or a date.
        ("/it/wifi", "en", "it"),
        ("/hr/leave", "de", "hr"),
        ("/ai/models/", "en", "ai"),
        ("/faq/", "en", "faq"),
        ("/how-to/cook", "en", "how-to"),
        ("/current/fees", "en", "current"),
        ("/latest/storm", "en", "latest"),
        ("/3d/printers", "en", "3d"),
    ],
)
def test_a_language_a_version_or_a_date_is_no_section(path, language, section):
    assert document(path, language).site_section == section


def test_a_folder_that_is_known_to_hold_a_version_is_no_section_but_stays_dir1():
    found = document("/next/guide/a", "en", variant=Variant(versions=("next",)))
    assert (found.site_section, found.dir1, found.dir2) == ("guide", "next", "guide")
