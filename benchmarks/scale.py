"""Slow sites, large sites, a sitemap index of a million URLs, and search on the large site.

Usage: python -m benchmarks.scale [slow] [sitemap] [large] [million] [--pages N] [--server URL]

`million` runs only when it is named. It needs 25 GB in the temporary folder.
"""

import argparse
import asyncio
import gzip
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from aiohttp import web

from benchmarks import generated
from benchmarks.harness import CACHE, crawl, installation, served
from benchmarks.searching import measure_at_rest, measure_search, measure_search_by_meaning
from sitesearch.crawl.seeds.seed_files import AT_ONCE
from tests.support.pages import sitemap, sitemap_index
from tests.support.product import Product

CONCURRENCY, LATENCY, SLOW_PAGES = 16, 0.1, 5000
SITEMAPS, URLS_EACH = 20, 50_000
LARGE_PAGES, MILLION = 100_000, 1_000_000
DISK_FOR_A_PAGE = 25_000  # bytes of the site, the catalog, the index and the index's merges


@contextmanager
def delayed(pages: dict[str, str], arrivals: list[float]) -> Iterator[str]:
    async def answer(request: web.BaseRequest) -> web.Response:
        if request.path not in pages:
            return web.Response(status=404)
        arrivals.append(time.perf_counter())
        await asyncio.sleep(LATENCY)
        return web.Response(text=pages[request.path], content_type="text/html")

    async def listen() -> asyncio.Server:
        return await loop.create_server(web.Server(answer, access_log=None), "127.0.0.1")

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    server = asyncio.run_coroutine_threadsafe(listen(), loop).result()
    yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
    loop.call_soon_threadsafe(server.close)


def slow(options: argparse.Namespace) -> None:
    pages = {generated.path_of(n): generated.page_of(n, SLOW_PAGES) for n in range(SLOW_PAGES)}
    arrivals: list[float] = []
    with delayed(pages, arrivals) as url, installation(options.server) as product:
        product.configure(url, concurrency=CONCURRENCY)
        wall = crawl(product, url)[0]
    ideal = len(arrivals) * LATENCY / CONCURRENCY
    fetching = arrivals[-1] + LATENCY - arrivals[0]
    print(
        f"{len(arrivals):,} pages at {LATENCY * 1000:.0f} ms: {ideal / fetching:.0%} of the rate "
        f"that the concurrency allows while fetching, {ideal / wall:.0%} over the whole command"
    )


def crawl_twice(product: Product, url: str, pages: int) -> None:
    product.configure(url, concurrency=CONCURRENCY, max_pages=pages)
    for name in ("first crawl", "recrawl"):
        wall, cpu, peak = crawl(product, url)
        figures = f"{wall:.1f} s, {cpu:.1f} CPU-s, {peak / 1e6:.0f} MB"
        print(f"{pages:,} pages, {name}: {figures}", flush=True)
    print(f"  {product.output('sites').strip()}")
    data = product.folder / "data"
    catalog, index = megabytes(data.glob("catalog*")), megabytes(data.glob("index/**/*"))
    print(f"  on disk: the catalog {catalog:,} MB, the embedded index {index:,} MB", flush=True)


def megabytes(paths: Iterable[Path]) -> int:
    return round(sum(path.stat().st_size for path in paths) / 1e6)


def large(options: argparse.Namespace) -> None:
    most = options.pages or LARGE_PAGES
    for pages in (most // 10, most):
        with served(generated.on_disk(pages)) as url, installation(options.server) as product:
            crawl_twice(product, url, pages)
            if pages == most:
                measure_search_by_meaning(product)
                measure_search(product, url)


def million(options: argparse.Namespace) -> None:
    """This site is too large to keep for the next run, as the smaller ones are."""
    pages = options.pages or MILLION
    CACHE.mkdir(exist_ok=True)
    if shutil.disk_usage(CACHE).free < (needed := pages * DISK_FOR_A_PAGE):
        sys.exit(f"This needs {needed / 1e9:.0f} GB in {CACHE}. Set TMPDIR to a larger disk.")
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        root, began = Path(scratch), time.perf_counter()
        root.chmod(0o755)  # nginx may run as another user
        generated.write(root, pages)
        print(f"Generated {pages:,} pages in {time.perf_counter() - began:.0f} s", flush=True)
        with served(root) as url, installation(options.server) as product:
            crawl_twice(product, url, pages)
            with product.serve() as service:
                measure_at_rest(service)


def large_sitemap(options: argparse.Namespace) -> None:
    """The URLs that are read first are real pages, and max_pages stops the crawl after them."""
    pages = options.pages or LARGE_PAGES
    root = generated.on_disk(pages)
    with served(root) as url, installation(options.server) as product:
        for part in range(SITEMAPS):
            # The crawl reads several files side by side, so those take turns with the numbers.
            first = (part - part % AT_ONCE) * URLS_EACH + part % AT_ONCE
            numbers = range(first, first + AT_ONCE * URLS_EACH, AT_ONCE)
            listed = sitemap(*(url + generated.path_of(n)[1:] for n in numbers))
            (root / f"map{part}.xml.gz").write_bytes(gzip.compress(listed.encode(), 1))
        parts = (f"{url}map{part}.xml.gz" for part in range(SITEMAPS))
        (root / "maps.xml").write_text(sitemap_index(*parts))
        product.configure(url, concurrency=CONCURRENCY, sitemaps=["/maps.xml"], max_pages=pages)
        wall, _, peak = crawl(product, url)
        figures = f"{wall:.1f} s, {peak / 1e6:.0f} MB"
        print(f"A sitemap index of {SITEMAPS * URLS_EACH:,} URLs: {figures}")
        print(f"  {product.output('sites').strip()}")


def main() -> None:
    parts = {"slow": slow, "large": large, "sitemap": large_sitemap, "million": million}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="default: all but million")
    parser.add_argument("--pages", type=int)
    parser.add_argument("--server", default="")
    options = parser.parse_args()
    for name in options.parts or ("slow", "large", "sitemap"):
        parts[name](options)


if __name__ == "__main__":
    main()
