"""OpenDocument, RTF, EPUB, Markdown and the old Office formats, and the titles of all files."""

import contextlib
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.reader import read_page
from sitesearch.extract.sniff import FILE_TYPES, ContentKind, is_unsupported_body
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Block
from sitesearch.model.site import Site
from tests.support.files import entries_of, epub_file, pdf_file, sample_file, zip_file

SITE = "https://example.com"
GENERIC = "application/octet-stream"
BOOK = epub_file(
    {"z one.xhtml": "<h1 id='a'>Pumps</h1><p>Grüße</p>", "a.xhtml": "<script/><p>End</p>"},
    "<title>On pumps</title><description>&lt;p>All of them&lt;/p></description>"
    "<subject>water</subject><subject>oil</subject><date>2024-03-05</date>",
)
NAMES = "manual.odt manual.doc manual.rtf prices.ods prices.xls slides.odp slides.ppt"
SAMPLES = {name: sample_file(name) for name in NAMES.split()} | {"book.epub": BOOK}


def read(body, path="/get", content_type=GENERIC, disposition="", **settings):
    site = Site(url=SITE, **settings)
    return read_page(body, SITE + path, content_type, site, disposition=disposition)


def texts(body, path="/get"):
    return [block.text for block in read(body, path).blocks]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_format_is_known_by_its_bytes_and_its_download_is_not_cut_short(name):
    for content_type in ("", GENERIC, "text/plain", "application/zip", "application/msword"):
        found = read(SAMPLES[name], content_type=content_type).content_type
        assert found == FILE_TYPES[ContentKind(name.partition(".")[2])]
        assert not is_unsupported_body(content_type, SAMPLES[name][:1024])


@pytest.mark.parametrize("name", ["manual.odt", "manual.doc", "manual.rtf"])
def test_a_document_gives_all_its_text_except_what_is_deleted_hidden_or_a_comment(name):
    page = read(SAMPLES[name])
    assert page.blocks[:3] == (Block("Pump manual", 1), Block("Care", 2), Block("Keep it dry."))
    assert sorted(block.text for block in page.blocks[3:]) == [
        "A footnote", "Acme footer", "Boxed", "Grüße, насос, 水泵 😀 link", "One", "Part", "Price",
    ]  # fmt: skip
    assert (page.title, page.description) == ("Pumpen für Köln", "All about pumps")
    assert page.keywords == ("water", "oil")
    assert (page.published_at[:10], page.modified_at[:10]) == ("2024-03-05", "2024-04-06")


@pytest.mark.parametrize("name", ["prices.ods", "prices.xls"])
def test_a_spreadsheet_gives_the_rows_of_its_visible_sheets(name):
    assert texts(SAMPLES[name]) == ["Prices", "Valve | 12 | 0.3 | 2024-03-05", "End насос"]


@pytest.mark.parametrize("name", ["slides.odp", "slides.ppt"])
def test_a_presentation_gives_its_visible_slides_with_their_notes(name):
    assert read(SAMPLES[name]).blocks == (
        Block("Pumps", 1),
        Block("Keep it dry."),
        Block("Say this"),
        Block("End", 1),
        Block("Насос"),
    )


def test_a_cell_that_is_repeated_a_billion_times_is_read_once():
    row = b'<row xmlns="t" xmlns:t="t"><table-row t:number-rows-repeated="1000000">'
    cell = (
        b'<table-cell t:number-columns-repeated="1000"><p>Again</p></table-cell></table-row></row>'
    )
    parts = entries_of(SAMPLES["prices.ods"])
    parts["content.xml"] = parts["content.xml"].replace(
        b"</table:table>", row + cell + b"</table:table>", 1
    )
    assert texts(zip_file(parts), "/a.ods")[-2:] == ["End насос", "Again"]


def test_a_book_gives_its_chapters_in_reading_order_and_its_metadata():
    page = read(BOOK)
    assert page.blocks == (Block("Pumps", 1), Block("Grüße"), Block("End"))
    assert (page.title, page.description) == ("On pumps", "All of them")
    assert (page.keywords, page.published_at[:10]) == (("water", "oil"), "2024-03-05")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (rb"\ansicpg1251 \'ed\'e0\'f1\'ee\'f1", ["насос"]),
        (rb"{\fonttbl{\f1\fcharset128 Mincho;}}caf\'e9 {\f1\'90\'85\'83\\}", ["café 水ソ"]),
        (rb"\uc2\u27700\'90\'85\uc0\u-10179\u-8704 !", ["水😀!"]),
        (rb"a{\pict\bin3 }{\}b{\*\unknown c}\{d\}", ["ab{d}"]),
        (b"wrap\r\nped\\-up\\line next\\\nlast", ["wrappedup next", "last"]),
        (rb"shown \v hidden \v0 again", ["shown again"]),
    ],
)
def test_rich_text_is_decoded(source, expected):
    assert texts(b"{\\rtf1" + source.join([b"\\ansi ", b"}"])) == expected


_RTF_PIECES = rb"{ } \ \u \u-1 \'e4 \bin \bin-9 \par \* \footnote \stylesheet \yr9 \creatim \uc-1 a"


@given(st.lists(st.sampled_from(_RTF_PIECES.split())))
def test_any_rich_text_is_read_or_refused_for_ending_early(pieces):
    try:
        found = texts(b"{\\rtf1 " + b" ".join(pieces) + b"}")
    except Unreadable as error:
        assert "ends too early" in str(error)
    else:
        assert not any("footnote" in text and "\\" not in text for text in found)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_markdown_is_read_as_it_is_shown(encoding):
    text = (
        "<p align=center><img src=logo.png></p>\n\n# Café *set-up* #\n\n<!-- to do -->\n"
        "See [the\nguide](https://example.com/x) and `a_b`.\n\n| A |\n|---|\n| b |\n\n"
        "~~~\n# remark\n~~~\n"
    )
    page = read(text.replace("\n", "\r\n").encode(encoding), "/README.md", "text/plain")
    assert page.blocks == (
        Block("Café set-up", 1), *map(Block, ["See the guide and a_b.", "A", "b"]),
        Block("# remark", code="# remark\n"),
    )  # fmt: skip
    assert (page.title, page.content_type) == ("Café set-up", "text/markdown")


@pytest.mark.parametrize(
    "front_matter",
    [
        '---\nlayout: post\ntitle: "Pumps: care"\ndescription: >\n  Keep\n  dry\n---',
        "+++\ntitle = 'Pumps: care'\ndescription = \"Keep dry\"\n+++",
    ],
)
def test_front_matter_is_metadata_and_not_text(front_matter):
    page = read(f"{front_matter}\nWords".encode(), "/a.md")
    assert (page.title, page.description, page.blocks) == (
        "Pumps: care",
        "Keep dry",
        (Block("Words"),),
    )


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_that_is_cut_short_or_past_the_limit_is_refused_with_the_cause(name):
    with pytest.raises(Unreadable, match="damaged"):
        read(SAMPLES[name][:400], f"/{name}")
    with pytest.raises(Unreadable, match="max_file_size"):
        read(SAMPLES[name], max_file_size=20)


def test_an_archive_is_not_unpacked_past_the_limit():
    with pytest.raises(Unreadable, match="unpacks to over"):
        read(epub_file({"a.xhtml": " " * 60_000, "b.xhtml": " " * 60_000}), max_file_size=100_000)
    out = io.BytesIO()
    with contextlib.closing(zipfile.ZipFile(out, "w", zipfile.ZIP_BZIP2)) as archive:
        archive.writestr("content.xml", "<a/>")
    with pytest.raises(Unreadable, match="another method"):
        read(out.getvalue(), "/a.odt")


def test_encryption_is_named_as_the_cause():
    manifest = {"META-INF/manifest.xml": "<manifest><entry><encryption-data/></entry></manifest>"}
    locked_text = zip_file(entries_of(SAMPLES["manual.odt"]) | manifest)
    for body in sample_file("locked.doc"), sample_file("locked.xls"), locked_text:
        with pytest.raises(Unreadable, match="password"):
            read(body, "/a.odt")

    def book(encrypted):
        listing = f'<encryption><CipherReference URI="OPS/{encrypted}"/></encryption>'
        return epub_file({"a.xhtml": "Words"}, **{"META-INF/encryption.xml": listing})

    assert texts(book("font.otf")) == ["Words"]
    with pytest.raises(Unreadable, match="DRM"):
        read(book("a.xhtml"))


def test_only_a_title_that_a_program_left_gives_way_to_the_heading():
    left = [
        "R Graphics Output",
        "MATLAB figure",
        "Scanned Document",
        "SKM_C224e19030510",
        "Layout 1",
    ]
    left += ["AR2019_final", "Visio-plan.vsd", "Microsoft Outlook - Memo Style", "Acme Writer 7"]
    chosen = ["Word of the day", "Annual report 2024", "The R environment", "Acme prices"]
    lines = [("Harbour dues", 20), "Ships pay by their length."]
    titles = [read(pdf_file(lines, Title=t, Creator="Acme Writer")).title for t in left + chosen]
    assert titles == ["Harbour dues"] * len(left) + chosen


@pytest.mark.parametrize(
    ("disposition", "title"),
    [
        ('attachment; filename="Parking-permit.pdf"', "Parking permit"),
        ("attachment; filename*=UTF-8''Geb%C3%BChren.pdf; filename=Gebuehren.pdf", "Gebühren"),
        ("inline;FileName=Harbour dues%202024.pdf", "Harbour dues 2024"),
        ('attachment; filename="/srv/forms/Gebühren.pdf"', "Gebühren"),
        ("attachment; filename*=unknown''Dues.pdf", "Dues"),
        ("attachment; filename=scan0001.pdf", "Dear resident"),
        ("attachment", "Dear resident"),
    ],
)
def test_a_download_with_no_title_or_heading_takes_the_name_that_it_is_offered_under(
    disposition, title
):
    assert read(pdf_file(["Dear resident"]), disposition=disposition).title == title
    assert read(pdf_file(["Dear resident"], Title="Own"), disposition=disposition).title == "Own"


@given(
    st.lists(
        st.sampled_from(["filename", "*", "0", "1", "=", ";", "'", '"', "%", "é", "\n", "idna"])
    )
)
def test_no_content_disposition_makes_a_file_unreadable(pieces):
    disposition = "attachment; filename" + "".join(pieces)
    assert read(b"# Pumps", "/a.txt", disposition=disposition).title == "Pumps"
    assert read(b"Pumps", "/a.txt", disposition=disposition).title
