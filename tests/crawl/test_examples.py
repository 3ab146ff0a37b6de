"""The project in examples/, which docs/extending.md shows, in each place where it can run."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.support.pages import Reply, document, page, pdf, prose, redirect
from tests.support.product import PROJECT
from tests.support.scrapyd import deploy, running_node
from tests.support.site import wait_until

EXAMPLES = PROJECT / "examples"


@pytest.fixture
def shop(site):
    links = "/staff", "/draft", "/contact", "/dead", "/old", "/prices.pdf", "/data", "/text"
    site.routes = {
        "/": page("home", *links, body='<button data-next="/more"></button>'),
        "/more": page("more"),
        "/staff": page("rota", body="<p>Staff only</p>"),
        "/draft": document("Soon", f"<p>{prose('soon')}</p>").replace("<body", "<body class=draft"),
        "/contact": page("contact", body="<p>Ring +46 8 555 01234 today</p>"),
        "/data": Reply("[1]", "application/json"),
        "/text": Reply("[1]", "text/javascript"),
        "/old": redirect("/contact"),
        "/prices.pdf": Reply(pdf("price list"), "application/pdf"),
    }
    return site


def check(product):
    found = product.documents()
    assert set(found) == {"/", "/more", "/contact", "/prices.pdf"}
    assert "Ring today" in found["/contact"]["body"] and found["/more"]["fields"]["words"] > 40


def test_the_manual_shows_these_very_files():
    manual = (PROJECT / "docs/extending.md").read_text()
    shown = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", manual, re.DOTALL))
    files = [EXAMPLES / "scrapy.cfg", *EXAMPLES.glob("mysite/[a-z]*.py")]
    assert shown == {str(file.relative_to(EXAMPLES)): file.read_text() for file in files}


def test_in_the_checkout(shop, product):
    product.env |= {"PYTHONPATH": "examples", "SCRAPY_SETTINGS_MODULE": "mysite.settings"}
    done = product.run("scrapy", "crawl", "buttons", "-a", f"domain={shop.url}")
    assert done.returncode == 0 and "2 dropped" in done.stderr, done.stderr
    check(product)


def test_in_a_folder_of_its_own_with_sitesearch_installed_from_a_wheel(shop, product, tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(PROJECT / "sitesearch", source / "sitesearch")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(PROJECT / name, source)
    install = ["pip", "install", "--quiet", "--no-deps", "--target", installed, source]
    subprocess.run([sys.executable, "-m", *install], check=True, capture_output=True)
    product.forks = False
    product.cwd = shutil.copytree(EXAMPLES, tmp_path / "project")
    product.env["PYTHONPATH"] = str(installed)
    where = [sys.executable, "-c", "import sitesearch; print(sitesearch.__file__)"]
    assert str(installed) in subprocess.check_output(
        where, env=product.env, cwd=product.cwd, text=True
    )

    assert product.run("scrapy", "crawl", "buttons", "-a", f"domain={shop.url}").returncode == 0
    shop.routes["/staff2"] = page("holidays", body="<p>Staff only</p>")
    shop.routes["/news"] = page("news", body="<p>Ring +46 8 555 01234</p>")
    with product.serve() as service:
        for path in ("/staff2", "/news"):
            service.ping(shop.url + path)
        assert wait_until(lambda: service.paths("news") == ["/news"], 30)
        assert service.paths("01234") == service.paths('"holidays"') == []
    del shop.routes["/news"]
    product.output("crawl")
    check(product)


def test_on_scrapyd(shop, product):
    with running_node(product.env) as node:
        assert deploy(node, source=EXAMPLES).returncode == 0
        # The scheduler's jobs name the spider "site", and get the one that the site remembers.
        for spider in ("buttons", "site"):
            job = node.api.post("schedule", spider=spider, domain=shop.url)["jobid"]
            assert wait_until(lambda job=job: job in node.jobs("finished"), 60)
            check(product)
        shop.routes["/more"] = page("more", body='<button data-next="/most"></button>')
        shop.routes["/most"] = page("most")
        job = node.api.post("schedule", spider="site", domain=shop.url)["jobid"]
        assert wait_until(lambda: job in node.jobs("finished"), 60)
    assert "/most" in product.documents()
