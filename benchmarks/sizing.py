"""What a site costs: bytes a page in the catalog and the index, and CPU and memory a crawl.

Usage: python -m benchmarks.sizing [--server URL] [--render auto] SITE_URL...

With --server it uses that search server and a PostgreSQL of its own. It needs Linux.
"""

import argparse
import os
from contextlib import ExitStack, closing
from pathlib import Path

import httpx

from benchmarks.harness import crawl, installation
from tests.support.postgres import PostgresServer, execute
from tests.support.product import Product

TABLE_BYTES = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"


def cost(product: Product, spider: str, url: str) -> str:
    _, cpu, peak = crawl(product, url, spider)
    return f"{cpu:.1f} CPU-s, {peak / 1e6:.0f} MB at the peak"


def database_seconds(server: PostgresServer) -> float:
    """The CPU time of the connections that have ended."""
    pid = (server.folder / "data/postmaster.pid").read_text().split()[0]
    ticks = Path(f"/proc/{pid}/stat").read_text().split()[15:17]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def on_disk(folder: Path, pattern: str) -> int:
    return sum(path.stat().st_size for path in folder.glob(pattern) if path.is_file())


def on_server(server: str, pattern: str) -> int:
    httpx.post(f"{server}/{pattern}/_refresh", timeout=120)
    httpx.post(f"{server}/{pattern}/_flush", timeout=120)
    totals = httpx.get(f"{server}/{pattern}/_stats/store", timeout=120).json()["_all"]
    return int(totals["primaries"]["store"]["size_in_bytes"])


def measure(url: str, server: str, render: str) -> None:
    with ExitStack() as stack:
        product = stack.enter_context(installation(server))
        folder = product.folder
        if server:
            postgres = stack.enter_context(closing(PostgresServer.create())).start()
            product.env["SITESEARCH_DATABASE_URL"] = postgres.url
        product.configure(url, render=render)
        print(f"{url}\n  first crawl: {cost(product, 'site', url)}")
        if server:
            print(f"  PostgreSQL's share: {database_seconds(postgres):.1f} CPU-s")
        print(f"  unchanged recrawl: {cost(product, 'site', url)}")
        print(f"  sitemap poll: {cost(product, 'sitemap', url)}")
        documents = product.documents().values()
        product.output("catalog", "backup", str(folder / "backup"))
        product.output("rebuild")  # so that the index holds no superseded version
        sizes = {
            "main text": sum(len(document["body"].encode()) for document in documents),
            "backup": on_disk(folder, "backup"),
        }
        if server:
            prefix = product.env["SITESEARCH_INDEX_PREFIX"]
            sizes["catalog"] = int(execute(postgres.url, TABLE_BYTES)[0][0])
            sizes["index"] = on_server(server, f"{prefix}-*")
            sizes["events"] = on_server(server, f"{prefix}.events-*")
        else:
            sizes["catalog"] = on_disk(folder, "data/catalog.*")
            sizes["index"] = on_disk(folder, "data/*/**/*")
        each = (f"{name} {size / len(documents) / 1e3:.1f}" for name, size in sizes.items())
        print(f"  KB for each of {len(documents):,} pages: {', '.join(each)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+")
    parser.add_argument("--server", default="")
    parser.add_argument("--render", default="never", help="auto also counts the browser")
    arguments = parser.parse_args()
    for site in arguments.sites:
        measure(site, arguments.server, arguments.render)
