import csv
import dataclasses
import io
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.compose import compose
from sitesearch.extract.imports import Row, read_rows
from sitesearch.extract.reader import read_page
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Block, Template
from sitesearch.model.site import Site
from tests.support.files import pdf_file, xlsx_file
from tests.support.pages import document, prose, rss

SITE = "https://example.com"
HEADER = "url,title,body,published_at,price,language\n"
ROWS = "/a,Café,Warm drinks,2024-03-25,1234.5,en\n/b,Tea,Green,2024-02-01,3,en\n"
CLEAN = HEADER + ROWS
OBJECTS = [row | {"price": float(row["price"])} for row in csv.DictReader(io.StringIO(CLEAN))]
VARIANTS = {
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": CLEAN.replace("\n", "\r"),
    "loose accents": CLEAN.replace("é", "e\u0301"),
    "windows": CLEAN.encode("cp1252"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "german": "sep=;\n" + CLEAN.replace(",", ";").replace("1234.5", "1.234,50 €"),
    "header": " Page URL ,TITLE,Content,Published At, Price,Lang,,\n" + ROWS,
    "title rows": f"Export of pages,,\nURL,{SITE}\n,,\n\n{CLEAN}\n,,,\n",
    "joined": HEADER + ROWS.replace("\n", "\n" + HEADER, 1),
    "spaces": CLEAN.replace(",", ", ").replace("Tea", '"Tea" '),
    "day first": CLEAN.replace("2024-03-25", "25/03/2024").replace("2024-02-01", "01/02/2024"),
    "month first": CLEAN.replace("2024-03-25", "3/25/24 0:00").replace("2024-02-01", "2/1/24"),
    "month names": CLEAN.replace("2024-03-25", "25-Mar-24").replace("2024-02-01", '"Feb 1, 2024"'),
    "scientific": CLEAN.replace("1234.5", "1.2345E+03").replace("Tea", "Tea\0"),
    "serial dates": CLEAN.replace("2024-03-25", "45376"),
    "json lines": "\r\n\r\n".join(map(json.dumps, OBJECTS)).encode("utf-16"),
    "json array": json.dumps(OBJECTS),
    "pretty json": json.dumps(OBJECTS, indent=2),
    "wrapped json": json.dumps({"count": 2, "posts": OBJECTS}, indent=2),
}


def rows(body, name="pages.txt", **options):
    body = body if isinstance(body, bytes) else body.encode()
    return list(read_rows(body, name, **({"base_url": SITE} | options)))


def pages(body, **options):
    return [row.page for row in rows(body, **options)]


def outcomes(body):
    return [(row.line, row.page.title if row.page else None) for row in rows(body)]


def test_a_row_becomes_a_page():
    page = pages(CLEAN)[0]
    assert (page.url, page.title, page.language) == (f"{SITE}/a", "Café", "en")
    assert page.blocks == (Block("Warm drinks", protected=True),)
    assert (page.published_at, page.fields) == ("2024-03-25T00:00:00Z", {"price": 1234.5})


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_gives_the_same_pages(name):
    assert pages(VARIANTS[name]) == pages(CLEAN)


@pytest.mark.parametrize(
    "body",
    [
        pdf_file([("Pumps", 20), prose("a", 9)], [prose("b", 9)]),
        document(
            "Tags",
            "<h1 id=t>Tags</h1><p>Write &lt;p>text&lt;/p></p><p>Use</p><h2 id=u>Use</h2>"
            "<dl><dt>term</dt><dd>Its meaning</dd></dl>",
            '<meta name="keywords" content="a, b"><meta property="og:image" content="/i.png">'
            '<meta class="swiftype" name="unitPrice" data-type="float" content="1.234">'
            '<meta class="swiftype" name="title2" data-type="string" content="12">'
            '<meta class="swiftype" name="at" data-type="location" content="59.3,18.1">',
        ).encode(),
    ],
    ids=["pdf", "html"],
)
def test_an_exported_document_imports_as_the_same_document(body):
    def composed(page):
        return compose(page, Template(), site=SITE, crawled_at="2024-03-05T10:00:00Z")

    exported = composed(read_page(body, f"{SITE}/docs/a", "", Site(url=SITE)))
    [page] = pages(json.dumps(dataclasses.asdict(exported)))
    assert (composed(page), page.problems) == (exported, ())


def test_a_body_may_be_html_or_text():
    html, text = pages(
        '{"url": "/a", "body": "<h2>Care</h2><p>Keep &amp; dry</p><script>x()</script>"}\n'
        '{"url": "/b", "text": "Use <p>\\n\\nthen </p>"}'
    )
    assert [(block.text, block.level) for block in html.blocks] == [("Care", 2), ("Keep & dry", 0)]
    assert [block.text for block in text.blocks] == ["Use <p>", "then </p>"]


def test_a_marker_deletes_a_page():
    found = rows("url,title,Delete\n/a,,TRUE\n/b,Kept,no\n/c,C,perhaps")
    assert (found[0], found[1].page.title) == (Row(2, delete=f"{SITE}/a"), "Kept")
    assert "true or false" in found[2].problem
    assert rows('{"url": "/a", "action": "delete"}') == [Row(1, delete=f"{SITE}/a")]


def test_good_table_rows_load_around_bad_ones():
    body = (
        'url,title\n/a,"Two\nlines"\n,No address\n/b,"Open\n/c,Next\n/d,"D"\n/e,1,2\n/f\nftp://x,F'
    )
    assert outcomes(body) == [
        *[(2, "Two lines"), (4, None), (5, None), (6, "Next"), (7, "D")],
        *[(8, None), (9, None), (10, None)],
    ]


def test_rows_that_stray_quotes_would_swallow_are_read_again_with_their_lines():
    body = 'url,title\n/a,"A\n/b,B\n/c,"C\n/d,D\n/e,"E\ne"\n/f,"F\n/g,G'

    assert outcomes(body) == [
        (2, None), (3, "B"), (4, None), (5, "D"), (6, "E e"), (8, None), (9, "G"),
    ]  # fmt: skip


@pytest.mark.parametrize("line", ['/a,"{}",1\n', '{{"url": "/a", "body": "{}"}}\n'])
def test_a_file_in_utf8_is_not_held_in_memory(tmp_path, line):
    path = tmp_path / "rows"
    header = "url,body,price\n" * line.startswith("/")
    path.write_text(header + line.format("the_" * 5000 + "€") * 400, encoding="utf-8")

    tracemalloc.start()
    try:
        found = read_rows(lambda: path.open("rb"), path.name, base_url=SITE)
        count = sum(bool(row.page) for row in found)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert count == 400
    assert peak < path.stat().st_size / 2


def test_a_meta_tag_in_a_cell_does_not_set_the_encoding_of_the_file():
    assert pages("url,title,html\n/a,Café,<meta charset=iso-8859-1>Tea")[0].title == "Café"


def test_good_objects_load_around_bad_ones():
    body = '{"url": "/a", "title": "A\n{"url": "/b", "title": "B"}\noops\n\n{"url": [], "title": 1}'
    body += '\n{"url": "/c", "title": "\\ud83d"}'
    assert outcomes(body) == [(1, None), (2, "B"), (3, None), (5, None), (6, "\ufffd")]


def test_an_ambiguous_date_names_the_option_that_settles_it():
    body = "url,title,date\n/a,A,01/02/2024"
    assert "--date-order dmy|mdy" in rows(body)[0].problem
    assert pages(body, date_order="dmy")[0].published_at.startswith("2024-02-01")
    assert pages(body, date_order="mdy")[0].published_at.startswith("2024-01-02")
    assert rows(body + "\n/b,B,13/01/2024\n/c,C,01/13/2024")[0].problem


def test_an_ambiguous_number_is_settled_by_its_column_or_refused():
    body = "url;title;weight\n/a;A;1.234\n"
    assert "1.234 or 1234" in rows(body)[0].problem
    assert pages(body + "/b;B;2,5")[0].fields == {"weight": 1234}
    assert pages(body + "/b;B;2.5")[0].fields == {"weight": 1.234}


def test_negative_numbers_are_read_as_accountants_write_them():
    found = pages("url,title,n\n/a,A,(5.25)\n/b,B,5.25-\n/c,C,−５.25\n/d,D,#DIV/0!")
    assert [page.fields.get("n") for page in found] == [-5.25, -5.25, -5.25, None]


def test_a_column_has_one_type():
    first, second = pages(
        "url,title,zip,stock,Sale Ends,Content Type\n/a,A,12345,7,25/03/2024,Article\n"
        "/b,B,01234,N/A,,"
    )
    assert first.fields == {
        "zip": "12345",
        "stock": 7,
        "sale_ends": "2024-03-25T00:00:00Z",
        "content_type": "Article",
    }
    assert second.fields == {"zip": "01234"}


def test_a_value_that_no_field_can_hold_is_dropped_and_reported():
    [page] = pages('{"url": "/a", "title": "A", "author": {"id": 1}, "n": NaN, "new": true}')
    assert (page.fields, len(page.problems)) == ({"new": "true"}, 2)


def test_an_address_without_its_scheme_needs_the_site():
    body = "url,title\nexample.com/a,A\n/a,A"
    assert [page.url for page in pages(body)] == [f"{SITE}/a"] * 2
    assert all("--site" in row.problem for row in rows(body, base_url=""))


def test_a_feed_file_gives_its_published_entries():
    status = '<wp:status xmlns:wp="http://wordpress.org/export/1.2/">draft</wp:status>'
    feed = rss(
        "<title>A</title><link>/a</link><description><![CDATA[<item> Short]]></description>\n",
        f"<title>Draft</title><link>/b</link>{status}\n",
        "<title>No link</title>",
    )
    assert outcomes(feed.body) == [(1, "A"), (3, None)]


def test_a_json_feed_names_each_entry_by_its_line():
    items = [{"url": "/a", "title": "A"}, {"title": "No link"}]
    feed = {"version": "https://jsonfeed.org/version/1.1", "items": items}
    assert outcomes(json.dumps(feed, indent=1)) == [(4, "A"), (8, None)]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "empty"),
        ("title,body\nA,B", '"url" column'),
        ("url,Title,title\n", "twice"),
        (xlsx_file({"A": [["url"]]}), "CSV"),
        ("<html><p>Sign in</p></html>", "feed"),
        ('{"url": ', "line 1"),
    ],
    ids=range(6),
)
def test_a_file_that_makes_no_sense_is_refused_by_name(body, cause):
    with pytest.raises(Unreadable, match=cause):
        rows(body)


@given(
    st.lists(st.text(' ,;"\nab\t|\r\x0c\u2028', max_size=12), max_size=5), st.sampled_from(",;\t")
)
def test_whatever_a_csv_writer_writes_is_read_back(titles, delimiter):
    out = io.StringIO()
    listed = [(f"/{n}", f"x{title}") for n, title in enumerate(titles)]
    csv.writer(out, delimiter=delimiter).writerows([("url", "title"), *listed])
    assert [page.title for page in pages(out.getvalue())] == [
        " ".join(title.split()) for _, title in listed
    ]


@given(st.text('0123456789/.,-: "\n', max_size=30))
def test_no_cell_costs_more_than_its_own_row(cell):
    assert rows(f"url;title;date;n\n/a;A;;\n/b;B;{cell};{cell}")[0].page.title == "A"


def test_a_published_column_of_yes_and_no_is_no_date_and_keeps_drafts_out():
    live, draft = rows("url,title,published,date\n/a,A,TRUE,2024-03-05\n/b,B,false,2024-03-05")
    assert live.page.published_at == "2024-03-05T00:00:00Z"
    assert draft.delete == f"{SITE}/b" and "published is false" in draft.warnings[0]


@pytest.mark.parametrize(
    ("cells", "is_published"),
    [
        ({"status": "draft"}, False),
        ({"Status": " Private"}, False),
        ({"post_status": "pending"}, False),
        ({"status": "pending", "title": {"rendered": "A"}}, False),  # from WordPress's API
        ({"status": "future", "date_gmt": "2030-01-01T00:00:00"}, False),
        ({"Published": -1}, False),
        ({"status": "future"}, True),  # an event, or a product that can be ordered ahead
        ({"draft": True}, False),
        ({"post_status": "publish", "post_password": "hunter2"}, False),
        ({"post_status": "publish", "post_password": ""}, True),
        ({"password": "hunter2", "content": {"rendered": "Plans", "protected": True}}, False),
        ({"password": "", "content": {"rendered": "Plans", "protected": False}}, True),
        ({"status": "publish", "draft": False}, True),
        ({"status": "pending", "draft": 1}, True),  # a boat that is nearly sold
        ({"fields": {"status": "Draft"}}, True),  # a standard, as an export has it
    ],
)
def test_a_row_that_a_cms_marks_as_not_published_deletes_its_document(cells, is_published):
    (row,) = rows(json.dumps({"url": "/a", "title": "A", **cells}))
    assert (bool(row.page), row.delete) == (is_published, "" if is_published else f"{SITE}/a")
    assert bool(row.warnings) != is_published


def test_texts_and_images_that_an_api_wraps_in_objects_are_read():
    post = {
        "link": "/a",
        "title": {"rendered": "Fish &amp; chips"},
        "content": {"rendered": "<ul><li>Cod<li>Salt</ul>"},
        "image": {"src": "/cod.png"},
    }
    page = rows(json.dumps(post))[0].page
    assert (page.title, page.image) == ("Fish & chips", f"{SITE}/cod.png")
    assert [block.text for block in page.blocks] == ["Cod", "Salt"]


def test_a_private_row_that_lacks_its_address_does_not_publish_its_attachments():
    row = {"title": "Wages", "groups": ["hr"], "files": [{"url": "/wages.pdf", "name": "Wages"}]}
    assert outcomes(json.dumps(row)) == [(1, None)]


def test_nan_is_an_empty_cell_but_publishes_no_page():
    start = '{"url": "/a", "title": "A", '
    (page,) = pages(start + '"description": NaN, "tags": NaN, "delete": NaN}')
    assert (page.description, page.keywords) == ("", ())
    assert pages(start + '"groups": NaN}') == [None]


def test_a_row_reports_only_its_first_dropped_values():
    (page,) = pages(json.dumps({"url": "/a", "title": "A", **{f"n{n}": [[n]] for n in range(99)}}))
    assert len(page.problems) == 20


def test_a_bad_byte_in_a_utf8_file_costs_only_its_row():
    good = "url,title\n" + "".join(f"https://example.com/{n},Café\n" for n in range(50))
    *rows, last = read_rows(good.encode() + b"https://example.com/bad,x\xff\n", "pages.csv")
    assert [row.page.title for row in rows] == ["Café"] * 50
    assert "bytes are not UTF-8" in last.problem
