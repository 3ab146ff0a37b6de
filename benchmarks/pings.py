"""From a ping to a searchable page: at rest, during a full crawl, and beside a flood of pings.

Run it as: python -m benchmarks.pings [SERVER_URL]
"""

import contextlib
import itertools
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

from tests.support.pages import page, prose
from tests.support.product import Product
from tests.support.site import Site, wait_until

PINGS, TARGET = 11, 3.0
# A path with a random code would look private, and the service would refuse its ping.
NEW_WORDS = (f"fresh{number}" for number in itertools.count(100))


def endless(hit):
    """Page n links to ten more, so a crawl has work for as long as it is measured."""
    number = int(hit.path.removeprefix("/p")) if hit.path[2:].isdigit() else 0
    targets = (f"/p{10 * number + step}" for step in range(1, 11))
    return page(f"filler{number}", *targets, body=f"<p>{prose(hit.path, 600)}</p>")


def time_to_searchable(service, site):
    word = next(NEW_WORDS)
    site.routes[f"/{word}"] = page(word)
    began = time.perf_counter()
    assert service.ping(f"{site.url}/{word}") == 202
    while f"/{word}" not in service.paths(word):
        assert time.perf_counter() - began < 120, "the page never became searchable"
        time.sleep(0.05)
    return time.perf_counter() - began


def measure(label, service, site):
    times = []
    for number in range(PINGS):
        time.sleep(0.2 + number % 5 / 5)  # so that pings do not fall in step with the scheduler
        times.append(time_to_searchable(service, site))
    median = statistics.median(times)
    print(f"{label:<34} median {median:.2f} s, longest {max(times):.2f} s")
    return median


def search_time(service):
    times = []
    for _ in range(200):
        began = time.perf_counter()
        service.search("river")
        times.append(1000 * (time.perf_counter() - began))
    return f"{statistics.median(times):.1f} ms"


@contextlib.contextmanager
def flood(service, site):
    stopped, numbers, began = threading.Event(), itertools.count(), time.perf_counter()

    def send():
        while not stopped.wait(0.02):
            service.ping(f"{site.url}/junk{next(numbers)}")

    threads = [threading.Thread(target=send) for _ in range(4)]
    site.hits.clear()
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopped.set()
        for thread in threads:
            thread.join()
    seconds = time.perf_counter() - began
    pings, hits = next(numbers) / seconds, len(site.hits) / seconds
    print(f"The flood's {pings:.0f} pings a second cost its site {hits:.1f} requests a second")


def measure_pings(folder, server):
    product, site, flooded = Product(folder, server), Site(), Site()
    site.routes, flooded.routes = {"/": page("home")}, {"/": page("other")}
    for each in (site, flooded):
        product.output("crawl", each.url)
    with contextlib.closing(product), product.serve() as service:
        medians = [measure("At rest", service, site)]
        calm = search_time(service)
        with flood(service, flooded):
            measure("Beside a flood for another site", service, site)
            print(f"A search takes {calm} at rest, and {search_time(service)} in the flood")
        site.routes["/"] = site.fallback = endless
        site.hits.clear()
        crawl = product.start("sitesearch", "crawl", site.url)
        try:
            assert wait_until(lambda: len(site.hits) > 1000, 120)
            medians.append(measure("During a full crawl of the site", service, site))
            assert crawl.poll() is None, "the crawl ended too soon"
            print(f"The crawl had fetched {len(site.hits):,} pages by then")
        finally:
            crawl.kill()
            crawl.wait()
    return max(medians)


def main(server=""):
    with tempfile.TemporaryDirectory() as folder:
        median = measure_pings(Path(folder), server)
    return 0 if median <= TARGET else f"The median is over the target of {TARGET:g} s."


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
