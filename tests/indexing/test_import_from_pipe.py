"""`sitesearch import` from a pipe, and from a file that changes while it is read."""

import subprocess

from sitesearch.cli.import_file import snapshot
from sitesearch.extract.imports import read_rows
from tests.support.product import BIN


def test_rows_are_read_from_standard_input_as_from_a_file(product):
    def piped(data):
        command = [BIN / "sitesearch", "import", "-"]
        return subprocess.run(command, input=data, env=product.env, capture_output=True)

    done = piped("url,title,body\r\nhttps://example.com/a,Café,Open\r\n/b,B,Shut".encode("utf-16"))
    assert done.returncode == 1 and b"Standard input line 3" in done.stderr
    assert product.documents()["/a"]["title"] == "Café"
    assert b"Loaded 1," in piped(b'# export\n{"url": "https://example.com/c", "body": "C"}').stdout
    assert b"Standard input cannot be imported: it is empty" in piped(b"").stderr


def test_a_file_that_is_overwritten_meanwhile_is_imported_as_it_was(tmp_path):
    lines = (f"https://example.com/{n},Pay,{n},staff\n" for n in range(500))
    (file := tmp_path / "pages.csv").write_text("url,title,price,groups\n" + "".join(lines))
    with snapshot(str(file), file.name) as source:
        rows = read_rows(source, file.name)
        first = next(rows)
        file.write_text("url,title,price,groups\n")
        assert [row.page.groups for row in (first, *rows)] == [("staff",)] * 500
