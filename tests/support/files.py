"""Small PDF and Office files, written by other libraries than those that read them."""

import io
import lzma
import zipfile
from pathlib import Path
from urllib.parse import quote

import docx
import pptx
import pypdfium2
import xlsxwriter
from lxml import etree

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def pdf_file(*pages, trailer="", glyphs=None, **info):
    """A page is a list of lines: text, (text, size), or "" for a gap between paragraphs.

    `glyphs` maps characters of the lines to the text that the font says they stand for.
    """
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    to_unicode = f"/ToUnicode {5 + 2 * len(pages)} 0 R" if glyphs else ""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding{to_unicode}>>",
        "<<" + "".join(f"/{key}({value})" for key, value in info.items()) + ">>",
    ]
    for lines in pages:
        stream, height = "", 760
        for line in lines:
            text, size = line if isinstance(line, tuple) else (line, 12)
            height -= size * 1.2
            stream += f"BT /F1 {size} Tf 40 {height:.1f} Td ({text}) Tj ET\n"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R"
            "/Resources<</Font<</F1 3 0 R>>>>>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    if glyphs:
        pairs = (f"<{ord(k):02x}> <{v.encode('utf-16-be').hex()}>" for k, v in glyphs.items())
        stream = f"{len(glyphs)} beginbfchar {' '.join(pairs)} endbfchar"
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    out, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(out):010d} 00000 n \n"
        out += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 4 0 R{trailer}>>"
    return f"{out}{table}{end}\nstartxref\n{len(out)}\n%%EOF\n".encode("cp1252")


def docx_file(*parts, footer="", **properties):
    """A part is text, (heading, level), a table as a list of rows, or a paragraph's "<w:…" XML."""
    document = docx.Document()
    for part in parts:
        if isinstance(part, tuple):
            document.add_heading(*part)
        elif isinstance(part, list):
            table = document.add_table(len(part), len(part[0]))
            for row, texts in zip(table.rows, part, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
        elif part.startswith("<w:"):
            markup = etree.fromstring(f'<w:p xmlns:w="{WORD}">{part}</w:p>')
            document.add_paragraph()._p.extend(markup)
        else:
            document.add_paragraph(part)
    document.sections[0].footer.paragraphs[0].text = footer
    return _saved(document, properties)


def pptx_file(*slides, **properties):
    """A slide is a dict of `title` and, where wanted, `text`, `cell`, `notes` and `hidden`."""
    presentation = pptx.Presentation()
    for given in slides:
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text = given["title"]
        slide.placeholders[1].text = given.get("text", "")
        if "cell" in given:
            slide.shapes.add_table(1, 1, 0, 0, 900, 900).table.cell(0, 0).text = given["cell"]
        if "notes" in given:
            slide.notes_slide.notes_text_frame.text = given["notes"]
        if given.get("hidden"):
            slide.element.set("show", "0")
    return _saved(presentation, properties)


def xlsx_file(sheets, hidden=(), **properties):
    """`sheets` gives the rows under each sheet's name."""
    out = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(out, options) as workbook:
        workbook.set_properties(properties)
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return out.getvalue()


def zip_file(entries):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return out.getvalue()


def entries_of(body):
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _saved(document, properties):
    for name, value in ({"comments": ""} | properties).items():
        setattr(document.core_properties, name, value)
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def sample_file(name):
    """A small file of our own text, as LibreOffice 7.4 saves it."""
    return lzma.decompress((Path(__file__).parents[1] / f"extract/samples/{name}.xz").read_bytes())


def scanned(pdf, stamped=None):
    """The same pages as pictures, with no text but that of the one-page PDF `stamped`."""
    source, scan = pypdfium2.PdfDocument(pdf), pypdfium2.PdfDocument.new()
    for original in source:
        page, image = scan.new_page(*original.get_size()), pypdfium2.PdfImage.new(scan)
        image.set_bitmap(original.render(scale=2, grayscale=True))
        image.set_matrix(pypdfium2.PdfMatrix().scale(*original.get_size()))
        page.insert_obj(image)
        if stamped:
            page.insert_obj(pypdfium2.PdfDocument(stamped).page_as_xobject(0, scan).as_pageobject())
        page.gen_content()
    out = io.BytesIO()
    scan.save(out)
    return out.getvalue()


def epub_file(chapters, metadata="", **other_entries):
    """`chapters` gives the content of each body under its file's name, in reading order."""
    items = "".join(
        f'<item id="{n}" href="{quote(name)}" media-type="application/xhtml+xml"/>'
        for n, name in enumerate(chapters)
    )
    spine = "".join(f'<itemref idref="{n}"/>' for n in range(len(chapters)))
    entries = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
        "OPS/book.opf": f"<package><metadata>{metadata}</metadata><manifest>{items}</manifest>"
        f"<spine>{spine}</spine></package>",
    }
    for name in sorted(chapters):
        entries[f"OPS/{name}"] = f"<html><head><title/></head><body>{chapters[name]}</body></html>"
    return zip_file(entries | other_entries)
