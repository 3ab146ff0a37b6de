"""Importing rows through the command line."""

import json

from sitesearch.catalog.sites import registry
from sitesearch.extract.imports import read_rows
from sitesearch.indexing.importing import Importer
from tests.support.pages import Reply, page
from tests.support.stored_pages import indexed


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


def test_rows_count_and_are_reported_in_the_order_of_the_file(catalog):
    urls = ["https://www.example.com/", *(f"http://example.com/{n}" for n in range(20))]
    rows = [
        {"url": urls[0], "delete": True},
        *({"url": url, "body": text} for text in ("old", "new") for url in urls),
        {"url": urls[1], "delete": True},
        *({"url": url} for url in urls),
    ]
    lines = []
    importer = Importer(catalog, "", lambda line, _: lines.append(line))
    importer.load(read_rows("\n".join(map(json.dumps, rows)).encode(), "rows.jsonl"))
    assert indexed(catalog) == {url: "new" for url in urls if url != urls[1]}
    assert lines == list(range(len(rows) - len(urls) + 1, len(rows) + 1))
    assert [site.settings.url for site in registry.all_sites(catalog)] == urls[:1]
