from datetime import date, datetime

import pytest

from sitesearch.extract.reader import read_page
from sitesearch.extract.sniff import FILE_TYPES, OLE, ContentKind
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Block, Page
from sitesearch.model.site import Site
from tests.extract.reading import composed
from tests.support.files import (
    WORD,
    docx_file,
    entries_of,
    pdf_file,
    pptx_file,
    xlsx_file,
    zip_file,
)

SITE = "https://example.com"
GERMAN = "Die Pumpe muss vor dem ersten Gebrauch mit Wasser gefüllt werden, damit sie nicht leidet."
FILES = {
    ContentKind.PDF: pdf_file([GERMAN]),
    ContentKind.DOCX: docx_file(GERMAN),
    ContentKind.PPTX: pptx_file({"title": GERMAN}),
    ContentKind.XLSX: xlsx_file({"Sheet1": [[GERMAN]]}),
    ContentKind.TEXT: GERMAN.encode("cp1252"),
}


def read_bytes(body, path="/file", content_type="application/octet-stream", **settings):
    return read_page(body, SITE + path, content_type, Site(url=SITE, **settings))


def texts(body):
    return [block.text for block in read_bytes(body).blocks]


@pytest.mark.parametrize("kind", FILES)
def test_each_kind_gives_its_text_type_and_language(kind):
    page = read_bytes(FILES[kind])
    assert [block.text for block in page.blocks] == [GERMAN]
    assert (page.content_type, page.language) == (FILE_TYPES[kind], "de")


def test_a_pdf_has_headings_paragraphs_and_an_anchor_for_each_page():
    body = pdf_file(
        [("Pump manual", 24), "Fill the pump with", "water first.", "", "Then start it."],
        ["It hums.", ("Care", 16), "Keep it dry."],
    )
    assert read_bytes(body).blocks == (
        Block("Pump manual", 1, "page=1"),
        Block("Fill the pump with water first."),
        Block("Then start it."),
        Block("It hums.", 0, "page=2"),
        Block("Care", 2, "page=2"),
        Block("Keep it dry."),
    )


def test_words_broken_at_the_end_of_a_line_are_whole_again():
    body = pdf_file(["The mainte-", "nance of a built-in or built-", "in pump by Anglo-", "Saxons"])
    assert texts(body) == ["The maintenance of a built-in or built-in pump by Anglo-Saxons"]


def test_loose_accents_and_the_dots_of_a_table_of_contents_are_tidied():
    page = read_bytes(
        pdf_file([("Care . . . . . . 7", 16), "Written by Niels M¨oller in the spring"])
    )
    assert [(block.text, block.level) for block in page.blocks] == [
        ("Care 7", 0),
        ("Written by Niels Möller in the spring", 0),
    ]


def test_a_running_header_is_kept_once_and_page_numbers_not_at_all():
    pages = [[f"Acme, page {n}", "", f"Invoice {n}00", "", str(n)] for n in range(1, 5)]
    assert texts(pdf_file(*pages)) == ["Acme, page 1", *(f"Invoice {n}00" for n in range(1, 5))]


def test_a_pdf_gives_its_metadata():
    info = {"Title": "Pumps", "Subject": "All about them", "Keywords": "water; oil"}
    page = read_bytes(
        pdf_file(["Words"], CreationDate="D:20240305110000+01'00'", ModDate="x", **info)
    )
    assert (page.title, page.description) == ("Pumps", "All about them")
    assert page.keywords == ("water", "oil")
    assert (page.published_at[:16], page.modified_at) == ("2024-03-05T10:00", "")


@pytest.mark.parametrize(
    "placeholder",
    [
        "",
        "Microsoft Word - x.doc",
        "PowerPoint Presentation",
        "Untitled-1",
        "final.indd",
        "Tabelle1",
    ],
)
def test_a_placeholder_title_gives_way_to_the_first_heading(placeholder):
    body = pdf_file(
        ["Acme Ltd", ("Pump manual", 20), "Fill the pump with water."], Title=placeholder
    )
    assert read_bytes(body).title == "Pump manual"


@pytest.mark.parametrize("title", ["1984", "Photo Book", "Office Design", "Character.AI"])
def test_a_title_that_only_resembles_a_placeholder_is_kept(title):
    assert read_bytes(pdf_file([("Chapter one", 20), "It was cold."], Title=title)).title == title


def test_a_file_with_no_heading_is_named_by_its_first_line_or_else_its_name():
    assert read_bytes(b"Release notes\n\nAll is new.").title == "Release notes"
    assert read_bytes(b"pump " * 50, "/Annual_report%202024.txt").title == "Annual report 2024"
    assert read_bytes(b"pump " * 50, "/download?id=7").title.endswith("pump…")
    assert (
        read_bytes(xlsx_file({"A": [["Part", "Price"]]}), "/price-list.xlsx").title == "price list"
    )


def test_a_word_file_gives_headings_tables_footers_and_dates():
    parts = ("Pumps", 0), ("Care", 2), "Keep\tit dry.", [["Part", "Price"]]
    page = read_bytes(docx_file(*parts, footer="Acme", modified=datetime(2024, 3, 5)))
    assert page.blocks == (
        Block("Pumps", 1),
        Block("Care", 2),
        *map(Block, ["Keep it dry.", "Part", "Price", "Acme"]),
    )
    assert (page.title, page.modified_at[:10]) == ("Pumps", "2024-03-05")


def test_a_word_file_gives_text_boxes_once_and_nothing_deleted_or_hidden():
    box = "<w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent>"
    assert texts(
        docx_file(
            f"<w:r><w:t>Wh</w:t><AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback>"
            "</AlternateContent></w:r><w:ins><w:r><w:t>ole</w:t></w:r></w:ins>"
            "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del>"
            "<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>"
        )
    ) == ["Whole", "Boxed"]


def test_a_word_file_gives_its_footnotes():
    parts = entries_of(docx_file("Body"))
    link = b'<Relationship Id="n" Type="x/footnotes" Target="/word/n.xml"/></Relationships>'
    name = "word/_rels/document.xml.rels"
    parts[name] = parts[name].replace(b"</Relationships>", link)
    parts["word/n.xml"] = f'<footnotes xmlns="{WORD}"><p><r><t>Note</t></r></p></footnotes>'
    assert texts(zip_file(parts)) == ["Body", "Note"]


def test_slides_give_titles_tables_and_notes_unless_hidden():
    first = {"title": "Pumps", "text": "One\nTwo", "cell": "Cell", "notes": "Say this"}
    page = read_bytes(pptx_file(first, {"title": "Secret", "hidden": True}, {"title": "End"}))
    middle = map(Block, ["One", "Two", "Cell", "Say this"])
    assert (page.title, page.blocks) == ("Pumps", (Block("Pumps", 1), *middle, Block("End", 1)))


def test_sheets_give_a_line_for_each_row_unless_hidden():
    rows = [["Valve", None, 12, 0.1 + 0.2, date(2024, 3, 5)], [], ["End"]]
    body = xlsx_file({"Prices": rows, "Empty": [], "Costs": [["secret"]]}, hidden=["Costs"])
    assert texts(body) == ["Prices", "Valve | 12 | 0.3 | 2024-03-05", "End"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_plain_text_gives_headings_and_unwrapped_paragraphs(encoding):
    text = "Café\r\n====\r\nOne\r\ntwo\r\n\r\n## C#\r\n- a\r\n- b\r\n```\r\n# remark\r\n```"
    assert read_bytes(text.encode(encoding), content_type="text/plain").blocks == (
        Block("Café", 1),
        Block("One two"),
        Block("C#", 2),
        *map(Block, ["- a", "- b", "# remark"]),
    )


@pytest.mark.parametrize(
    "kind", [ContentKind.PDF, ContentKind.DOCX, ContentKind.PPTX, ContentKind.XLSX]
)
def test_a_file_that_is_cut_short_is_unreadable(kind):
    for size in (0, 90):
        with pytest.raises(Unreadable, match="damaged"):
            read_bytes(FILES[kind][:size], content_type=FILE_TYPES[kind])


def test_a_password_is_named_as_the_cause():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>/ID[<00><00>]"
    for body, path in (pdf_file(["Words"], trailer=lock), "/a.pdf"), (OLE + bytes(99), "/a.xlsx"):
        with pytest.raises(Unreadable, match="password"):
            read_bytes(body, path)


@pytest.mark.parametrize(
    "kind", [ContentKind.PDF, ContentKind.DOCX, ContentKind.PPTX, ContentKind.XLSX]
)
def test_a_file_that_unpacks_past_the_limit_is_refused(kind):
    with pytest.raises(Unreadable, match="max_file_size"):
        read_bytes(FILES[kind], max_file_size=50)


def test_other_content_is_refused_by_name():
    with pytest.raises(Unreadable, match="text/css"):
        read_bytes(b"p {}", content_type="text/css")


def test_a_pdf_without_headings_has_a_section_for_each_later_page():
    found = composed(read_bytes(pdf_file(["Fill it."], ["Start it."], ["Stop it."])))
    assert [(s.title, s.anchor, found.body[s.start :][:4]) for s in found.sections] == [
        ("Page 2", "page=2", "Star"),
        ("Page 3", "page=3", "Stop"),
    ]
    assert found.headings == ()


def test_a_pdf_with_too_many_headings_still_links_to_its_last_page():
    blocks = tuple(Block(f"Part {n}", 2, f"page={n // 5}") for n in range(3000))
    assert composed(Page(url=SITE, blocks=blocks)).sections[-1].anchor == "page=599"
