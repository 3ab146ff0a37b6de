"""Use release 1.0.0 as its manual says, and freeze what it stores as the files in samples/.

    mkdir /tmp/1.0.0 && git archive ab7e458 | tar -x -C /tmp/1.0.0 && make -C /tmp/1.0.0 install
    python -m tests.upgrade.make_samples /tmp/1.0.0/.venv/bin embedded.tar.xz
    python -m tests.upgrade.make_samples /tmp/1.0.0/.venv/bin server.tar.xz SERVER_URL DATABASE_URL

The database must be empty. An archive holds:

    data/, sitesearch.toml   The data folder and the configuration file.
    backup.sqlite3           A backup of the catalog.
    catalog.sql              With PostgreSQL, a dump of the catalog.
    server.json              With a search server, each request that wrote to it.
    answers.json             The keys, the documents and the like, as 1.0.0 printed them.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import httpx
import sqlalchemy as sa

from tests.support import product as product_module
from tests.support.gateway import Gateway
from tests.support.pages import Reply
from tests.support.product import Product
from tests.support.site import Site, wait_until
from tests.upgrade import sample_sites
from tests.upgrade.sample_sites import BLOG, INDEXNOW_KEY, INTRANET, MANUAL, SHOP, WIKI

CONFIG = f"""
[[sites]]
url = "{SHOP}/"
deny = ["/basket"]
exclude = [".promo"]
fields = {{ price = {{ css = ".price", type = "float" }} }}
"""
ROWS = f"""url,title,body,published_at,price,groups
{SHOP}/hats/wool,Wool hat,<p>Knitted in Shetland.</p>,2024-03-05,30,knitwear
http://archive.test/1998,Annual report,Turnover has doubled.,1999-02-20,,
"""


class RecordingGateway(Gateway):
    """Keeps the requests that have changed the server, so that they can be sent to another."""

    def __init__(self, upstream):
        super().__init__(upstream)
        self.writes = writes = []

        class Handler(self.RequestHandlerClass):
            def forward(self, body):
                status, reply = super().forward(body)
                is_read = self.command == "GET" or re.search("_search|termvectors", self.path)
                if status < 300 and not is_read:
                    kind = self.headers.get("Content-Type", "application/json")
                    writes.append([self.command, self.path, kind, body.decode()])
                return status, reply

        self.RequestHandlerClass = Handler
        threading.Thread(target=self.serve_forever, daemon=True).start()


def crawl_and_tune(product, server):
    run = product.output
    product.config.write_text(CONFIG)
    wiki_agent = run("user-agent", WIKI).strip()
    sample_sites.serve_sites(server, product, wiki_agent)
    run("crawl", SHOP)
    run("crawl", BLOG, "-a", "recrawl=1d")
    run("crawl", INTRANET, "-a", "auth=INTRANET_LOGIN", "-a", "collection=staff")
    run("crawl", WIKI, "-a", "collection=staff")
    (product.folder / "rows.csv").write_text(ROWS)
    run("import", str(product.folder / "rows.csv"))
    run("tuning", "synonyms", "trilby", "fedora")
    run("tuning", "pin", "postage", f"{SHOP}/delivery")
    run("tuning", "boost", "/sale/", "50")
    run("keys", "--rotate", "search")
    return {
        "agents": {WIKI: wiki_agent, BLOG: run("user-agent", BLOG, "--rotate").strip()},
        "metrics_key": run("metrics-key").strip(),
    }


def hold_removals(product, server):
    for path in sample_sites.DELETED_POSTS:
        server.routes[BLOG + path] = Reply(status=404)
    assert "guard holds 12" in product.run("sitesearch", "crawl", BLOG).stderr


def receive_visitors(product, server):
    """The jobs stay queued, since the service is given a Scrapyd that does not work."""
    product.env["SCRAPYD_URL"] = server.url
    with product.serve() as service:
        (hit,) = service.search("beret")["hits"]
        service.call("/api/v1/click", {}, key=service.keys["search"], q="beret", id=hit["id"])
        assert service.ping(f"{SHOP}/pinged") == 202
        assert service.call("/indexnow", url=f"{SHOP}/announced", key=INDEXNOW_KEY)[0] == 200
        directory = service.call("/.well-known/http-message-signatures-directory")[1]
        with httpx.Client(trust_env=False) as browser:
            browser.post(f"{service.url}/console/login", data={"key": service.keys["admin"]})
            overview = f"{service.url}/console/sites/1"
            csrf = re.search(r'name="csrf" value="(.*?)"', browser.get(overview).text)[1]
            browser.post(f"{overview}/crawl", data={"csrf": csrf})
            cookies = dict(browser.cookies)
        assert count_rows(product, "jobs") == 1
    del product.env["SCRAPYD_URL"]
    return {"signing_keys": json.loads(directory)["keys"], "console_cookies": cookies}


def kill_a_crawl(product, server):
    """The last chapter never arrives, and the others are stored but not yet in the index."""
    killed = threading.Event()
    server.routes[MANUAL + sample_sites.CHAPTERS[-1]] = lambda hit: killed.wait() and ""
    crawl = product.start("sitesearch", "crawl", MANUAL)
    assert wait_until(lambda: count_rows(product, "pending") == len(sample_sites.CHAPTERS), 60)
    crawl.kill()
    crawl.wait()
    killed.set()


def count_rows(product, table):
    url = product.env["SITESEARCH_DATABASE_URL"].replace("postgresql:", "postgresql+psycopg:")
    file = product.folder / "data/catalog.sqlite3"
    with sa.create_engine(url or f"sqlite:///{file}", poolclass=sa.NullPool).connect() as catalog:
        return catalog.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar()


def final_answers(product):
    answers = {"keys": {}, "documents": {}, "prefix": product.env["SITESEARCH_INDEX_PREFIX"]}
    for name in ("default", "staff"):
        answers["keys"][name] = json.loads(product.output("keys", "--json", "--collection", name))
        lines = product.output("export", "--collection", name).splitlines()
        answers["documents"][name] = [json.loads(line) for line in lines]
    return answers


def dump(database_url):
    options = "--no-owner", "--inserts", "--no-comments"
    text = subprocess.check_output(["pg_dump", *options, database_url], text=True)
    return re.sub(r"(?m)^\\.*\n", "", text)  # commands that only psql knows


def main(commands, archive, search_server="", database_url=""):
    product_module.BIN = Path(commands)
    gateway = search_server and RecordingGateway(search_server)
    with tempfile.TemporaryDirectory() as name, closing(Site()) as server:
        folder = Path(name)
        with closing(Product(folder, gateway and f"http://{gateway.host}")) as product:
            product.forks, product.cwd = False, folder
            product.env["SITESEARCH_DATABASE_URL"] = database_url
            answers = crawl_and_tune(product, server)
            hold_removals(product, server)
            answers |= receive_visitors(product, server)
            kill_a_crawl(product, server)
            product.output("catalog", "backup", "backup.sqlite3")
            (folder / "answers.json").write_text(json.dumps(answers | final_answers(product)))
            if gateway:
                (folder / "server.json").write_text(json.dumps(gateway.writes))
        if database_url:
            (folder / "catalog.sql").write_text(dump(database_url))
        for scrap in ("rows.csv", "background.log"):
            (folder / scrap).unlink()
        shutil.make_archive(archive.removesuffix(".tar.xz"), "xztar", folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
