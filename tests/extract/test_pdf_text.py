"""Right-to-left text, hyphens, letter spacing and scanned pages in PDFs."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.files import ocr_languages
from sitesearch.extract.files.bidi import reading_order
from sitesearch.extract.files.ocr import OcrStopped, RecognisedParagraph
from sitesearch.extract.reader import read_page
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Block
from sitesearch.model.site import Site
from tests.support.files import pdf_file, scanned
from tests.support.rendering import CHROMIUM, needs_chromium

SITE = "https://example.com"


def read(body, ocr=None):
    return read_page(body, f"{SITE}/a.pdf", "", Site(url=SITE), ocr=ocr)


def texts(body):
    return [block.text for block in read(body).blocks]


@needs_chromium
def test_what_a_browser_prints_is_read_in_the_order_in_which_it_was_written(tmp_path):
    right_to_left = [
        "لا يوجد سلام في الإسلام إلا بالله والأمل",
        "صدر في عام 2024 بسعر 15.50 دولار، مع Windows 11 Pro للطلاب.",
        "اتصل (من فضلك) على ١٢٣٤٥ أو 050-1234567 اليوم",
        "لُغَةٌ جَمِيلَةٌ",
        "בשנת 2024 יצא Microsoft Word (גרסה 16) ב-30% הנחה!",
        "Linux הוא מערכת הפעלה טובה",
    ]
    mixed, alphabet = "The phrase שלום עולם means hello world.", "A B C D E F G"
    spaced = {"WATER QUALITY": 0.15, "Annual report 2024 of AVATAR": 0.3, "TOWN OF BATH": 0.6}
    source = tmp_path / "source.html"
    source.write_text(
        "<meta charset=utf-8><body style='font-family: DejaVu Sans'>"
        + "".join(f"<p dir=rtl>{line}" for line in right_to_left)
        + f"<p>{mixed}<p style='break-before: page'>{alphabet}"
        + "".join(f"<h2 style='letter-spacing: {em}em'>{text}</h2>" for text, em in spaced.items()),
        encoding="utf-8",
    )
    options = "--headless --no-sandbox --disable-background-networking --no-pdf-header-footer"
    paths = [f"--user-data-dir={tmp_path}", f"--print-to-pdf={tmp_path}/a.pdf", source.as_uri()]
    subprocess.run([CHROMIUM, *options.split(), *paths], check=True, timeout=120)
    assert texts((tmp_path / "a.pdf").read_bytes()) == [*right_to_left, mixed, alphabet, *spaced]


@pytest.mark.parametrize(
    "glyphs",
    [
        {"a": "م", "b": "لا", "c": "س", "d": "ي", "e": "ف"},
        {"a": "\ufee1", "b": "\ufefc", "c": "\ufeb3", "d": "\ufef2", "e": "\ufed3"},
    ],
    ids=["letters", "presentation forms"],
)
def test_arabic_glyphs_that_are_drawn_from_the_left_are_read_from_the_right(glyphs):
    assert texts(pdf_file(["2024 abc de"], glyphs=glyphs)) == ["في سلام 2024"]


@given(
    st.lists(st.sampled_from(["א", "ب", "a", "1", "١", " ", ".", "-", "%", "لا"])), st.floats(0, 1)
)
def test_reading_order_only_moves_glyphs(glyphs, page_share):
    assert sorted(reading_order(glyphs, page_share)) == sorted("".join(glyphs))


@pytest.mark.parametrize("hyphen", ["-", "\xad", "\u2010", "\u2011", "\u2212", "¬"])
def test_any_hyphen_may_break_a_word_over_two_lines_or_two_pages(hyphen):
    body = pdf_file(
        ["The infra=", "structure of the muni="], ["cipality is old"], glyphs={"=": hyphen}
    )
    assert texts(body) == ["The infrastructure of the municipality", "is old"]


def test_a_hyphen_that_belongs_to_the_text_is_kept():
    body = pdf_file(["Ein=", "und Ausgang, COVID=", "19, Wi=Fi"], glyphs={"=": "\u2010"})
    assert texts(body) == ["Ein- und Ausgang, COVID-19, Wi-Fi"]


def test_an_english_compound_keeps_its_hyphen_at_the_end_of_a_line():
    body = pdf_file(["Long-", "term care of the self-", "employed is some-", "thing new"])
    assert texts(body) == ["Long-term care of the self-employed is something new"]


def test_a_line_break_adds_no_space_to_japanese():
    assert texts(pdf_file(["ab", "cd"], glyphs=dict(zip("abcd", "図書館へ", strict=True)))) == [
        "図書館へ"
    ]


class ScriptedOcr:
    """Gives these pages in turn, and then runs out of time."""

    def __init__(self, *pages):
        self.pages = list(pages)

    def check(self):
        if not self.pages:
            raise OcrStopped("time is up")

    def read(self, image):
        return self.pages.pop(0)


def test_the_pages_of_a_scan_that_were_read_in_time_are_kept():
    body = scanned(pdf_file(["One"], ["Two"]))
    first = [RecognisedParagraph(["Dues"], 60), RecognisedParagraph(["By ship-", "ping 水 泵"], 30)]
    page = read(body, ScriptedOcr(first))
    assert page.blocks == (Block("Dues", 1, "page=1"), Block("By shipping 水泵"))
    assert page.problems == ("Scanned pages are left unread (1 of 2): time is up",)
    with pytest.raises(Unreadable, match="it is a scan, and time is up"):
        read(body, ScriptedOcr())


def test_a_scan_with_a_stamp_of_real_text_gives_both_once():
    body = scanned(pdf_file(["One"]), stamped=pdf_file(["Town archive copy"]))
    seen = [
        RecognisedParagraph([text], 30) for text in ("Town archlve copy", "Ships pay by length.")
    ]
    blocks = read(body, ScriptedOcr(seen)).blocks
    assert blocks == (Block("Ships pay by length."), Block("Town archive copy"))


def test_pages_with_text_and_blank_pages_need_no_ocr():
    assert read(pdf_file(["Words"], []), ScriptedOcr()).problems == ()


def test_of_many_installed_languages_those_of_the_script_and_then_of_the_text_are_used():
    installed = ocr_languages.usable(["chi_sim", "deu", "eng", "fra", "jpn_vert", "osd", "rus"])
    assert installed == ["chi_sim", "deu", "fra", "rus", "eng"]
    assert ocr_languages.for_script(installed, "Cyrillic") == ["rus", "eng"]
    assert ocr_languages.for_script(installed, "") == ["eng"]
    german = "Die Pumpe muss vor dem ersten Gebrauch mit Wasser gefullt werden und ist nicht neu."
    assert ocr_languages.for_text(installed, german) == ["deu", "eng"]
    assert ocr_languages.for_text(installed, "12 34") == []
