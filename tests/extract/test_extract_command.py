import json

from tests.support.pages import document, pdf


def test_each_file_gives_one_line_in_order_even_one_that_cannot_be_read(product, tmp_path):
    files = {
        "a.html": document("A", "<nav>menu</nav><p>first <b>cut</b></p>").encode(),
        "broken.pdf": pdf("lost")[:90],
        "b.pdf": pdf("second"),
        "empty.html": b"",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    paths = [str(tmp_path / name) for name in (*files, "missing.html")]
    done = product.run("sitesearch", "extract", "--json", "-a", "exclude=b", *paths)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["file"] for line in lines] == paths
    assert [line["body"] for line in lines] == ["first", "", "second", "", ""]
    assert ["error" in line for line in lines] == [False, True, False, False, True]
    assert done.returncode == 1
    assert "missing.html cannot be read: No such file" in done.stderr


def test_the_plain_form_shows_metadata_problems_and_text(product, tmp_path):
    head = '<meta class="swiftype" name="stock" data-type="integer" content="plenty">'
    (tmp_path / "a.html").write_text(document("Hat", "<p>Warm \u202ewool</p>", head))
    shown = product.output("extract", str(tmp_path / "a.html"))
    assert "title: Hat\n" in shown
    assert "problem: stock was dropped: 'plenty' is not a number.\n" in shown
    assert "Warm \ufffdwool" in shown


def test_an_address_is_refused_with_the_command_that_takes_one(product):
    done = product.run("sitesearch", "extract", "https://example.com/?a&b")
    assert done.returncode == 1 and "sitesearch diagnose 'https://example.com/?a&b'" in done.stderr
