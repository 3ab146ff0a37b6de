"""Importing rows through the command line."""

from tests.support.pages import Reply, page


def load(product, text, *options, name="rows.csv"):
    (file := product.folder / name).write_text(text, encoding="utf-8-sig")
    return product.run("sitesearch", "import", str(file), *options)


def test_good_rows_load_around_bad_ones_and_no_crawl_removes_them(site, each_product):
    rows = "URL;Title;Body\r\n/a;First;walrus\r\n;Lost;x\r\n/b;Second;penguin\r\n"
    done = load(each_product, rows, "--site", site.url)
    assert done.returncode == 1 and "rows.csv line 3" in done.stderr
    assert each_product.search("walrus") == ["/a"]

    site.routes = {"/": page("home", "/a", "/b"), "/a": Reply(status=404), "/b": page("crawled")}
    found = each_product.crawl(site.url)
    assert (found["/a"]["body"], found["/b"]["body"]) == ("walrus", "penguin")

    changes = (
        f'{{"url": "{site.url}/a", "body": "seal"}}\n{{"url": "{site.url}/b", "delete": true}}'
    )
    assert load(each_product, changes, name="changes.jsonl").returncode == 0
    assert {path: row["body"] for path, row in each_product.documents().items() if path != "/"} == {
        "/a": "seal"
    }


def test_a_file_that_cannot_be_imported_says_why(product):
    missing = product.run("sitesearch", "import", "missing.csv")
    for done in (missing, load(product, "no,address,column\n1,2,3")):
        assert done.returncode == 1 and done.stderr.count("\n") == 1
